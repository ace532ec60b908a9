"""The versions of the judges that goldlabel runs, and what came with each of their verdicts.

Each version is a row of `judges`. The latest bears the judge's name, and is renamed `NAME@n` by the next.
"""

import json
from dataclasses import asdict, dataclass

from annotation.core.judge import Definition, Ending, Quote, Version, version_name
from db.connection import Db, scalar, to_json


@dataclass(frozen=True)
class Usage:
    """Tokens include those of replies that were asked for again."""

    verdicts: int
    invalid: int
    input_tokens: int
    output_tokens: int


def of_project(db: Db, project: int) -> list[Version]:
    """Oldest first."""
    sql = """SELECT v.judge, v.name, v.number, v.definition, v.created_at FROM judge_versions v
             JOIN judges j ON j.id = v.judge WHERE j.project = ? ORDER BY v.judge"""
    return [
        Version(judge, name, number, Definition.from_json(json.loads(definition)), created_at)
        for judge, name, number, definition, created_at in db.execute(sql, [project])
    ]


def names_in_use(db: Db, project: int) -> set[str]:
    """Also those of an import that is under way."""
    return {row[0] for row in db.execute("SELECT name FROM judges WHERE project = ?", [project])}


def add(db: Db, project: int, name: str, number: int, definition: Definition, now: float) -> int:
    if number > 1:
        sql = "UPDATE judges SET name = ? WHERE project = ? AND name = ?"
        db.execute(sql, [version_name(name, number - 1), project, name])
    judge = int(scalar(db, "INSERT INTO judges (project, name) VALUES (?, ?) RETURNING id", project, name))
    db.execute(
        "INSERT INTO judge_versions (judge, name, number, definition, created_at) VALUES (?, ?, ?, ?, ?)",
        [judge, name, number, to_json(asdict(definition)), now],
    )
    return judge


def add_reply(db: Db, ending: Ending, input_tokens: int, output_tokens: int, quotes: list[Quote]) -> None:
    """It belongs to the verdict that this transaction has just added."""
    db.execute(
        "INSERT INTO judge_replies VALUES ((SELECT max(seq) FROM verdicts), ?, ?, ?, ?)",
        [ending, input_tokens, output_tokens, to_json([asdict(quote) for quote in quotes])],
    )


def quotes_on(db: Db, item: int) -> dict[str, list[Quote]]:
    """By judge, the quotes behind its current verdict."""
    sql = """SELECT j.name, r.quotes FROM verdicts v JOIN judges j ON j.id = v.judge
             JOIN judge_replies r ON r.verdict = v.seq WHERE v.item = ? ORDER BY v.seq"""
    latest = dict(db.execute(sql, [item]).fetchall())
    return {name: [Quote(**one) for one in json.loads(quotes)] for name, quotes in latest.items()}


def usage(db: Db, judge: int) -> Usage:
    counts = db.execute(
        """SELECT count(*), count(*) - count(label)
           FROM (SELECT max(seq), label FROM verdicts WHERE judge = ? GROUP BY item)""",
        [judge],
    ).fetchone()
    tokens = db.execute(
        """SELECT coalesce(sum(input_tokens), 0), coalesce(sum(output_tokens), 0)
           FROM verdicts v JOIN judge_replies r ON r.verdict = v.seq WHERE v.judge = ?""",
        [judge],
    ).fetchone()
    return Usage(counts[0], counts[1], tokens[0], tokens[1])
