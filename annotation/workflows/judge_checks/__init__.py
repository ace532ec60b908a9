"""Judges against gold."""
