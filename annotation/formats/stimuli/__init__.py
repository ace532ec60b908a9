"""The files that rendering and collecting read and write."""
