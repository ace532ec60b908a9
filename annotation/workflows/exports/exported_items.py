"""Reading items for an export, a batch at a time, and of each only what that kind of export says."""

from collections.abc import Iterator
from functools import cached_property
from itertools import repeat
from operator import attrgetter

from annotation.core.item import Item
from annotation.core.label import Adjudication, History, Label
from annotation.core.records import Exported, Vote
from annotation.formats.exports.export_lines import What
from annotation.workflows.access import Scope
from db import items, labels, people, samples, states, verdicts


class Batch:
    """Each part is read when it is first asked for. All are by item, in the order of `pks`."""

    def __init__(
        self, scope: Scope, pks: list[int], names: dict[int, str], probabilities: dict[int, float]
    ) -> None:
        self.pks, self.names = pks, names
        self._db, self._project, self._probabilities = scope.db, scope.project.id, probabilities

    @cached_property
    def rows(self) -> dict[int, items.ItemRow]:
        return {row.pk: row for row in items.by_pks(self._db, self.pks)}

    @cached_property
    def outcomes(self) -> dict[int, states.Outcome]:
        return states.outcomes(self._db, self.pks)

    @cached_property
    def labels(self) -> dict[int, list[Label]]:
        return {pk: self._histories[pk].current() for pk in self.pks}

    @cached_property
    def finals(self) -> dict[int, Adjudication]:
        """Those that stand."""
        standing = ((pk, self._histories[pk].adjudication) for pk in self.pks if self.outcomes[pk].final)
        return {pk: final for pk, final in standing if final}

    @cached_property
    def _histories(self) -> dict[int, History]:
        return labels.histories(self._db, self._project, self.pks)

    def exported(self, what: What) -> Iterator[Exported]:
        has_content, has_votes = what in ("gold", "items"), what in ("gold", "labels")
        contents = items.each_messages(self._db, self.pks) if has_content else repeat([], len(self.pks))
        judged = verdicts.of_items(self._db, self.pks) if what == "verdicts" else {}
        finals = self.finals if what == "gold" else {}
        for (pk, row), messages in zip(self.rows.items(), contents, strict=True):
            outcome, final = self.outcomes[pk], finals.get(pk)
            yield Exported(
                item=Item(row.id, messages, row.metadata, row.group),
                resolution=outcome.state.value,
                gold=outcome.answers,
                votes=self._votes(pk) if has_votes else [],
                verdicts=list(judged[pk].values()) if pk in judged else [],
                reason=final.reason if final else "",
                guideline_unclear=bool(final and final.unclear),
                self_adjudicated=bool(final and final.own),
                inclusion_probability=self._probabilities.get(pk),
                pinned=bool(final and final.pinned),
            )

    def _votes(self, pk: int) -> list[Vote]:
        votes = [Vote(self.names[one.person], one.answers, one.note, one.flagged) for one in self.labels[pk]]
        return sorted(votes, key=attrgetter("annotator"))


def batches(scope: Scope, pks: list[int]) -> Iterator[Batch]:
    names = people.names(scope.db)
    probabilities = samples.of_project(scope.db, scope.project.id).probabilities()
    return (Batch(scope, some, names, probabilities) for some in items.batches(pks))
