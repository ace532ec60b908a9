"""The HTML that an item may become: its runs of text, and the tags that are let through."""

import re
from html import escape

import nh3

_NOT_FOR_HTML = re.compile("[\0\r\ud800-\udfff]")
WITH_DIRECTION = {"p", "ul", "ol", "blockquote", "table", "th", "td", "h1", "h2", "h3", "h4", "h5", "h6"}
CLEANER = nh3.Cleaner(
    tags=WITH_DIRECTION
    | {"span", "div", "li", "thead", "tbody", "tr", "pre", "code", "em", "strong", "hr", "dl", "dt", "dd"},
    attributes={"*": {"dir", "class"}, "span": {"data-at", "data-end"}, "table": {"tabindex"}},
)


def for_html(text: str) -> str:
    """Replaces what HTML cannot hold, character for character, so that offsets still count."""
    return _NOT_FOR_HTML.sub(
        lambda found: "\n" if found[0] == "\r" else "\ufffd", text.replace("\r\n", " \n")
    )


def run(text: str, at: int, end: int | None = None) -> str:
    """A run with an `end` stands for other characters than it shows, and is selected whole."""
    ending = "" if end is None else f' data-end="{end}"'
    return f'<span data-at="{at}"{ending}>{escape(text, quote=False)}</span>'
