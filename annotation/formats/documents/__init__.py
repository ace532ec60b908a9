"""Findings as tables, charts and HTML pages."""
