"""A pass over gold, without its content, for what a release's split and data card need."""

import hashlib
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from annotation.core.gold import State
from annotation.core.item import digest
from annotation.core.label import Adjudication, Label, Task
from annotation.core.people import PSEUDONYM
from annotation.core.records import LabelledBy
from annotation.core.release import Contributor
from annotation.core.split import Candidate
from annotation.workflows.access import Scope
from db import files, items, labels, people, releases, states

# The demo's own cast, whose answers a model wrote even where they were not imported.
SYNTHETIC = "synthetic-"


@dataclass
class Survey:
    """`gold` is by item, in the order of the ids. The tallies are by name, then by `LabelledBy`."""

    gold: dict[int, Candidate]
    adjudicated: int = 0
    self_adjudicated: int = 0
    guideline_unclear: int = 0
    older_labels: int = 0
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


def survey(scope: Scope) -> Survey:
    db, project = scope.db, scope.project
    gold = states.gold_labels(db, project.id)
    rows = (row for pks in items.batches(list(gold)) for row in items.by_pks(db, pks))
    candidates = {row.pk: Candidate(row.id, gold[row.pk][0], row.group) for row in rows}
    found = Survey(dict(sorted(candidates.items(), key=lambda pair: pair[1].id)))
    tally = _Tally(scope, found)
    for pks in items.batches(list(found.gold)):
        histories, item_states = labels.histories(db, project.id, pks), states.of_items(db, pks)
        tally.labels([(found.gold[pk].id, label) for pk in pks for label in histories[pk].current()])
        finals = ((histories[pk].adjudication, item_states[pk]) for pk in pks)
        tally.finals([(final, state.state) for final, state in finals if final and state.final])
    return found


class _Tally:
    def __init__(self, scope: Scope, found: Survey) -> None:
        self._scope, self._found = scope, found
        self._names, self._is_demo = people.names(scope.db), files.is_demo(scope.db)

    def labels(self, given: list[tuple[str, Label]]) -> None:
        found, project = self._found, self._scope.project
        imported = releases.labelled_by(self._scope.db, Task.LABEL, [label.seq for _, label in given])
        for item_id, label in given:
            name = self._names[label.person]
            vote = digest([item_id, label.answers, label.note, label.flagged])
            found.said[name] = hashlib.sha256(found.said[name] + vote.encode()).digest()
            if project.rubric.main.id in label.answers:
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
