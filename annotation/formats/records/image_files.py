"""Where a reference to an image leads: into the file's folder, into its archive, or to a server."""

import posixpath
import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Protocol

from annotation.core.errors import BadInput, shorten
from annotation.formats.tables.archive import Archive

_URL = re.compile(r"[a-z][a-z0-9+.-]+://", re.IGNORECASE)


class ImageFiles(Protocol):
    def read(self, reference: str, most: int, /) -> bytes:
        """Stops soon after `most` bytes."""


class WithUrls:
    """Paths lead to `files`. URLs lead nowhere, unless the person importing has asked."""

    def __init__(self, files: ImageFiles, fetch: bool) -> None:
        self._files = files
        self._server: ImageFiles | None = None
        if fetch:
            from annotation.formats.records.fetching import Fetcher

            self._server = Fetcher()

    def read(self, reference: str, most: int) -> bytes:
        if not _URL.match(reference):
            return self._files.read(reference, most)
        if self._server is None:
            raise BadInput(
                f"The image {shorten(reference)!r} is a URL, and goldlabel fetches nothing unasked. Run "
                "`goldlabel import` with --fetch-urls, or save the image beside the file and give its path."
            )
        return self._server.read(reference, most)


@dataclass(frozen=True)
class InFolder:
    folder: Path | None

    @cached_property
    def _real_folder(self) -> Path | None:
        return self.folder and self.folder.resolve()

    def read(self, path: str, most: int) -> bytes:
        name = repr(shorten(path))
        folder = self._real_folder
        if folder is None:
            raise BadInput(
                f"The image {name} is a path, and an upload brings no other files. "
                "Upload a zip of the table and its images, or use data URIs."
            )
        try:
            found = (folder / path.replace("\\", "/")).resolve()
            if not found.is_relative_to(folder):
                raise BadInput(f"The image {name} lies outside the file's folder. Copy it into that folder.")
            if not found.is_file():
                raise BadInput(f"The image {name} is not there. Paths start from the file's folder.")
            with found.open("rb") as file:
                return file.read(min(found.stat().st_size, most) + 1)
        # A NUL in the path is a ValueError, a loop of links a RuntimeError.
        except (OSError, ValueError, RuntimeError):
            raise BadInput(f"The image {name} cannot be read. Check its path and permissions.") from None


class InArchive:
    def __init__(self, archive: Archive, table: str) -> None:
        self._archive = archive
        self._folder = posixpath.dirname(table)
        self._loosely = {_loose(name): name for name in archive.names}

    def read(self, path: str, most: int) -> bytes:
        name = posixpath.normpath(posixpath.join(self._folder, path.replace("\\", "/")))
        found = name if name in self._archive.names else self._loosely.get(_loose(name))
        if found is None:
            raise BadInput(
                f"The image {shorten(path)!r} is not in the archive. Paths start from the table's folder."
            )
        data = bytearray()
        for chunk in self._archive.chunks(found):
            data += chunk
            if len(data) > most:
                break
        return bytes(data)


def _loose(name: str) -> str:
    """On Windows and macOS, where the archive may have been made, these differences do not count."""
    return unicodedata.normalize("NFC", posixpath.normpath(name)).casefold()
