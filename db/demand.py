"""How many labels the items in a project's queue still want, whoever might give them."""

from db import samples
from db.connection import Db, scalar, to_json

_PEOPLE = "person IN (SELECT value FROM json_each(?3))"


def _served(db: Db, project: int) -> str:
    in_sample = "AND s.item IN (SELECT item FROM drawn_items WHERE project = ?1)"
    return f"s.project = ?1 AND s.wanted > 0 {in_sample if samples.is_served(db, project) else ''}"


def count_above(db: Db, project: int, most: int) -> int:
    sql = f"SELECT count(*) FROM visible_states s WHERE {_served(db, project)} AND s.wanted > ?2"
    return int(scalar(db, sql, project, most))


def up_to(db: Db, project: int, most: int) -> dict[int, int]:
    """Each item that wants `most` labels or fewer, and how many."""
    sql = f"SELECT s.item, s.wanted FROM visible_states s WHERE {_served(db, project)} AND s.wanted <= ?2"
    return dict(db.execute(sql, [project, most]).fetchall())


def met_by(db: Db, project: int, most: int, people: list[int], *, votes_too: bool) -> dict[int, int]:
    """Those of them that one of the people has skipped, flagged, practised on or seen others' labels of."""
    without_a_vote = "" if votes_too else "AND (purpose != 'label' OR label IS NULL)"
    sql = f"""SELECT s.item, s.wanted FROM (SELECT item FROM labels WHERE {_PEOPLE} {without_a_vote}
                                            UNION SELECT item FROM sightings WHERE {_PEOPLE}) met
              CROSS JOIN visible_states s ON s.item = met.item
              WHERE {_served(db, project)} AND s.wanted <= ?2"""
    return dict(db.execute(sql, [project, most, to_json(people)]).fetchall())
