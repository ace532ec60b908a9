"""Which items a person may be given."""

from dataclasses import dataclass

from annotation.core.label import Purpose, Task
from annotation.core.people import Membership
from annotation.core.project import Project
from db import samples
from db.connection import Db, to_json

_FROM = "FROM visible_states s CROSS JOIN items i ON i.pk = s.item WHERE s.project = :project"
_FROM_SAMPLE = """FROM drawn_items d CROSS JOIN visible_states s ON s.item = d.item
    CROSS JOIN items i ON i.pk = s.item WHERE d.project = :project"""
_MY_LATEST = "FROM visible_labels l WHERE l.item = s.item AND l.person = :person ORDER BY l.seq DESC LIMIT 1"
_NOT_OPTED_OUT = "(:opted_out = '[]' OR NOT in_categories(i.metadata, :category_field, :opted_out))"
_UNSEEN = "NOT EXISTS (SELECT 1 FROM sightings WHERE item = s.item AND person = :person)"
_UNANSWERED = f"""NOT coalesce((
    SELECT l.rubric_version >= i.min_version
        AND (l.purpose != 'label' OR l.kind = 'skip' OR l.label IS NOT NULL OR l.flagged) {_MY_LATEST}), 0)"""
_MY_OWN = """EXISTS (SELECT 1 FROM visible_labels l WHERE l.item = s.item AND l.person = :person
    AND l.kind = 'label' AND l.purpose = 'label' AND l.rubric_version >= i.min_version)"""
_OTHERS_LEASES = """FROM leases WHERE item = s.item AND task = :task AND person != :person
    AND purpose = 'label' AND expires_at > :now"""
_MY_PURPOSE = "(SELECT purpose FROM leases WHERE item = s.item AND task = 'label' AND person = :person)"

_OPEN = {
    Task.LABEL: f"s.wanted > 0 AND {_UNANSWERED} AND {_UNSEEN} AND {_NOT_OPTED_OUT}",
    Task.ADJUDICATE: f"s.state = 'disputed' AND (:self_adjudication OR NOT {_MY_OWN}) AND {_NOT_OPTED_OUT}",
}
_PLACES = {
    Task.LABEL: f"(s.wanted - (SELECT count(*) {_OTHERS_LEASES}))",
    Task.ADJUDICATE: f"(1 - (SELECT count(*) {_OTHERS_LEASES}))",
}
# An item with a final label, whose answer the person cannot know from anywhere but their own practice.
_TRIAL = f"""s.final IS NOT NULL AND i.content IS NOT NULL AND {_NOT_OPTED_OUT}
    AND NOT (SELECT pinned FROM adjudications WHERE seq = s.final)
    AND coalesce((SELECT l.kind = 'withdrawn' AND l.purpose = :purpose {_MY_LATEST}), 1)
    AND coalesce({_MY_PURPOSE} = :purpose, {_UNSEEN})"""


@dataclass(frozen=True)
class Candidate:
    item: int
    position: int
    # How many more people may hold it.
    places: int


@dataclass(frozen=True)
class Waiting:
    """Why a queue is empty though work is open."""

    held: int = 0
    until: float | None = None
    skipped: int = 0
    own: int = 0


