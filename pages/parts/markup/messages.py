"""Messages as blocks: text, reasoning, images, tool calls and their results."""

from typing import Any

from annotation.core.item import Message, Part, part_text
from annotation.core.reasoning import opening_reasoning
from pages.parts.markup.arguments import arguments_html
from pages.parts.markup.budget import Budget
from pages.parts.markup.calls import Block, Calls
from pages.parts.markup.markdown import rendered


def messages_json(messages: list[Message]) -> list[dict[str, Any]]:
    """`[{role, blocks}]`, as docs/component.md describes them."""
    budget, calls = Budget(), Calls()
    shown = []
    for message_index, message in enumerate(messages):
        blocks = []
        for part_index, part in enumerate(message["content"]):
            for block in _blocks(part, message["role"], budget):
                block |= {"message": message_index, "part": part_index}
                if not calls.absorbs(part, block):
                    blocks.append(block)
        if blocks or not message["content"]:
            shown.append({"role": message["role"], "blocks": blocks})
    return shown


def _blocks(part: Part, role: str, budget: Budget) -> list[Block]:
    if part["type"] == "image":
        return [{"type": "image", "sha256": part["sha256"]}]
    text = part_text(part)
    block = {"type": part["type"], "text": text, "start": 0, "html": None}
    if part["type"] == "tool_call":
        return [block | {"name": part["name"], "html": arguments_html(text, budget), "result": None}]
    if part["type"] == "tool_result":
        return [block | {"name": part["name"], "is_error": part.get("is_error", False), "number": None}]
    thinking = opening_reasoning(text) if role == "assistant" and part["type"] == "text" else None
    if not thinking:
        return [block | {"html": rendered(text, 0, budget)}]
    thought = rendered(thinking["thought"], thinking.start("thought"), budget)
    rest = text[thinking.end() :]
    return [
        block | {"type": "reasoning", "text": thinking[0], "html": thought},
        block | {"text": rest, "start": thinking.end(), "html": rendered(rest, thinking.end(), budget)},
    ]
