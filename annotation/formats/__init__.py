"""Readers and writers: bytes to items and back."""
