"""The numeric scores that come with some judges' verdicts."""

from db.connection import Db


def given_by(db: Db, judge: int, question: str) -> dict[int, float]:
    """By item, where the judge's current verdict has a score."""
    sql = "SELECT item, score FROM visible_verdicts WHERE judge = ? AND question = ? ORDER BY seq"
    current = dict(db.execute(sql, [judge, question]).fetchall())
    return {item: score for item, score in current.items() if score is not None}


def judges_with_any(db: Db, question: str) -> set[int]:
    sql = "SELECT DISTINCT judge FROM visible_verdicts WHERE question = ? AND score IS NOT NULL"
    return {row[0] for row in db.execute(sql, [question])}
