"""The answers in a Label Studio task, and how they become labels, final labels and verdicts."""

from dataclasses import dataclass, replace
from typing import Any

from annotation.core.answers import Answers, Span
from annotation.core.errors import BadInput, shorten
from annotation.core.item import Message, part_text
from annotation.core.records import Mapping, Verdict, Vote
from annotation.core.rubric import Question, Rubric
from annotation.formats.records.labels import LabelReader
from annotation.formats.tables.table import Cells
from annotation.formats.tables.values import as_text
from annotation.formats.tools.tool_table import a_list, an_object


@dataclass(frozen=True)
class Answer:
    by: str
    value: Any
    is_ground_truth: bool = False
    is_prediction: bool = False


class AnswerCell(list[Any]):
    """All answers to one question. As metadata, which may be published, it shows no names."""

    def __init__(self) -> None:
        super().__init__()
        self.answers: list[Answer] = []

    def add(self, answer: Answer) -> None:
        self.answers.append(answer)
        if not answer.is_prediction:
            self.append(answer.value)


def answers_in(result: object) -> dict[str, tuple[str, Any]]:
    """The type of control and the answer, by the name of each question."""
    kinds: dict[str, str] = {}
    values: dict[str, list[Any]] = {}
    for entry in map(an_object, a_list(result)):
        kind = as_text(entry.get("type"))
        # A relation between regions belongs to no control.
        name = as_text(entry.get("from_name")) or kind or "result"
        kinds[name] = kind
        values.setdefault(name, []).extend(_values(kind, an_object(entry.get("value")) or entry))
    return {name: (kinds[name], _joined(kinds[name], found)) for name, found in values.items() if found}


def _values(kind: str, value: Cells) -> list[Any]:
    if kind == "taxonomy":
        return [path[-1] for path in a_list(value.get(kind)) if a_list(path)]
    key = {"textarea": "text", "pairwise": "selected"}.get(kind, kind)
    if kind.endswith("labels") or key not in value:
        return [value]
    return value[key] if isinstance(value[key], list) else [value[key]]


def _joined(kind: str, values: list[Any]) -> Any:
    if kind == "textarea":
        return "\n".join(map(as_text, values))
    return values[0] if len(values) == 1 and not isinstance(values[0], dict) else values


class AnswerReader(LabelReader):
    def __init__(self, mapping: Mapping, rubric: Rubric, asked: dict[str, Question]) -> None:
        """`asked` holds the rubric's question for each of Label Studio's that is imported."""
        super().__init__(mapping, rubric, further=list(asked.values()))
        self._asked = asked
        # A field of the task's data may hold labels too.
        self.mapping = replace(mapping, labels=[column for column in mapping.labels if column not in asked])

    def votes(self, cells: Cells, messages: list[Message]) -> list[Vote]:
        given = self._by_person(cells, messages, ground_truth_only=False)
        return [*super().votes(cells, messages), *(Vote(name, answers) for name, answers in given.items())]

    def final(self, cells: Cells, messages: list[Message]) -> Answers | None:
        if self.mapping.final:
            return super().final(cells, messages)
        first, *others = [*self._by_person(cells, messages, ground_truth_only=True).values()] or [{}]
        if any(other != first for other in others):
            raise BadInput("Annotations that differ are marked as ground truth. Leave the mark on one.")
        return first or None

    def verdicts(self, cells: Cells) -> list[Verdict]:
        predicted = [
            Verdict(one.by, question.id, self.verdict_label(question, one.value, name), as_text(one.value))
            for name, question, one in self._all(cells)
            if one.is_prediction and question.labels
        ]
        return [*super().verdicts(cells), *predicted]

    def _all(self, cells: Cells) -> list[tuple[str, Question, Answer]]:
        return [
            (name, question, one)
            for name, question in self._asked.items()
            if isinstance(cell := cells.get(name), AnswerCell)
            for one in cell.answers
        ]

    def _by_person(
        self, cells: Cells, messages: list[Message], ground_truth_only: bool
    ) -> dict[str, Answers]:
        given: dict[str, Answers] = {}
        for name, question, one in self._all(cells):
            if one.is_prediction or (ground_truth_only and not one.is_ground_truth):
                continue
            value = one.value
            if question.type == "spans":
                value = [_span(an_object(region), name, messages) for region in a_list(value) or [value]]
            if (answer := self.answer(question, value, name, messages)) is not None:
                given.setdefault(one.by, {})[question.id] = answer
        return given


def _span(region: Cells, name: str, messages: list[Message]) -> Span:
    """By its text: Label Studio counts within a field of its own, and in UTF-16 in some versions."""
    quote, start = as_text(region.get("text")), region.get("startOffset", region.get("start"))
    places, at_start = [], []
    for m, message in enumerate(messages if quote else []):
        for p, text in enumerate(map(part_text, message["content"])):
            at = -1
            while (at := text.find(quote, at + 1)) >= 0:
                places.append(Span(message=m, part=p, start=at, end=at + len(quote), quote=quote))
                if start in (at, len(text[:at].encode("utf-16-le")) // 2):
                    at_start.append(places[-1])
    if "startOffset" in region:
        # In a dialogue `start` is the number of the turn.
        at_start = [span for span in at_start if str(span["message"]) == as_text(region.get("start"))]
    if len(at_start or places) != 1:
        raise BadInput(
            f"The passage {shorten(quote)!r} of {name!r} stands {'more than once' if places else 'nowhere'} "
            "in the item's text. Import the field that was marked, or name the other questions with --label."
        )
    return (at_start or places)[0]
