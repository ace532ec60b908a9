"""Reads a sheet of a workbook as a table of text."""
