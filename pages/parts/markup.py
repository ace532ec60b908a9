"""An item's messages as the browser shows them.

All rendered text stands in runs, `<span data-at="12">`, where `data-at` is the run's offset in the stored
text. That lets the browser turn a selection into a span, and lets this module check that rendering has
dropped nothing but markup. What fails the check, or would take too long, is shown as it is stored.
"""

import json
import re
from collections import deque
from dataclasses import dataclass
from html import escape
from typing import Any

import nh3
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.rules_inline.state_inline import Delimiter
from markdown_it.token import Token

from annotation.core.item import Message, Part, ToolResultPart, part_text

Block = dict[str, Any]

# Counted, not timed, so that everybody sees an item alike. It covers a transcript of 500 ordinary turns.
STEPS_AN_ITEM = 60_000
CHARACTERS_A_STEP = 20

_THINKING = re.compile(r"\s*<think>\s*(.*?)(?:</think>\s*|\Z)", re.DOTALL)
_ONLY_MARKUP = re.compile(r"[\s>|*`#~:_-]*")
_LINE_OR_BREAK = re.compile(r"[^\n]+|\n")
_STARS = re.compile(r"\*+")
_JSON_PUNCTUATION = re.compile(r"[\s{:,]*")
_JSON_STRING_PIECE = re.compile(r"[^\\]+|\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.")
_NOT_FOR_HTML = re.compile("[\0\r\ud800-\udfff]")
_FIRST_IDEOGRAPH = "\u2e80"
_WITH_DIRECTION = {"p", "ul", "ol", "blockquote", "table", "th", "td", "h1", "h2", "h3", "h4", "h5", "h6"}
_CLEANER = nh3.Cleaner(
    tags=_WITH_DIRECTION
    | {"span", "div", "li", "thead", "tbody", "tr", "pre", "code", "em", "strong", "hr", "dl", "dt", "dd"},
    attributes={"*": {"dir", "class"}, "span": {"data-at", "data-end"}, "table": {"tabindex"}},
)


def messages_json(messages: list[Message]) -> list[dict[str, Any]]:
    """`[{role, blocks}]`, as docs/component.md describes them."""
    budget, calls = _Budget(), _Calls()
    shown = []
    for message_index, message in enumerate(messages):
        blocks = []
        for part_index, part in enumerate(message["content"]):
            may_think = message["role"] == "assistant" and part_index == 0
            for block in _blocks(part, may_think, budget):
                block |= {"message": message_index, "part": part_index}
                if not calls.absorbs(part, block):
                    blocks.append(block)
        if blocks or not message["content"]:
            shown.append({"role": message["role"], "blocks": blocks})
    return shown


def markdown_html(text: str) -> str:
    return _markdown(text, 0, _Budget()) or f'<p dir="auto">{escape(_for_html(text))}</p>'


class _TooMuchWork(Exception):
    pass


class _TextLost(Exception):
    pass


@dataclass
class _Budget:
    steps: int = STEPS_AN_ITEM

    def spend(self, steps: int) -> None:
        if steps > self.steps:
            raise _TooMuchWork
        self.steps -= steps


def _blocks(part: Part, may_think: bool, budget: _Budget) -> list[Block]:
    if part["type"] == "image":
        return [{"type": "image", "sha256": part["sha256"]}]
    text = part_text(part)
    block = {"type": part["type"], "text": text, "start": 0, "html": None}
    if part["type"] == "tool_call":
        return [block | {"name": part["name"], "html": _arguments(text, budget), "result": None}]
    if part["type"] == "tool_result":
        return [block | {"name": part["name"], "is_error": part.get("is_error", False), "number": None}]
    thinking = _THINKING.match(text) if may_think and part["type"] == "text" else None
    if not thinking:
        return [block | {"html": _markdown(text, 0, budget)}]
    thought = _markdown(thinking[1], thinking.start(1), budget)
    rest = text[thinking.end() :]
    return [
        block | {"type": "reasoning", "text": thinking[0], "html": thought},
        block | {"text": rest, "start": thinking.end(), "html": _markdown(rest, thinking.end(), budget)},
    ]


