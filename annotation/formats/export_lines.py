"""The lines of each kind of export, as JSON objects. Every format is written from these."""

from collections.abc import Callable, Iterator
from typing import Any, Literal

from annotation.core.item import Image, Message
from annotation.core.records import Exported, Vote
from annotation.core.rubric import Rubric
from annotation.formats.images import data_uri

What = Literal["gold", "labels", "items", "verdicts"]
Line = dict[str, Any]


def export_lines(
    what: What, rubric: Rubric, exported: Exported, image: Callable[[str], Image] | None
) -> Iterator[Line]:
    """Without `image` the images stay references, which is enough to find a table's columns."""
    item, main = exported.item, rubric.main.id
    if what == "labels":
        yield from ({"id": item.id, **_vote(vote, main)} for vote in exported.votes if main in vote.answers)
    elif what == "verdicts":
        for verdict in exported.verdicts:
            yield {
                "id": item.id,
                "judge": verdict.judge,
                "question": verdict.question,
                "label": verdict.label,
                "raw": verdict.raw,
                "score": verdict.score,
                "invalid": verdict.label is None and verdict.raw is not None,
            }
    else:
        messages = _with_images(item.messages, image) if image else item.messages
        content = {"messages": messages, "metadata": item.metadata, "group": item.group}
        yield {"id": item.id, **content} if what == "items" else _gold(exported, main, content)


def _gold(exported: Exported, main: str, content: Line) -> Line:
    answers = exported.gold or {}
    return {
        "id": exported.item.id,
        "label": answers.get(main),
        "answers": answers,
        "resolution": exported.resolution,
        "votes": [_vote(vote, main) for vote in exported.votes],
        **content,
        "split": exported.split,
        "inclusion_probability": exported.inclusion_probability,
        "reason": exported.reason,
        "guideline_unclear": exported.guideline_unclear,
        "self_adjudicated": exported.self_adjudicated,
    }


def _vote(vote: Vote, main: str) -> Line:
    return {
        "annotator": vote.annotator,
        "label": vote.answers.get(main),
        "answers": vote.answers,
        "note": vote.note,
        "flagged": vote.flagged,
    }


def _with_images(messages: list[Message], image: Callable[[str], Image]) -> list[Any]:
    return [
        {
            "role": message["role"],
            "content": [
                {"type": "image", "image": data_uri(image(part["sha256"]))}
                if part["type"] == "image"
                else part
                for part in message["content"]
            ],
        }
        for message in messages
    ]
