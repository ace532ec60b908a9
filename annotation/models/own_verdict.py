"""The verdict that is the judge's own, as against one that it repeats from the item."""

import json
import re

from annotation.core.judge import Ending
from annotation.core.reasoning import without_reasoning
from annotation.core.reply import read_verdict
from annotation.core.rubric import Rubric
from annotation.models.completion import Reply

_STATEMENT = re.compile(r"""\b(\w+)(["'*_ ]{0,5}[:=>][\s"'*_`]{0,20}[\w-]+)""")
_CODE_FENCE = re.compile(r"\A\s*```\w*|```\s*\Z")
_LONE = re.compile(r"\W*(?:[\w ]+[:=]\W*)?[\w-]+\W*")


def own_verdict(reply: Reply, item_text: str, rubric: Rubric) -> str | None:
    """None if it is invalid. A reply that did not end as it should is, whatever it says so far."""
    if reply.ending is not Ending.COMPLETE:
        return None
    text = without_reasoning(reply.text)
    if _is_only_an_answer(text):
        return read_verdict(text, rubric)
    squeezed = _squeezed(item_text)
    item_lines = set(map(_squeezed, item_text.splitlines()))

    def disarmed(statement: re.Match[str]) -> str:
        # Only the key is changed, so that JSON around it stays whole.
        return f"quoted{statement[2]}" if _squeezed(statement[0]) in squeezed else statement[0]

    lines = (
        "(quoted)" if _squeezed(line) in item_lines and read_verdict(line, rubric) else line
        for line in _STATEMENT.sub(disarmed, text).split("\n")
    )
    return read_verdict("\n".join(lines), rubric)


def _is_only_an_answer(text: str) -> bool:
    """Then it quotes nothing. Were it doubted, an item could rule a label out by naming it."""
    bare = _CODE_FENCE.sub("", text).strip()
    try:
        return isinstance(json.loads(bare, strict=False), dict)
    except (ValueError, RecursionError):
        return len(bare) < 100 and "\n" not in bare and _LONE.fullmatch(bare) is not None


def _squeezed(text: str) -> str:
    return re.sub(r"[\s\\]", "", text).casefold()