class _Calls:
    """Numbers tool calls and finds the call of each result. Ids may repeat, or be missing."""

    def __init__(self) -> None:
        self._count = 0
        self._batch_start = 1
        self._batch_is_open = False
        self._last_said_after = 0
        self._waiting: dict[tuple[str, str | None], deque[Block]] = {}
        self._answered: set[int] = set()

    def absorbs(self, part: Part, block: Block) -> bool:
        """True for a result that now stands inside its call. One that came later keeps its place."""
        if part["type"] == "tool_call":
            self._add(block, [("id", part["id"]), ("name", part["name"]), ("name", None)])
            return False
        self._batch_is_open = False
        if part["type"] == "tool_result" and (call := self._take(part)):
            block |= {"number": call["number"], "name": block["name"] or call["name"]}
            if call["number"] > self._last_said_after:
                call["result"] = block
                return True
        self._last_said_after = self._count
        return False

    def _add(self, call: Block, keys: list[tuple[str, str | None]]) -> None:
        self._count += 1
        call["number"] = self._count
        if not self._batch_is_open:
            self._batch_start, self._batch_is_open = self._count, True
        for key in keys:
            waiting = self._waiting.setdefault(key, deque())
            # An earlier call that never got its result must not take this one's.
            if waiting and waiting[-1]["number"] < self._batch_start:
                waiting.clear()
            waiting.append(call)

    def _take(self, result: ToolResultPart) -> Block | None:
        waiting = self._waiting.get(("id", result["id"]) if result["id"] else ("name", result["name"]))
        while waiting:
            call = waiting.popleft()
            if call["number"] not in self._answered:
                self._answered.add(call["number"])
                return call
        return None


def _for_html(text: str) -> str:
    """Replaces what HTML cannot hold, character for character, so that offsets still count."""
    return _NOT_FOR_HTML.sub(
        lambda found: "\n" if found[0] == "\r" else "\ufffd", text.replace("\r\n", " \n")
    )


def _run(text: str, at: int, end: int | None = None) -> str:
    """A run with an `end` stands for other characters than it shows, and is selected whole."""
    ending = "" if end is None else f' data-end="{end}"'
    return f'<span data-at="{at}"{ending}>{escape(text, quote=False)}</span>'


def _arguments(text: str, budget: _Budget) -> str | None:
    """A JSON object as a list of names and values, its strings unescaped."""
    decoder, position = json.JSONDecoder(), 0
    rows: list[str] = []
    try:
        if not isinstance(json.loads(text), dict):
            return None
        while text[start := _end_of(_JSON_PUNCTUATION, text, position)] != "}":
            budget.spend(2)
            position = decoder.raw_decode(text, start)[1]
            tag = "dd" if len(rows) % 2 else "dt"
            rows.append(f"<{tag}>{_json_value(text[start:position], start, budget)}</{tag}>")
    except (ValueError, RecursionError, _TooMuchWork):
        return None
    return _CLEANER.clean(f"<dl>{''.join(rows)}</dl>") if rows else None


def _end_of(pattern: re.Pattern[str], text: str, position: int) -> int:
    found = pattern.match(text, position)
    return found.end() if found else position


def _json_value(source: str, at: int, budget: _Budget) -> str:
    if not source.startswith('"') or source == '""':
        return _run(_for_html(source), at)
    runs = []
    for piece in _JSON_STRING_PIECE.finditer(source, 1, len(source) - 1):
        budget.spend(1)
        meant = json.loads(f'"{piece[0]}"')
        if meant != piece[0] and (meant.isprintable() or meant in "\n\t"):
            runs.append(_run(meant, at + piece.start(), at + piece.end()))
        else:
            runs.append(_run(_for_html(piece[0]), at + piece.start()))
    return "".join(runs)


