"""Looking after a workspace: its audit trail, its backups, and what must go from it."""
