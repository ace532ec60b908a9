"""The messages of a request, in the form of the chat completions API."""

from typing import Any

from annotation.core.item import Image

Chat = list[dict[str, Any]]


def image_part(image: Image) -> dict[str, Any]:
    return {"type": "image_url", "image_url": {"url": image.data_uri()}}


def readable(messages: Chat) -> list[dict[str, str]]:
    """For a dry run: each message as text, with a mark in place of an image."""

    def text(content: str | list[dict[str, Any]]) -> str:
        return content if isinstance(content, str) else "\n".join(p.get("text", "[image]") for p in content)

    return [{"role": message["role"], "content": text(message["content"])} for message in messages]
