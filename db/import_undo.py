"""Taking back a finished import: it becomes the unfinished one again, which hides it at once."""

from db.connection import Db, scalar

_SAID = ("labels", "adjudications", "verdicts")
_NEW_ITEMS = "SELECT pk FROM items WHERE import_id = :import"
_TOUCHED = " UNION ".join(
    [
        _NEW_ITEMS,
        "SELECT item FROM replaced_details WHERE import_id = :import",
        *(f"SELECT item FROM {table} WHERE import_id = :import" for table in _SAID),
    ]
)


def contents(db: Db, import_id: int) -> dict[str, int]:
    """How many rows it brought, by table."""
    return {
        table: scalar(db, f"SELECT count(*) FROM {table} WHERE import_id = ?", import_id)
        for table in ("items", *_SAID)
    }


def built_on_it(db: Db, import_id: int) -> list[str]:
    """The kinds of later work that would lose their ground."""
    project, started = db.execute(
        "SELECT project, started_at FROM imports WHERE id = ?", [import_id]
    ).fetchone()
    later = {
        table: f"""{table} WHERE item IN ({_TOUCHED}) AND import_id IS NOT :import
                   AND (created_at >= :started OR item IN ({_NEW_ITEMS}))"""
        for table in _SAID
    } | {
        "a release": "releases WHERE project = :project AND created_at >= :started",
        "a sample": "draws WHERE project = :project AND created_at >= :started",
    }
    parameters = {"import": import_id, "project": project, "started": started}
    return [
        kind for kind, rows in later.items() if db.execute(f"SELECT 1 FROM {rows}", parameters).fetchone()
    ]


def reopen(db: Db, import_id: int) -> list[int]:
    """Returns the items that stay, and whose state must be derived again."""
    parameters = {"import": import_id}
    staying = [row[0] for row in db.execute(f"{_TOUCHED} EXCEPT {_NEW_ITEMS}", parameters)]
    for sql in (
        """UPDATE items SET content = r.content, group_id = r.group_id, metadata = r.metadata
           FROM replaced_details r WHERE r.item = items.pk AND r.import_id = :import""",
        "DELETE FROM replaced_details WHERE import_id = :import",
        f"DELETE FROM leases WHERE item IN ({_NEW_ITEMS})",
        f"DELETE FROM sightings WHERE item IN ({_NEW_ITEMS})",
        # The people and judges that it first named stay if anything else refers to them by now.
        """UPDATE people SET import_id = NULL WHERE import_id = :import AND (role IS NOT NULL
           OR id IN (SELECT person FROM memberships UNION SELECT person FROM links)
           OR EXISTS (SELECT 1 FROM labels WHERE person = people.id AND import_id IS NOT :import))""",
        """UPDATE judges SET import_id = NULL WHERE import_id = :import AND id IN (
           SELECT judge FROM judge_versions
           UNION SELECT judge FROM verdicts WHERE import_id IS NOT :import)""",
        "UPDATE imports SET finished_at = NULL WHERE id = :import",
    ):
        db.execute(sql, parameters)
    return staying
