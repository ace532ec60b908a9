"""Reads what other tools write, each as a table that knows its own mapping."""
