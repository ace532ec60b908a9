"""Breaks a paragraph into lines: at spaces, and between the characters of Chinese and Japanese."""

from collections.abc import Callable, Iterator
from itertools import pairwise

import regex

from annotation.drawing.text import Cluster

Line = list[Cluster]

UNSPACED = regex.compile(r"\p{Line_Break=SA}")
_ENDS_WORD = regex.compile(r"[ \u200b\u3000]")
_IDEOGRAPH = regex.compile(r"[\p{Line_Break=ID}\p{Line_Break=CJ}\p{Line_Break=EB}\u0f0b、。，！？：；）」』]")
_NEVER_FIRST = regex.compile(
    r"[\p{Line_Break=CL}\p{Line_Break=CP}\p{Line_Break=EX}\p{Line_Break=IS}\p{Line_Break=NS}"
    r"\p{Line_Break=CJ}\p{Line_Break=IN}\p{Line_Break=GL}\p{Line_Break=WJ}\p{Pf} \u3000ะาๆະາ]"
)
_NEVER_LAST = regex.compile(
    r"[\p{Line_Break=OP}\p{Line_Break=GL}\p{Line_Break=WJ}\p{Pi}\p{Logical_Order_Exception}]"
)


def wrap(clusters: Line, fits: Callable[[Line], bool]) -> list[Line]:
    lines: list[Line] = [[]]
    for word in _split(clusters, _between_words):
        if fits(_trimmed(lines[-1] + word)):
            lines[-1] += word
            continue
        for piece in _pieces(word, fits):
            if lines[-1] and not fits(_trimmed(lines[-1] + piece)):
                lines.append([])
            lines[-1] += piece
    return [_trimmed(line) for line in lines]


def _pieces(word: Line, fits: Callable[[Line], bool]) -> Iterator[Line]:
    """A word is only broken if it is longer than a line."""
    if fits(_trimmed(word)):
        yield word
        return
    for piece in _split(word, _may_part):
        yield from [piece] if fits(_trimmed(piece)) else ([cluster] for cluster in piece)


def _split(clusters: Line, breaks: Callable[[str, str], bool]) -> list[Line]:
    pairs = enumerate(pairwise(cluster.text for cluster in clusters), start=1)
    cuts = [0, *(at for at, (before, after) in pairs if breaks(before, after)), len(clusters)]
    return [clusters[start:end] for start, end in pairwise(cuts)]


def _may_part(before: str, after: str) -> bool:
    return not (_NEVER_LAST.match(before) or _NEVER_FIRST.match(after))


def _between_words(before: str, after: str) -> bool:
    is_gap = _ENDS_WORD.match(before) or _IDEOGRAPH.match(before) or _IDEOGRAPH.match(after)
    return bool(is_gap) and _may_part(before, after)


def _trimmed(line: Line) -> Line:
    end = len(line)
    while end and _ENDS_WORD.fullmatch(line[end - 1].text):
        end -= 1
    return line[:end]
