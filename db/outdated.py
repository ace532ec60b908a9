"""The items that hold something said under an older version of the rubric."""

from collections.abc import Collection

from annotation.core.project import Project
from db.connection import Db, to_json

_CHOSEN = "(:chosen = '[]' OR {} IN (SELECT value FROM json_each(:chosen)))"
# Nobody could label a bare item again, and one settled under this version needs no second look.
_SQL = f"""
    SELECT i.pk FROM visible_items i LEFT JOIN adjudications final
        ON final.seq = (SELECT max(seq) FROM visible_adjudications WHERE item = i.pk)
        AND final.answers != '{{}}' AND final.rubric_version >= i.min_version
    WHERE +i.project = :project AND i.content IS NOT NULL AND i.min_version < :version
    AND final.rubric_version IS NOT :version
    AND (final.seq IS NOT NULL AND {_CHOSEN.format("final.label")} OR EXISTS (
        SELECT 1 FROM visible_labels l
        WHERE l.item = i.pk AND l.rubric_version >= i.min_version AND l.rubric_version < :version
        AND l.kind = 'label' AND (l.purpose = 'label' OR l.flagged)
        AND {_CHOSEN.format("iif(l.purpose = 'label', l.label, NULL)")}
        AND l.person NOT IN (SELECT person FROM memberships WHERE project = :project AND set_aside)
        AND NOT EXISTS (SELECT 1 FROM visible_labels
                        WHERE item = l.item AND person = l.person AND seq > l.seq)))
    ORDER BY i.pk"""


def outdated_items(db: Db, project: Project, with_labels: Collection[str]) -> list[int]:
    """By their standing labels and final label; with `with_labels`, only where one of those is among them."""
    parameters = {"project": project.id, "version": project.rubric_version, "chosen": to_json([*with_labels])}
    return [row[0] for row in db.execute(_SQL, parameters)]
