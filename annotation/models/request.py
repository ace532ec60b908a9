"""An item's messages as a request to a model under test, with nothing added."""

from collections.abc import Callable
from typing import Any

from annotation.core.item import Image, Message
from annotation.models.chat import Chat, image_part


def as_chat(messages: list[Message], image: Callable[[str], Image]) -> Chat:
    chat: Chat = []
    for message in messages:
        content: list[dict[str, Any]] = []
        calls = []
        for part in message["content"]:
            if part["type"] == "image":
                content.append(image_part(image(part["sha256"])))
            elif part["type"] == "tool_call":
                function = {"name": part["name"], "arguments": part["arguments"]}
                calls.append({"id": part["id"] or part["name"], "type": "function", "function": function})
            elif part["type"] == "tool_result":
                chat.append(
                    {"role": "tool", "tool_call_id": part["id"] or part["name"], "content": part["text"]}
                )
            elif part["text"]:
                content.append({"type": "text", "text": part["text"]})
        if content or calls:
            # Plain text where that will do, since some servers take nothing else.
            is_plain = all("text" in part for part in content)
            said = "\n".join(part["text"] for part in content) if is_plain else content
            chat.append(
                {"role": message["role"], "content": said, **({"tool_calls": calls} if calls else {})}
            )
    return chat
