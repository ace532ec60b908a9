"""Exporting gold, labels, items or verdicts, all from one snapshot or from a release."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from annotation.core.errors import BadInput
from annotation.core.gold import State
from annotation.core.release import Edition, Release, Stamp
from annotation.core.split import Split
from annotation.formats.exports.data_card import data_card
from annotation.formats.exports.export_job import ExportJob
from annotation.formats.exports.export_lines import Line, export_lines, lines_within, renamed
from annotation.formats.exports.writing import EXPORT_SUFFIXES, GOLD_SUFFIXES, What, write_job
from annotation.workflows.access import Actor, Scope, reading
from annotation.workflows.exports.exported_items import batches
from annotation.workflows.exports.release_hashes import names_behind, with_todays_names
from annotation.workflows.gold_source import chosen_release
from annotation.workflows.keeping import audit
from db import files, items, releases, states

__all__ = ["EXPORT_SUFFIXES", "GOLD_SUFFIXES", "What"]


@dataclass(frozen=True)
class Written:
    """For a release, the counts are of what it left out, and `sha256` is that of the exported gold."""

    path: str
    what: str
    lines: int
    disputed: int
    pending: int
    release: str | None = None
    split: Split | None = None
    sha256: str | None = None


def export(
    actor: Actor,
    project: str,
    what: What,
    path: Path,
    release: str | None = None,
    split: Split | None = None,
    *,
    names: bool = False,
    as_folder: bool = False,
) -> Written:
    """A release carries pseudonyms unless `names`; any other export carries names."""
    with reading(actor, project) as scope:
        if files.is_part_of(actor.workspace, path):
            raise BadInput(f"{path} is the workspace itself. Choose another file.")
        if frozen := chosen_release(scope, release, split):
            written = _export_release(scope, frozen, Edition(split, names), what, path, as_folder)
        else:
            written = _export_current(scope, what, path, as_folder)
    copied = {key: getattr(written, key) for key in ("what", "lines", "release", "split")}
    audit.record_copy(
        actor, "export.data", scope.project.id, **copied, names=names or not frozen, file=path.name
    )
    return written


def _export_current(scope: Scope, what: What, path: Path, as_folder: bool) -> Written:
    chosen = [State.AGREED, State.ADJUDICATED] if what == "gold" else list(State)
    job = _current(scope, what, states.in_states(scope.db, scope.project.id, chosen))
    lines = write_job(path, job, as_folder=as_folder)
    status = states.status(scope.db, scope.project.id)
    return Written(str(path), what, lines, status.disputed, status.pending)


def _current(scope: Scope, what: What, pks: list[int]) -> ExportJob:
    def lines() -> Iterator[Line]:
        for batch in batches(scope, pks):
            for exported in batch.exported(what):
                yield from export_lines(what, scope.project.rubric, exported)

    return ExportJob(what, scope.project.rubric, lines(), partial(items.image, scope.db))


def _export_release(
    scope: Scope, release: Release, edition: Edition, what: What, path: Path, as_folder: bool
) -> Written:
    db, project = scope.db, scope.project.name
    release = with_todays_names(db, release) if edition.names else release
    facts = releases.facts(db, release.id)
    names = names_behind(facts.pseudonyms)

    def lines() -> Iterator[Line]:
        for entry in releases.entries(db, release.id, edition.split):
            gold = json.loads(entry.line)
            yield from lines_within(what, renamed(gold, names) if edition.names else gold)

    if what == "verdicts":
        # Judges come and go after a release, so these are today's verdicts on its items.
        job = _current(scope, what, list(releases.gold_labels(db, release.id, edition.split)))
    else:
        job = ExportJob(what, facts.rubric, lines(), partial(items.image, db))
    sha256 = release.hashes[edition.key] if what == "gold" else None
    if sha256:
        stamp = Stamp(project, release.name, edition.split, edition.names, sha256)
        job = replace(job, stamp=stamp, card=data_card(project, release, facts, names=edition.names))
    count = write_job(path, job, as_folder=as_folder)
    return Written(
        str(path), what, count, facts.open_disputes, facts.pending, release.name, edition.split, sha256
    )
