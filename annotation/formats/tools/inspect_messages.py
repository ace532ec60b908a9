"""An Inspect sample's conversation, in the shapes that `conversations` reads."""

import re
from typing import Any

from annotation.formats.tables.table import Cells
from annotation.formats.tables.values import as_text
from annotation.formats.tools.tool_table import a_list, an_object

_REFERENCE = re.compile(r"(?:attachment|tc)://(.*)")
ABSENT_IMAGE = "(An image that the log does not hold.)"
_REDACTED = "(Redacted by the model's provider.)"


def conversation(sample: Cells) -> list[Any]:
    attachments = an_object(sample.get("attachments"))
    # A sample that failed early has only its input.
    given = _resolved(sample.get("messages") or sample.get("input"), attachments)
    messages = given if isinstance(given, list) else [{"role": "user", "content": given}] * bool(given)
    # A solver may set the output without adding it to the messages, and the output is what was scored.
    output = _resolved(an_object(sample.get("output")), attachments)
    choice = an_object(next(iter(a_list(output.get("choices"))), None))
    last = an_object(choice.get("message")) or {"role": "assistant", "content": output.get("completion")}
    said = [_said(one) for one in map(an_object, messages) if one.get("role") == "assistant"]
    if _said(last) and not any(_said(last) in text for text in said):
        messages = [*messages, last]
    return [_message(one) if isinstance(one, dict) else one for one in messages]


def _resolved(value: Any, attachments: Cells) -> Any:
    """A log holds each image and long text once, and refers to it wherever it stands."""
    if isinstance(value, dict):
        return {key: _resolved(one, attachments) for key, one in value.items()}
    if isinstance(value, list):
        return [_resolved(one, attachments) for one in value]
    found = _REFERENCE.fullmatch(value) if isinstance(value, str) else None
    return attachments.get(found[1], value) if found else value


def _said(message: Cells) -> str:
    content = message.get("content")
    blocks = [an_object(block).get("text") for block in content] if isinstance(content, list) else [content]
    return "\n".join(as_text(block) for block in blocks if block).strip()


def _message(given: Cells) -> Cells:
    content = given.get("content")
    if isinstance(content, list):
        content = [block for one in content for block in _blocks(one)]
    message = {"role": given.get("role"), "content": content, "tool_calls": given.get("tool_calls")}
    if given.get("role") == "tool":
        message |= {"tool_call_id": given.get("tool_call_id"), "name": given.get("function")}
        if error := an_object(given.get("error")):
            output = content if isinstance(content, list) else [content] * bool(content)
            message |= {"content": [*output, as_text(error.get("message"))], "is_error": True}
    return message


def _blocks(block: Any) -> list[Any]:
    match block:
        case {"type": "reasoning", "redacted": True}:
            return [{"type": "reasoning", "text": block.get("summary") or _REDACTED}]
        case {"type": "reasoning", "reasoning": "", "summary": str(summary)}:
            return [{"type": "reasoning", "text": summary}]
        # Without `log_images` a log has a placeholder, or a path on the machine that ran it.
        case {"type": "image", "image": str(source)} if not source.startswith(("data:", "http:", "https:")):
            return [ABSENT_IMAGE]
        # A tool that the provider ran: the call and its result are one block.
        case {"type": "tool_use", "result": result}:
            error = block.get("error")
            outcome = {"type": "tool_result", "id": block.get("id"), "name": block.get("name")}
            return [block, outcome | {"text": error or result} | ({"is_error": True} if error else {})]
    return [block]
