"""An evidence judge's quotes, each looked up in what the judge was shown."""

import json
import re

from annotation.core.answers import Span
from annotation.core.judge import Quote
from annotation.models.completion import storable
from annotation.models.passages import Passage

MOST_QUOTES = 20
_LIST = re.compile(r'"(?:quotes|evidence)"\s*:\s*(?=[\["])')
_DECODER = json.JSONDecoder(strict=False)
# One character for one, so that offsets hold.
_PLAIN = str.maketrans("‘’“”–—", "''\"\"--")


def checked_quotes(reply: str, shown: list[Passage]) -> list[Quote]:
    return [Quote(text, _find(text, shown)) for text in _given(reply)]


def _given(reply: str) -> list[str]:
    """The last list counts: an earlier one is a draft in the model's reasoning."""
    for found in reversed(list(_LIST.finditer(reply))[-MOST_QUOTES:]):
        try:
            value, _ = _DECODER.raw_decode(reply, found.end())
        except (ValueError, RecursionError):
            continue
        entries = value if isinstance(value, list) else [value]
        texts = (one.get("quote", one.get("text")) if isinstance(one, dict) else one for one in entries)
        quotes = (storable(text.strip()) for text in texts if isinstance(text, str) and text.strip())
        return list(dict.fromkeys(quotes))[:MOST_QUOTES]
    return []


def _find(quote: str, shown: list[Passage]) -> Span | None:
    """The words must be the same; white space, and the shape of quotation marks and dashes, need not."""
    pattern = re.compile(r"\s+".join(map(re.escape, quote.translate(_PLAIN).split())))
    # A response often repeats the request, and it is the response that is judged.
    for passage in sorted(shown, key=lambda passage: passage.role != "assistant"):
        if found := pattern.search(passage.text.translate(_PLAIN)):
            start, end = found.span()
            return Span(
                message=passage.message,
                part=passage.part,
                start=passage.start + start,
                end=passage.start + end,
                quote=passage.text[start:end],
            )
    return None
