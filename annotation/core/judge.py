"""A judge that goldlabel runs itself: what defines a version of it, and what comes with its verdicts."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from annotation.core.answers import Span
from annotation.core.errors import BadInput, shorten
from annotation.core.people import checked_name

VERSION_MARK = "@"
KEYWORDS = "keywords"


class JudgeKind(StrEnum):
    MODEL = "model"
    KEYWORDS = "keywords"
    COUNCIL = "council"


class Style(StrEnum):
    DIRECT = "direct"
    EVIDENCE = "evidence"


class Only(StrEnum):
    """Which items a run is about. The two sides are those of the latest release."""

    ALL = "all"
    GOLD = "gold"
    DEV = "dev"
    TEST = "test"


class Ending(StrEnum):
    """How a model's reply ended. `BLOCKED` is the provider's content filter, `REFUSED` the model itself."""

    COMPLETE = "complete"
    CUT_OFF = "cut_off"
    REFUSED = "refused"
    BLOCKED = "blocked"


@dataclass(frozen=True)
class Example:
    """A settled item in a prompt. Its label is kept here, so that a version's prompt never changes."""

    id: str
    label: str
    reason: str = ""


@dataclass(frozen=True)
class Definition:
    """All that shapes a judge's verdicts. Any change to it makes a new version."""

    kind: JudgeKind
    model: str = ""
    style: Style = Style.DIRECT
    prompt: str = ""
    edited: bool = False
    labels: tuple[str, ...] = ()
    fields: tuple[str, ...] = ()
    withhold_reasoning: bool = False
    temperature: float = 0.0
    constrained: bool = False
    examples: tuple[Example, ...] = ()
    tuned_on_dev: bool = False
    keywords: tuple[str, ...] = ()
    members: tuple[str, ...] = ()

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Definition":
        typed: dict[str, Any] = {
            "kind": JudgeKind(stored["kind"]),
            "style": Style(stored["style"]),
            "examples": tuple(Example(**example) for example in stored["examples"]),
        }
        for key in ("labels", "fields", "keywords", "members"):
            typed[key] = tuple(stored[key])
        return cls(**stored | typed)

    def summary(self) -> str:
        if self.kind is JudgeKind.KEYWORDS:
            return f"keywords: {shorten(', '.join(self.keywords)) or 'built-in refusal phrases'}"
        if self.kind is JudgeKind.COUNCIL:
            return f"council of {', '.join(self.members)}"
        marks = {
            "edited prompt": self.edited,
            f"examples: {len(self.examples)}": bool(self.examples),
            "reasoning withheld": self.withhold_reasoning,
            f"temperature {self.temperature:g}": bool(self.temperature),
            "constrained": self.constrained,
            "tuned on dev": self.tuned_on_dev,
        }
        return ", ".join([self.model, self.style, *(mark for mark, holds in marks.items() if holds)])


@dataclass(frozen=True)
class Version:
    """`judge` is its row among the judges: each version has verdicts of its own."""

    judge: int
    name: str
    number: int
    definition: Definition
    created_at: float

    @property
    def full_name(self) -> str:
        return version_name(self.name, self.number)


@dataclass(frozen=True)
class Quote:
    """What a judge gave as evidence, and where the item has it. Without a `span`, the item does not."""

    text: str
    span: Span | None


def version_name(name: str, number: int) -> str:
    return f"{name}{VERSION_MARK}{number}"


def checked_judge_name(name: str) -> str:
    name = checked_name(name, "judge")
    if VERSION_MARK in name:
        raise BadInput(
            f"There is no version {name!r}, and a new judge's name cannot hold {VERSION_MARK!r}. "
            "`goldlabel judge versions PROJECT` lists the versions."
        )
    return name
