"""The endpoint client, judge prompts, and reading of replies."""
