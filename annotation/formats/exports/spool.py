"""Values put aside on the disk: reading them back is far cheaper than making them again."""

import pickle
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryFile
from typing import Generic, Self, TypeVar

T = TypeVar("T")


class Spool(Generic[T]):
    """Its file is owner-only and ends with the process. It is in `folder`, since /tmp may be memory."""

    def __init__(self, folder: Path) -> None:
        self._file = TemporaryFile(dir=folder)  # noqa: SIM115
        self._count = 0

    def add(self, value: T) -> None:
        self._file.write(pickle.dumps(value, pickle.HIGHEST_PROTOCOL))
        self._count += 1

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[T]:
        """Add nothing more after this."""
        self._file.seek(0)
        return (pickle.load(self._file) for _ in range(self._count))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()
