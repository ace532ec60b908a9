"""A gold line as a sample for Inspect AI's `json_dataset`: the conversation, with its label as target."""

import json
from typing import Any

from annotation.core.errors import BadInput
from annotation.formats.exports.export_lines import Line
from annotation.formats.tables.values import parse_json

_ROLES = {"system": "system", "developer": "system", "user": "user", "assistant": "assistant", "tool": "tool"}
_GOLD_KEYS = ("answers", "resolution", "group", "split", "inclusion_probability")


def inspect_sample(line: Line) -> Line:
    """The line must hold its images as data URIs."""
    messages = [one for message in line["messages"] for one in _messages(message)]
    return {
        "id": line["id"],
        # Inspect refuses a sample without input, and a bare item has none.
        "input": messages or [{"role": "user", "content": ""}],
        "target": line["label"],
        "metadata": {**{key: line[key] for key in _GOLD_KEYS}, "item": line["metadata"]},
    }


def _messages(message: Line) -> list[Line]:
    """Inspect has four roles, a message for each tool result, and calls only from the assistant."""
    role = _ROLES.get(message["role"], "user")
    found: list[Line] = []

    def current(role: str) -> Line:
        if not found or found[-1]["role"] != role:
            found.append({"role": role, "content": []})
        return found[-1]

    if message["role"] not in _ROLES:
        current(role)["content"].append(_text(f"[{message['role']}]"))
    for part in message["content"]:
        if part["type"] == "tool_result":
            found.append(_result(part))
        elif part["type"] == "tool_call":
            current("assistant").setdefault("tool_calls", []).append(_call(part))
        elif part["type"] == "reasoning":
            current(role)["content"].append({"type": "reasoning", "reasoning": part["text"]})
        else:
            current(role)["content"].append(part)
    return found or [current(role)]


def _text(text: str) -> Line:
    return {"type": "text", "text": text}


def _result(part: Line) -> Line:
    error = {"error": {"type": "unknown", "message": part["text"]}} if part.get("is_error") else {}
    names = {"tool_call_id": part["id"], "function": part["name"]}
    return {"role": "tool", "content": [_text(part["text"])], **names, **error}


def _call(part: Line) -> Line:
    try:
        arguments: Any = parse_json(part["arguments"] or "{}")
    except (json.JSONDecodeError, BadInput):
        arguments = None
    if not isinstance(arguments, dict):
        arguments = {"text": part["arguments"]}
    return {"id": part["id"] or "", "function": part["name"], "arguments": arguments}
