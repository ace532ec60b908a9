"""Messages as blocks: text, reasoning, images, tool calls and their results."""

import re
from typing import Any

from annotation.core.item import Message, Part, part_text
from pages.parts.markup.arguments import arguments_html
from pages.parts.markup.budget import Budget
from pages.parts.markup.calls import Block, Calls
from pages.parts.markup.markdown import rendered

_THINKING = re.compile(r"\s*<think>\s*(.*?)(?:</think>\s*|\Z)", re.DOTALL)


def messages_json(messages: list[Message]) -> list[dict[str, Any]]:
    """`[{role, blocks}]`, as docs/component.md describes them."""
    budget, calls = Budget(), Calls()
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


def _blocks(part: Part, may_think: bool, budget: Budget) -> list[Block]:
    if part["type"] == "image":
        return [{"type": "image", "sha256": part["sha256"]}]
    text = part_text(part)
    block = {"type": part["type"], "text": text, "start": 0, "html": None}
    if part["type"] == "tool_call":
        return [block | {"name": part["name"], "html": arguments_html(text, budget), "result": None}]
    if part["type"] == "tool_result":
        return [block | {"name": part["name"], "is_error": part.get("is_error", False), "number": None}]
    thinking = _THINKING.match(text) if may_think and part["type"] == "text" else None
    if not thinking:
        return [block | {"html": rendered(text, 0, budget)}]
    thought = rendered(thinking[1], thinking.start(1), budget)
    rest = text[thinking.end() :]
    return [
        block | {"type": "reasoning", "text": thinking[0], "html": thought},
        block | {"text": rest, "start": thinking.end(), "html": rendered(rest, thinking.end(), budget)},
    ]
