"""Verdicts read as answers to "is it positive?"."""

from collections import Counter
from collections.abc import Collection, Mapping

from annotation.core.rubric import Rubric

Said = Mapping[int, str | None]


def is_yes_or_no(said: Said, rubric: Rubric) -> bool:
    """By most of its verdicts, so that one stray "refused" does not coarsen a judge that gives labels."""
    counts = Counter(said.values())
    coarse = sum(n for verdict, n in counts.items() if verdict and verdict not in rubric.main.label_ids)
    fine = sum(counts[label] for label in rubric.main.label_ids if label != rubric.positive)
    return coarse > 0 and (coarse >= fine or len(rubric.main.labels) == 2)


def valid_verdicts(said: Said, rubric: Rubric) -> dict[int, str | None]:
    """A yes or no from a judge that gives labels is invalid."""
    if is_yes_or_no(said, rubric):
        return dict(said)
    return {item: verdict if verdict in rubric.main.label_ids else None for item, verdict in said.items()}


def verdict_flags(said: Said, rubric: Rubric, positive: Collection[str]) -> dict[int, bool]:
    """By item, without the invalid.

    There are none where a yes or a no cuts across the positive group: the other answer alone would make
    the judge seem never, or always, to flag.
    """
    valid, meaning = valid_verdicts(said, rubric), {}
    for verdict in filter(None, set(valid.values())):
        labels = rubric.verdict_labels(verdict)
        if not (labels <= set(positive) or labels.isdisjoint(positive)):
            return {}
        meaning[verdict] = labels <= set(positive)
    return {item: meaning[verdict] for item, verdict in valid.items() if verdict}
