"""The block of reasoning that opens a model's text, the same for a person's screen and for a judge."""

import re

_OPENING = re.compile(r"\s*<(think|thinking)>\s*(?P<thought>.*?)(?:</\1>\s*|\Z)", re.IGNORECASE | re.DOTALL)


def opening_reasoning(text: str) -> re.Match[str] | None:
    """Its group `thought` is what stands between the tags. A block that is never closed runs to the end."""
    return _OPENING.match(text)


def without_reasoning(text: str) -> str:
    found = opening_reasoning(text)
    return text[found.end() :] if found else text
