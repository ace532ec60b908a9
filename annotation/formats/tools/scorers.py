"""A tool's scorers: each is a judge if its values mean labels, and otherwise metadata."""

from dataclasses import replace

from annotation.core.errors import shorten
from annotation.core.records import Mapping
from annotation.core.rubric import Rubric, fold
from annotation.formats.records.labels import LabelReader
from annotation.formats.tables.values import as_text, is_blank

_MOST_VALUES = 100


class Scorers:
    def __init__(self) -> None:
        self._values: dict[str, set[str]] = {}
        self._judges: dict[str, str] = {}

    def see(self, column: str, value: object, judge: str | None = None) -> None:
        self._judges[column] = judge or column
        if not is_blank(value) and len(values := self._values.setdefault(column, set())) < _MOST_VALUES:
            values.add(as_text(value)[:200])

    def as_judges(self, given: Mapping, rubric: Rubric, notes: list[str]) -> Mapping:
        named = {fold(c) for c in (*given.judges.values(), *given.scores.values(), given.final or "")}
        free = [c for c in self._values if fold(c) not in named and c not in given.labels]
        free = [column for column in free if self._judges[column] not in given.judges]
        # So that `--map SCORER:C=…` finds its column.
        reader = LabelReader(replace(given, labels=[*given.labels, *free]), rubric)
        judges = dict(given.judges)
        for column in free:
            values = sorted(self._values[column])
            if reader.question.labels and any(
                reader.verdict_label(reader.question, v, column) for v in values
            ):
                judges[self._judges[column]] = column
            else:
                notes.append(_way_out(column, values))
        return replace(given, judges=judges)


def _way_out(column: str, values: list[str]) -> str:
    name, shown = shorten(column), [shorten(value, 20) for value in values[:4]]
    note = f"The scorer {name!r} ({', '.join(shown)}{', …' * (len(values) > 4)}) is kept as metadata."
    if all(value.lstrip("-")[:1].isdigit() for value in values):
        return f"{note} To make it a judge, add --score NAME={name}, or --map VALUE=LABEL."
    return f"{note} To make it a judge, say what each value means: --map {shown[0]}=LABEL."
