"""Agreement on evidence spans: F1 over the characters that two people marked."""

from collections.abc import Hashable, Sequence
from itertools import combinations

import numpy as np

from annotation.core.figure import Figure, Undefined
from annotation.stats.counts import NO_OVERLAP
from annotation.stats.share import mean_share

Span = tuple[Hashable, int, int]  # which text, start, end (exclusive)


def span_agreement(items: Sequence[Sequence[Sequence[Span]]]) -> Figure:
    """The mean over items of the mean F1 of their pairs of people: 0-10 against 5-15 scores 0.5.

    Two empty answers are left out: they say nothing of where the evidence is, and scoring them 1 would
    let items with nothing to mark hide disagreement on the rest. One empty answer scores 0.
    """
    if all(len(answers) < 2 for answers in items):
        return Undefined(NO_OVERLAP)
    means = [sum(scores) / len(scores) for scores in map(_pair_scores, items) if scores]
    if not means:
        return Undefined("nobody marked a span on an item with two labels")
    return mean_share(np.array(means))


def _pair_scores(answers: Sequence[Sequence[Span]]) -> list[float]:
    sized = [(spans, _characters(spans)) for spans in answers]
    scores = []
    for (a, size_a), (b, size_b) in combinations(sized, 2):
        if size_a or size_b:
            shared = size_a + size_b - _characters([*a, *b])
            scores.append(2 * shared / (size_a + size_b))
    return scores


def _characters(spans: Sequence[Span]) -> int:
    """How many characters the spans cover, each counted once."""
    covered = 0
    reached: dict[Hashable, int] = {}
    for text, start, end in sorted(spans, key=lambda span: span[1]):
        start = max(start, reached.get(text, 0))
        if end > start:
            covered += end - start
            reached[text] = end
    return covered
