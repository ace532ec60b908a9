"""An item's messages, from the columns of one row."""

import re
from typing import Any

from annotation.core.errors import BadInput
from annotation.core.item import ImagePart, Message, text_message
from annotation.core.records import Mapping
from annotation.formats.records.conversations import is_message, read_conversation, read_parts
from annotation.formats.records.images import ItemImages
from annotation.formats.tables.table import Cells
from annotation.formats.tables.values import MISSING, as_text, is_blank, lookup

# An image block without a source, as `conversations` keeps it.
_PLACEHOLDER = re.compile(r'\{(?:"index": \d+, )?"type": "image"(?:, "index": \d+)?\}')


def read_content(cells: Cells, mapping: Mapping, images: ItemImages) -> tuple[list[Message], Cells]:
    """The messages, and any prompt cell that a conversation left no place for."""
    prompt, response = _cell(cells, mapping.prompt), _cell(cells, mapping.response)
    conversation = _cell(cells, mapping.messages)
    pictures = images.parts(lookup(cells, mapping.image)) if mapping.image else []
    spare = {}
    if is_blank(conversation):
        if is_blank(prompt) and is_blank(response) and not pictures:
            raise BadInput("The row has no content. Fill it in or delete it, or add --labels-only.")
        for column, value in ((mapping.prompt, prompt), (mapping.response, response)):
            if column and value is MISSING:
                raise BadInput(f'The key {column!r} is missing. Add it, with "" if there is no text.')
        messages = _turn("user", prompt, images) + _turn("assistant", response, images)
    else:
        messages = read_conversation(conversation, images)
        if not messages:
            raise BadInput("The conversation has no messages. Fill it in or delete the row.")
        if mapping.prompt and not is_blank(prompt):
            if any(message["role"] == "user" for message in messages):
                spare[mapping.prompt] = prompt
            else:
                messages = _turn("user", prompt, images) + messages
        if not _ends_with(messages, response):
            messages += _turn("assistant", response, images)
    if pictures:
        _place(pictures, messages)
    return messages, spare


def _cell(cells: Cells, column: str | None) -> Any:
    return lookup(cells, column) if column else MISSING


def _place(pictures: list[ImagePart], messages: list[Message]) -> None:
    """Where the conversation marks their places, as data sets for vision models do; else with the prompt."""
    marked = [
        (message["content"], at)
        for message in messages
        for at, part in enumerate(message["content"])
        if part["type"] == "text" and _PLACEHOLDER.fullmatch(part["text"])
    ]
    if len(marked) == len(pictures):
        for (content, at), picture in zip(marked, pictures, strict=True):
            content[at] = picture
        return
    if not any(message["role"] == "user" for message in messages):
        messages.insert(0, {"role": "user", "content": []})
    next(message for message in messages if message["role"] == "user")["content"] += pictures


def _turn(role: str, value: Any, images: ItemImages) -> list[Message]:
    """A prompt or a response. In JSON it may be a message, several, or content blocks."""
    if isinstance(value, str):
        return [text_message(role, value)]
    if value is MISSING:
        return []
    entries = value if isinstance(value, list) else [value]
    if entries and all(map(is_message, entries)):
        return read_conversation(entries, images)
    if isinstance(value, list) and value and all(isinstance(one, dict) and "type" in one for one in value):
        return [{"role": role, "content": read_parts(value, images)}]
    return [text_message(role, as_text(value))]


def _ends_with(messages: list[Message], response: object) -> bool:
    """Whether a response column only repeats what the conversation holds."""
    last = messages[-1]
    if is_blank(response):
        return last["role"] != "user"
    said = "".join(part["text"] for part in last["content"] if part["type"] == "text")
    return last["role"] == "assistant" and said.strip() == as_text(response).strip()
