"""The hash of every edition of a release, from one pass over its lines."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from annotation.core.item import Image
from annotation.core.release import EDITIONS, Release
from annotation.formats.exports.export_lines import Line, renamed, with_images
from annotation.formats.exports.export_text import json_line
from db import items, releases
from db.connection import Db


class Hashes:
    def __init__(self, pseudonyms: dict[str, str], image: Callable[[str], Image]) -> None:
        self._names, self._image = names_behind(pseudonyms), image
        self._running = {edition: hashlib.sha256() for edition in EDITIONS}

    def add(self, stored: Line) -> None:
        """The lines must come in the order of their ids."""
        line = dict(with_images(stored, self._image))
        # Of the sorted keys `votes` is the last, so the editions share all that comes before it.
        votes = {"votes": line.pop("votes")}
        start = json_line(line).removesuffix(b"}\n") + b", "
        data = {
            False: start + json_line(votes).removeprefix(b"{"),
            True: start + json_line(renamed(votes, self._names)).removeprefix(b"{"),
        }
        for edition, running in self._running.items():
            if edition.split in (None, line["split"]):
                running.update(data[edition.names])

    def by_edition(self) -> dict[str, str]:
        return {edition.key: running.hexdigest() for edition, running in self._running.items()}


def with_todays_names(db: Db, release: Release) -> Release:
    """With the hashes that its editions with names have now that a name was removed, if one was."""
    if not releases.has_lost_a_name(db, release):
        return release
    hashes = Hashes(releases.facts(db, release.id).pseudonyms, partial(items.image, db))
    for entry in releases.entries(db, release.id):
        hashes.add(json.loads(entry.line))
    found = hashes.by_edition()
    return replace(
        release, hashes=release.hashes | {one.key: found[one.key] for one in EDITIONS if one.names}
    )


def names_behind(pseudonyms: dict[str, str]) -> dict[str, str]:
    return {pseudonym: name for name, pseudonym in pseudonyms.items()}
