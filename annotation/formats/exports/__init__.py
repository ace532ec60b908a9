"""Writers of exports, and reading a release back to verify it."""
