"""Writes an export: whole or not at all, and an item at a time."""

import os
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from annotation.core.errors import BadInput, shorten
from annotation.formats.exports import dataset_layout
from annotation.formats.exports.export_job import ExportJob
from annotation.formats.exports.export_lines import What
from annotation.formats.exports.export_text import write_csv, write_json_lines

__all__ = ["EXPORT_SUFFIXES", "GOLD_SUFFIXES", "What", "write_job"]

EXPORT_SUFFIXES: tuple[str, ...] = (".jsonl", ".csv", ".xlsx", ".parquet")
# A zip holds a dataset folder, which only gold has.
GOLD_SUFFIXES: tuple[str, ...] = (*EXPORT_SUFFIXES, ".zip")


def write_job(path: Path, job: ExportJob, *, as_folder: bool = False) -> int:
    """Returns the number of lines. A name without an ending means a dataset folder, as does `as_folder`."""
    suffix = "" if as_folder else path.suffix.lower()
    write = _writer(path, suffix)
    try:
        target = path.resolve()
        if not suffix:
            _check_replaceable(target, path)
        with TemporaryDirectory(dir=target.parent, prefix=".goldlabel-") as scratch:
            aside = Path(scratch, "new")
            count = write(aside, job)
            _flush(aside)
            _put_in_place(aside, target)
    except OSError as error:
        raise BadInput(
            f"{path} cannot be written: {error.strerror or error}. "
            "Check that its folder exists and has room, or choose another place."
        ) from None
    return count


def _writer(path: Path, suffix: str) -> Callable[[Path, ExportJob], int]:
    if suffix == ".xlsx":
        from annotation.formats.exports.export_excel import write_excel

        return write_excel
    if suffix == ".parquet":
        from annotation.formats.exports.export_parquet import write_parquet

        return write_parquet
    if suffix in ("", ".zip"):
        from annotation.formats.exports.export_dataset import write_folder, write_zip

        return write_zip if suffix else write_folder
    if suffix in (".jsonl", ".csv"):
        return write_csv if suffix == ".csv" else write_json_lines
    raise BadInput(
        f"{path}: the name must end in {', '.join(GOLD_SUFFIXES)} or, for a dataset folder, a slash. "
        "That sets the format."
    )


def _check_replaceable(folder: Path, named: Path) -> None:
    """A folder is replaced whole, so it must hold nothing but an earlier export."""
    if not folder.exists():
        return
    if not folder.is_dir():
        raise BadInput(f"{named} is a file, but a name without an ending means a folder. Choose another.")
    if Path.cwd().is_relative_to(folder):
        raise BadInput(f"{named} would replace the folder that you are in. Name a new one, such as gold/.")
    own = {*dataset_layout.FILES, "data", "inspect"} if dataset_layout.is_dataset_folder(folder) else set()
    names = (one.relative_to(folder).as_posix() for one in folder.rglob("*"))
    if other := next((name for name in names if name not in own), None):
        raise BadInput(f"{named} holds {shorten(other)!r}, which is no part of an export. Name a new folder.")


def _flush(written: Path) -> None:
    for path in written.rglob("*.*") if written.is_dir() else [written]:
        with path.open("rb+") as file:
            os.fsync(file.fileno())


def _put_in_place(aside: Path, target: Path) -> None:
    if not (aside.is_dir() and target.exists()):
        aside.replace(target)
        return
    # A folder cannot be renamed over another.
    earlier = target.rename(aside.with_name("earlier"))
    try:
        aside.rename(target)
    except BaseException:
        earlier.rename(target)
        raise
