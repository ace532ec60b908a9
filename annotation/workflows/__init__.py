"""What a person can do. Each workflow checks the role and owns its transaction."""
