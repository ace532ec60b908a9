"""The one pass over gold: its lines, and what a release's split and data card need."""

import hashlib
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from sys import intern

from annotation.core.gold import State
from annotation.core.item import digest, image_hashes
from annotation.core.label import Adjudication, Label, Task
from annotation.core.people import PSEUDONYM
from annotation.core.records import LabelledBy
from annotation.core.release import Contributor
from annotation.core.split import Candidate
from annotation.formats.exports.export_lines import Line, export_lines
from annotation.formats.exports.spool import Spool
from annotation.workflows.access import Scope
from annotation.workflows.exports.exported_items import batches
from db import files, people, releases, states

# The demo's own cast, whose answers a model wrote even where they were not imported.
SYNTHETIC = "synthetic-"


@dataclass
class Survey:
    """`gold` is by item, in the order of the ids. The tallies are by name, then by `LabelledBy`."""

    gold: dict[int, Candidate] = field(default_factory=dict)
    with_images: int = 0
    adjudicated: int = 0
    self_adjudicated: int = 0
    guideline_unclear: int = 0
    older_labels: int = 0
    metadata_keys: set[str] = field(default_factory=set)
    labels: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    finals: defaultdict[str | None, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    # A running hash of all that each person said.
    said: defaultdict[str, bytes] = field(default_factory=lambda: defaultdict(bytes))

    def pseudonyms(self, earlier: dict[str, str]) -> dict[str, str]:
        """Newcomers are numbered by what they said, which tells nothing of their names and is repeatable."""
        newcomers = sorted((name for name in self.said if name not in earlier), key=self.said.__getitem__)
        return earlier | {name: f"{PSEUDONYM}{n}" for n, name in enumerate(newcomers, len(earlier) + 1)}

    def annotators(self, pseudonyms: dict[str, str]) -> list[Contributor]:
        return [Contributor(name, dict(self.labels[name])) for name in pseudonyms if name in self.labels]

    def adjudicators(self) -> list[Contributor]:
        ordered = sorted(self.finals, key=lambda name: (name is None, -self.finals[name].total()))
        return [Contributor(name, dict(self.finals[name])) for name in ordered]


def survey(scope: Scope, lines: Spool[Line]) -> Survey:
    """Adds a line to `lines` for each of `gold`: with names, and as yet without a side."""
    found = Survey()
    tally = _Tally(scope, found)
    for batch in batches(scope, states.gold_by_id(scope.db, scope.project.id)):
        for pk, exported in zip(batch.pks, batch.exported("gold"), strict=True):
            (line,) = export_lines("gold", scope.project.rubric, exported)
            lines.add(line)
            group = line["group"]
            found.gold[pk] = Candidate(line["id"], intern(line["label"]), group and intern(group))
            found.metadata_keys.update(exported.item.metadata)
            found.with_images += any(image_hashes(line["messages"]))
        tally.labels([(found.gold[pk].id, label) for pk, given in batch.labels.items() for label in given])
        tally.finals([(final, batch.outcomes[pk].state) for pk, final in batch.finals.items()])
    return found


class _Tally:
    def __init__(self, scope: Scope, found: Survey) -> None:
        self._scope, self._found = scope, found
        self._names, self._is_demo = people.names(scope.db), files.is_demo(scope.db)

    def labels(self, given: list[tuple[str, Label]]) -> None:
        found, project = self._found, self._scope.project
        main = project.rubric.main.id
        imported = releases.labelled_by(self._scope.db, Task.LABEL, [label.seq for _, label in given])
        for item_id, label in given:
            name = self._names[label.person]
            vote = digest([item_id, label.answers, label.note, label.flagged])
            found.said[name] = hashlib.sha256(found.said[name] + vote.encode()).digest()
            if main in label.answers:
                found.labels[name][imported.get(label.seq) or self._typed_in_by(name)] += 1
                found.older_labels += label.rubric_version < project.rubric_version

    def finals(self, standing: list[tuple[Adjudication, State]]) -> None:
        found = self._found
        imported = releases.labelled_by(self._scope.db, Task.ADJUDICATE, [one.seq for one, _ in standing])
        for final, state in standing:
            found.self_adjudicated += final.own
            found.guideline_unclear += final.unclear
            if state is State.ADJUDICATED:
                name = self._names[final.person] if final.person else None
                found.adjudicated += 1
                found.finals[name][imported.get(final.seq) or self._typed_in_by(name or "")] += 1

    def _typed_in_by(self, name: str) -> LabelledBy:
        return LabelledBy.MODEL if self._is_demo and name.startswith(SYNTHETIC) else LabelledBy.PEOPLE
