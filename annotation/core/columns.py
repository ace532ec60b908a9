"""What is known of all of a project's items at once, as arrays: Python is too slow to visit each.

A column is indexed by an item's number, so `column[items]` looks many up. All of a project's columns
have one length, and hold nothing at the numbers of other projects' items.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.typing import NDArray

NONE = -1
# Not a column, but items' numbers.
Items = NDArray[np.int64]
Mask = NDArray[np.bool_]
# Numbers from 0, or NONE. As the answer to a question, 1 is yes and 0 is no.
Codes = NDArray[np.int32]


def as_items(numbers: Collection[int]) -> Items:
    return np.fromiter(numbers, np.int64, len(numbers))


def mask_of(items: Items, length: int) -> Mask:
    mask = np.zeros(length, np.bool_)
    mask[items] = True
    return mask


def no_codes(length: int) -> Codes:
    return np.full(length, NONE, np.int32)


def only(codes: Codes, kept: Mask) -> Codes:
    return np.where(kept, codes, np.int32(NONE))


def split_by(items: Items, keys: NDArray[np.integer]) -> list[Items]:
    """The items with each key, lowest key first. `keys` has an entry for each of them."""
    order = np.argsort(keys, kind="stable")
    return np.split(items[order], np.flatnonzero(np.diff(keys[order])) + 1) if len(items) else []


@dataclass(frozen=True)
class Texts:
    """A column of texts, each given by its place in `names`."""

    names: list[str]
    codes: Codes

    @property
    def present(self) -> Mask:
        return self.codes > NONE

    def at(self, items: Items) -> list[str | None]:
        texts: list[str | None] = np.array([*self.names, None], dtype=object)[self.codes[items]].tolist()
        return texts

    def counts(self) -> dict[str, int]:
        """Of the texts that some item has."""
        totals = np.bincount(self.codes[self.present], minlength=len(self.names)).tolist()
        return {name: total for name, total in zip(self.names, totals, strict=True) if total}

    def among(self, wanted: Collection[str]) -> Mask:
        return self.coded(dict.fromkeys(wanted, 1)) > 0

    def coded(self, meaning: Mapping[str, int]) -> Codes:
        """NONE where a text has no meaning."""
        return np.array([*(meaning.get(name, NONE) for name in self.names), NONE], np.int32)[self.codes]

    def renamed(self, new: Mapping[str, str]) -> "Texts":
        """Texts without a new name are dropped."""
        places = {name: place for place, name in enumerate(dict.fromkeys(new.values()))}
        return Texts(list(places), self.coded({old: places[name] for old, name in new.items()}))

    def only(self, kept: Mask) -> "Texts":
        return Texts(self.names, only(self.codes, kept))


def combinations(items: Items, columns: Iterable[Texts]) -> NDArray[np.int64]:
    """For each item, a number from 0 that it shares with those that have the same texts in all columns."""
    keys = np.zeros(len(items), np.int64)
    for column in columns:
        keys = np.unique(keys * (len(column.names) + 1) + column.codes[items], return_inverse=True)[1]
    return keys


class TextsBuilder:
    """Fills a column in batches. Where an item comes twice, the later text holds. An empty text is none."""

    def __init__(self, length: int) -> None:
        self._places: dict[str | None, int] = defaultdict(count().__next__, {None: NONE, "": NONE})
        self._codes = no_codes(length)

    @property
    def distinct(self) -> int:
        return len(self._places) - 2

    def add(self, items: Items, texts: Iterable[str | None]) -> None:
        self._codes[items] = np.fromiter(map(self._places.__getitem__, texts), np.int32, len(items))

    def build(self) -> Texts:
        return Texts([name for name in self._places if name], self._codes)