def _markdown(text: str, offset: int, budget: _Budget) -> str | None:
    try:
        budget.spend(len(text) // CHARACTERS_A_STEP)
        source = _for_html(text)
        tokens = _PARSER.parse(source, {"budget": budget})
        budget.spend(len(tokens) // 2)
    except _TooMuchWork:
        return None
    line_starts = [0, *(found.end() for found in re.finditer("\n", source)), len(source)]
    firsts = [index for index, token in enumerate(tokens) if token.level == 0 and token.map]
    starts = [line_starts[token.map[0]] for token in tokens if token.level == 0 and token.map]
    html = []
    for first, last, start, end in zip(
        firsts, [*firsts[1:], None], starts, [*starts[1:], None], strict=False
    ):
        try:
            html.append(_Writer(source[start:end], offset + start).write(tokens[first:last]))
        except _TextLost:
            html.append(f'<p dir="auto">{_run(source[start:end].rstrip(), offset + start)}</p>')
    return _CLEANER.clean("".join(html)) or None


class _Writer:
    """Writes one top-level block, following its source to learn where each piece of text stands."""

    def __init__(self, source: str, offset: int) -> None:
        self._source = source
        self._offset = offset
        self._position = 0
        self._run_start = 0
        self._html: list[str] = []
        self._shows_something = False

    def write(self, tokens: list[Token]) -> str:
        for token in tokens:
            self._token(token)
        self._tag("")
        if not self._shows_something or not _ONLY_MARKUP.fullmatch(self._source, self._position):
            raise _TextLost
        return "".join(self._html)

    def _token(self, token: Token) -> None:
        match token.type:
            case "inline":
                for child in token.children or []:
                    self._token(child)
            case "text":
                self._text(token.content)
            case "code_inline":
                self._skip(token.markup)
                self._element("<code>", token.content, "</code>")
                self._skip(token.markup)
            case "fence" | "code_block":
                self._code(token)
            case "list_item_open":
                self._list_item(token.info + token.markup)
            case "list_item_close":
                self._tag("</div></li>")
            case "hr":
                self._tag("<hr>")
                self._shows_something = True
            case _:
                self._other(token)

    def _other(self, token: Token) -> None:
        if token.tag in ("em", "strong") or token.type in ("heading_open", "blockquote_open"):
            self._skip(token.markup)
        if token.type == "tbody_open":
            self._skip_line()
            self._skip_line()
        if token.nesting < 0:
            self._tag(f"</{token.tag}>")
            return
        attributes = ' dir="auto"' if token.tag in _WITH_DIRECTION else ""
        if alignment := str(token.attrs.get("style", "")).removeprefix("text-align:"):
            attributes += f' class="gl-align-{alignment}"'
        if token.tag == "table":
            attributes += ' tabindex="0"'
        self._tag(f"<{token.tag}{attributes}>")

    def _code(self, token: Token) -> None:
        self._skip(token.markup)
        self._tag('<div class="gl-code" dir="ltr">')
        if token.info.strip():
            self._element('<div class="gl-language">', token.info.strip(), "</div>")
        if token.type == "fence":
            self._skip_line()
        self._element("<pre><code>", token.content.removesuffix("\n"), "</code></pre></div>")

    def _list_item(self, marker: str) -> None:
        if marker in ("-", "*"):
            self._skip(marker)
            self._tag('<li><span class="gl-marker">•</span><div>')
        else:
            self._element('<li><span class="gl-marker">', marker, "</span><div>")

    def _element(self, opening: str, text: str, closing: str) -> None:
        self._tag(opening)
        self._text(text)
        self._tag(closing)

    def _text(self, text: str) -> None:
        # Line by line, since a quote's or a list's indent stands between the lines in the source.
        for piece in _LINE_OR_BREAK.findall(text):
            self._pass_over(self._find(piece))
            self._position += len(piece)
            self._shows_something = True

    def _skip(self, markup: str) -> None:
        self._pass_over(self._find(markup) + len(markup))

    def _skip_line(self) -> None:
        self._pass_over(self._source.find("\n", self._position) + 1 or len(self._source))

    def _find(self, text: str) -> int:
        found = self._source.find(text, self._position)
        if found < 0:
            raise _TextLost
        return found

    def _pass_over(self, until: int) -> None:
        if until == self._position:
            return
        if not _ONLY_MARKUP.fullmatch(self._source, self._position, until):
            raise _TextLost
        self._tag("")
        self._position = self._run_start = until

    def _tag(self, html: str) -> None:
        if self._run_start < self._position:
            self._html.append(
                _run(self._source[self._run_start : self._position], self._offset + self._run_start)
            )
            self._run_start = self._position
        self._html.append(html)


def _count_block_step(state: StateBlock, _start: int, _end: int, _silent: bool) -> bool:
    budget = state.env["budget"]
    budget.spend(1)
    # A few bytes of table can ask for thousands of empty cells.
    if len(state.tokens) > budget.steps:
        budget.steps = 0
    return False


def _count_inline_step(state: StateInline, _silent: bool) -> bool:
    state.env["budget"].spend(1)
    return False


def _star_emphasis(state: StateInline, silent: bool) -> bool:
    """Stars around whole words only, so that `2*3*4`, `(a)*(b)*(c)` and `COUNT(*)` keep theirs."""
    end = _end_of(_STARS, state.src, state.pos)
    count = end - state.pos
    if silent or not count:
        return False
    before, after = state.src[state.pos - 1 : state.pos] or " ", state.src[end : end + 1] or " "
    starts_word = before.isspace() or before in "([\"'“‘«—–" or before >= _FIRST_IDEOGRAPH
    ends_word = not (after.isalnum() or after in "(/") or after >= _FIRST_IDEOGRAPH
    opens = starts_word and not after.isspace() and after not in ").,/"
    closes = ends_word and not before.isspace() and before not in "(/"
    if count > 3 or (before == after and before in "\"'"):
        state.push("text", "", 0).content = "*" * count
    else:
        for _ in range(count):
            state.push("text", "", 0).content = "*"
            state.delimiters.append(Delimiter(ord("*"), count, len(state.tokens) - 1, -1, opens, closes))
    state.pos = end
    return True


def _parser() -> MarkdownIt:
    parser = MarkdownIt("zero")
    parser.enable(["table", "code", "fence", "blockquote", "hr", "list", "heading", "backticks", "emphasis"])
    parser.inline.ruler.at("emphasis", _star_emphasis)
    parser.inline.ruler.before("text", "count", _count_inline_step)
    parser.block.ruler.before(
        "table", "count", _count_block_step, {"alt": ["paragraph", "blockquote", "list"]}
    )
    return parser


_PARSER = _parser()
