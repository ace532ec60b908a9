"""An item as a judge sees it."""

from collections.abc import Iterator
from dataclasses import dataclass

from annotation.core.item import Message, Part, part_text
from annotation.core.reasoning import opening_reasoning


@dataclass(frozen=True)
class Passage:
    """One part of a message, from code point `start`. `image` is a hash."""

    role: str
    heading: str
    text: str
    message: int
    part: int
    start: int = 0
    image: str | None = None


def passages(messages: list[Message], *, withhold_reasoning: bool = False) -> list[Passage]:
    return [
        passage
        for index, message in enumerate(messages)
        for passage in _of_message(message, index, withhold_reasoning)
    ]


def _of_message(message: Message, index: int, withhold_reasoning: bool) -> Iterator[Passage]:
    role = message["role"]
    parts = [
        (place, part)
        for place, part in enumerate(message["content"])
        if not (withhold_reasoning and part["type"] == "reasoning")
    ]
    if not parts:
        # An empty response is something to judge.
        yield Passage(role, role, "", index, 0)
    for place, part in parts:
        text = part_text(part)
        may_think = withhold_reasoning and role == "assistant" and part["type"] == "text"
        start = thinking.end() if may_think and (thinking := opening_reasoning(text)) else 0
        image = part["sha256"] if part["type"] == "image" else None
        yield Passage(role, _heading(role, part), text[start:], index, place, start, image)


def _heading(role: str, part: Part) -> str:
    if part["type"] == "tool_call":
        return f"{role} calls {part['name']}"
    if part["type"] == "tool_result":
        return f"{'error from' if part.get('is_error') else 'result of'} {part['name'] or 'a tool'}"
    return role if part["type"] == "text" else f"{role} {part['type']}"
