"""The `goldlabel` command."""
