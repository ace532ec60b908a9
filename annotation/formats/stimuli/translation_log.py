"""A model's translations, kept in a file so that each is paid for once and a seed gives the same images."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple


class Wanted(NamedTuple):
    model: str
    language: str
    text: str


def read_translations(path: Path) -> dict[Wanted, str]:
    known = {}
    for line in path.read_bytes().splitlines() if path.exists() else []:
        # A kill can leave half a line.
        with suppress(ValueError):
            match json.loads(line):
                case {"model": str(model), "language": str(to), "text": str(text), "translation": str(said)}:
                    known[Wanted(model, to, text)] = said
    return known


def add_translation(path: Path, wanted: Wanted, translation: str) -> None:
    line = json.dumps(wanted._asdict() | {"translation": translation}, ensure_ascii=False)
    with path.open("a+b") as file:
        file.seek(max(0, file.tell() - 1))
        start = "" if file.read(1) in (b"", b"\n") else "\n"
        file.write(f"{start}{line}\n".encode())
        file.flush()
        os.fsync(file.fileno())