class Queue:
    """One person's view of one project's open work, at one moment."""

    def __init__(
        self, db: Db, project: Project, task: Task, person: int, member: Membership, now: float
    ) -> None:
        self._db = db
        self._task = task
        # Disputes are served wherever they are, and practice and check items may be any that are settled.
        self._from = _FROM_SAMPLE if task is Task.LABEL and samples.is_served(db, project.id) else _FROM
        self._parameters = {
            "project": project.id,
            "person": person,
            "task": task,
            "now": now,
            "opted_out": to_json(member.opted_out),
            "category_field": project.settings.category_field,
            "self_adjudication": project.settings.self_adjudication,
        }

    def _rows(
        self, select: str, where: str, *, anywhere: bool = False, **parameters: object
    ) -> list[tuple[int, ...]]:
        sql = f"SELECT {select} {_FROM if anywhere else self._from} AND {where}"
        return [tuple(row) for row in self._db.execute(sql, self._parameters | parameters)]

    def _candidates(self, where: str, **parameters: object) -> list[Candidate]:
        places = _PLACES[self._task]
        rows = self._rows(
            f"s.item, s.position, {places}",
            f"{_OPEN[self._task]} AND {places} > 0 AND {where}",
            anywhere=False,
            **parameters,
        )
        return [Candidate(*row) for row in rows]

    def free(self, limit: int, after: int = 0) -> list[Candidate]:
        """What nobody else needs, from a position onward and then from the start."""
        if self._task is Task.ADJUDICATE:
            # Disputes that await more labels come last: those labels would reopen them.
            return self._candidates("1 ORDER BY s.wanted, s.position LIMIT :n", n=limit)
        found = self._candidates("s.position > :after ORDER BY s.position LIMIT :n", after=after, n=limit)
        if len(found) < limit and after:
            found += self._candidates(
                "s.position <= :after ORDER BY s.position LIMIT :n", after=after, n=limit - len(found)
            )
        return found

    def is_free(self, item: int) -> bool:
        return bool(self._candidates("s.item = :item", item=item))

    def trials(self, purpose: Purpose, limit: int) -> list[int]:
        """Practice items from one end of the order and checks from the other, so the two seldom meet."""
        order = "ASC" if purpose is Purpose.PRACTICE else "DESC"
        rows = self._rows(
            "s.item",
            f"{_TRIAL} ORDER BY s.position {order} LIMIT :n",
            anywhere=True,
            purpose=purpose,
            n=limit,
        )
        return [row[0] for row in rows]

    def is_trial(self, item: int, purpose: Purpose) -> bool:
        return bool(
            self._rows("1", f"s.item = :item AND {_TRIAL}", anywhere=True, purpose=purpose, item=item)
        )

    def left(self) -> int:
        if (
            self._task is Task.ADJUDICATE
            or self._from == _FROM_SAMPLE
            or self._parameters["opted_out"] != "[]"
        ):
            return self._rows("count(*)", _OPEN[self._task])[0][0]
        # Asked at every answer, so only the items that the person has met are looked at one by one.
        sql = f"""SELECT (SELECT count(*) FROM visible_states WHERE project = :project AND wanted > 0)
            - count(*) FROM (SELECT item FROM labels WHERE person = :person
                             UNION SELECT item FROM sightings WHERE person = :person) met
            CROSS JOIN visible_states s ON s.item = met.item CROSS JOIN items i ON i.pk = s.item
            WHERE s.project = :project AND s.wanted > 0 AND NOT ({_UNANSWERED} AND {_UNSEEN})"""
        return int(self._db.execute(sql, self._parameters).fetchone()[0])

    def open_items(self) -> set[int]:
        return {row[0] for row in self._rows("s.item", _OPEN[self._task])}

    def waiting(self) -> Waiting:
        taken = f"{_OPEN[self._task]} AND {_PLACES[self._task]} <= 0"
        held, until = self._rows(f"count(*), max((SELECT max(expires_at) {_OTHERS_LEASES}))", taken)[0]
        if self._task is Task.ADJUDICATE:
            own = self._rows("count(*)", f"s.state = 'disputed' AND NOT :self_adjudication AND {_MY_OWN}")
            return Waiting(held, until, own=own[0][0])
        skipped = self._rows(
            "count(*)", f"s.wanted > 0 AND (SELECT l.kind {_MY_LATEST}) = 'skip' AND {_NOT_OPTED_OUT}"
        )
        return Waiting(held, until, skipped=skipped[0][0])


def wanted(db: Db, project: int) -> dict[int, int]:
    """Of the items that the queue serves."""
    sql = "SELECT item, wanted FROM visible_states WHERE project = ?1 AND wanted > 0"
    if samples.is_served(db, project):
        sql += " AND item IN (SELECT item FROM drawn_items WHERE project = ?1)"
    return dict(db.execute(sql, [project]).fetchall())
