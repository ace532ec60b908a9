"""From bytes to text: unpacks gzip, finds the encoding, and never replaces a character."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from annotation.core.errors import BadInput
from annotation.formats import limits

CHUNK = 1 << 20
SAVE_AS_UTF8 = 'Save the file as UTF-8 (in Excel: "CSV UTF-8").'
# UTF-32 comes first: its little-endian mark begins with UTF-16's.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_OTHER_KINDS = {
    b"PK\x03\x04": "an Excel workbook or a zip archive",
    b"\xd0\xcf\x11\xe0": "an Excel workbook",
    b"PAR1": "a Parquet file",
    b"%PDF": "a PDF",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"SQLite format 3": "a database",
    b"\x28\xb5\x2f\xfd": "a Zstandard archive",
    b"\xfd7zXZ": "an xz archive",
}
_UNDECODED = re.compile("[\udc80-\udcff]")
# What other code pages look like when read as Windows-1252: words made of accented letters and signs
# alone, and capitals or signs inside a word.
_NOT_WESTERN = re.compile(
    r"[¡-ª¬-¶¸-º¼-ÿƒ‚„†‡ˆ‰]{4}|[a-z][ŽŠŒŸÀ-ÖØ-Þ]|[a-z][‚ƒ„†‡ˆ‰‹›¢£¤¥¦§¨©ª¬¯±³¹¼½¾¿][a-z]"
)


class TextFile:
    """A file that can be read as text any number of times."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._raw: io.BufferedReader | None = None
        self._size = 0
        self.notes: list[str] = []
        self._encoding = self._find_encoding()

    @contextmanager
    def open(self) -> Iterator[TextIO]:
        with self._bytes() as stream, io.TextIOWrapper(stream, self._encoding, newline="") as text:
            yield text

    def head(self, length: int) -> str:
        with self.open() as text:
            return text.read(length)

    def fraction_read(self) -> float:
        if self._raw is None or self._raw.closed:
            return 1.0
        return min(1.0, self._raw.tell() / max(self._size, 1))

    @contextmanager
    def _bytes(self) -> Iterator[io.BufferedReader | gzip.GzipFile]:
        try:
            if self._path.exists() and not self._path.is_file():
                raise BadInput("This is a folder or a pipe. Name a file.")
            self._size = self._path.stat().st_size
            _check_size(self._size)
            with self._path.open("rb") as raw:
                self._raw = raw
                yield gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(b"\x1f\x8b") else raw
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise BadInput("The gzip file is damaged or cut off. Copy or pack it again.") from None
        except UnicodeDecodeError:
            raise BadInput(f"The text is damaged, or changed while it was read. {SAVE_AS_UTF8}") from None
        except OSError as error:
            raise BadInput(f"The file cannot be read: {error.strerror}. Check its path.") from None

    def _decoded(self, encoding: str, errors: str) -> Iterator[str]:
        decoder = codecs.getincrementaldecoder(encoding)(errors)
        size = 0
        with self._bytes() as stream:
            while chunk := stream.read(CHUNK):
                size += len(chunk)
                _check_size(size)
                yield decoder.decode(chunk)
            yield decoder.decode(b"", final=True)

    def _find_encoding(self) -> str:
        with self._bytes() as stream:
            start = stream.read(4096)
        if encoding := _wide_encoding(start):
            # Damage and excess size should show now, not halfway through the import.
            for _ in self._decoded(encoding, "strict"):
                pass
            return encoding

        # The whole file is looked at, since its only "é" may stand in the last row.
        good = bad = 0
        first_bad_line = 1
        for text in self._decoded("utf-8", "surrogateescape"):
            found = None if text.isascii() else _UNDECODED.search(text)
            if not bad:
                first_bad_line += text.count("\n", 0, found.start() if found else None)
            undecoded = len(_UNDECODED.findall(text)) if found else 0
            bad += undecoded
            good += _count_non_ascii(text) - undecoded
        if not bad:
            return "utf-8-sig"
        # Windows-1252 forms valid UTF-8 only by rare accident.
        if good * 20 > bad or start.startswith(codecs.BOM_UTF8):
            raise BadInput(
                f"Line {first_bad_line} is not UTF-8, though other text is: the file is cut off, joined "
                f"from several, or in another encoding. {SAVE_AS_UTF8}"
            )
        self._check_western(bad, first_bad_line)
        self.notes.append("The file is not UTF-8 and was read as Windows-1252: check the accented letters.")
        return "cp1252"

    def _check_western(self, non_ascii: int, line: int) -> None:
        odd = 0
        for text in self._decoded("cp1252", "surrogateescape"):
            odd += non_ascii if _UNDECODED.search(text) else len(_NOT_WESTERN.findall(text))
        if odd * 20 > non_ascii:
            raise BadInput(f"Line {line} is not UTF-8, UTF-16 or Windows-1252. {SAVE_AS_UTF8}")


def _wide_encoding(start: bytes) -> str | None:
    """UTF-16 or UTF-32, if the first bytes say so. Refuses what is no text at all."""
    for mark, encoding in _MARKS.items():
        if start.startswith(mark):
            return encoding
    kind = next((kind for magic, kind in _OTHER_KINDS.items() if start.startswith(magic)), None)
    if kind is None:
        # Without a mark, the Latin letters of the header give UTF-16 away.
        if re.match(rb"(?:[^\0]\0){4}", start):
            return "utf-16-le"
        if re.match(rb"(?:\0[^\0]){4}", start):
            return "utf-16-be"
        if not re.match(rb"[^\r\n\t,;{\[]*\0", start):
            return None
    raise BadInput(f"This is {kind or 'not a text file'}. Save the data as CSV, JSON Lines or JSON.")


def _count_non_ascii(text: str) -> int:
    return len(text) - len(text.encode("ascii", "ignore"))


def _check_size(size: int) -> None:
    if size > limits.MAX_FILE_BYTES:
        raise BadInput(f"The file holds more than {limits.MAX_FILE_BYTES // limits.MB:,} MB. Split it.")
