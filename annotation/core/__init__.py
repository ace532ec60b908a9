"""The rules, pure: no files, no database, no screens."""
