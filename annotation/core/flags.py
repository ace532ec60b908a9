"""Verdicts read as answers to "is it positive?"."""

from collections.abc import Collection, Mapping

from annotation.core.rubric import Rubric


def verdict_flags(
    said: Mapping[int, str | None], rubric: Rubric, positive: Collection[str]
) -> dict[int, bool]:
    """By item, without the invalid. So is a yes or no about a group that cuts across the positive one."""
    meaning = {}
    for verdict in set(said.values()):
        labels = rubric.verdict_labels(verdict) if verdict is not None else frozenset()
        if labels and (labels <= set(positive) or labels.isdisjoint(positive)):
            meaning[verdict] = labels <= set(positive)
    return {item: meaning[verdict] for item, verdict in said.items() if verdict in meaning}
