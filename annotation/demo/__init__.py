"""The demo's content. Every item, label and verdict in it is synthetic."""
