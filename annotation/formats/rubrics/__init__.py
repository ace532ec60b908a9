"""Rubric files."""
