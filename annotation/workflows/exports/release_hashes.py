"""The hash of every edition of a release, from one pass over its lines."""

import hashlib
from collections.abc import Callable

from annotation.core.item import Image
from annotation.core.release import EDITIONS
from annotation.formats.exports.export_lines import Line, renamed, with_images
from annotation.formats.exports.export_text import json_line


class Hashes:
    def __init__(self, pseudonyms: dict[str, str], image: Callable[[str], Image]) -> None:
        self._names, self._image = names_behind(pseudonyms), image
        self._running = {edition: hashlib.sha256() for edition in EDITIONS}

    def add(self, stored: Line) -> None:
        """The lines must come in the order of their ids."""
        line = with_images(stored, self._image)
        data = {False: json_line(line), True: json_line(renamed(line, self._names))}
        for edition, running in self._running.items():
            if edition.split in (None, line["split"]):
                running.update(data[edition.names])

    def by_edition(self) -> dict[str, str]:
        return {edition.key: running.hexdigest() for edition, running in self._running.items()}


def names_behind(pseudonyms: dict[str, str]) -> dict[str, str]:
    return {pseudonym: name for name, pseudonym in pseudonyms.items()}
