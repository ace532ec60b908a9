"""The numeric scores that come with some judges' verdicts."""

from db.connection import Db, scalar


def has_any(db: Db, judge: int, question: str) -> bool:
    sql = "SELECT 1 FROM visible_verdicts WHERE judge = ? AND question = ? AND score IS NOT NULL"
    return bool(scalar(db, sql, judge, question))
