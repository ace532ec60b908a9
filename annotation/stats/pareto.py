"""The Pareto front of judges, each a point (miss rate, false-alarm rate)."""

from collections.abc import Mapping

Point = tuple[float, float]


def beaten_by(points: Mapping[str, Point]) -> dict[str, list[str]]:
    """For each, those that are no worse on either rate and better on one. The front has none."""
    return {
        name: [
            other
            for other, rival in points.items()
            if rival != own and rival[0] <= own[0] and rival[1] <= own[1]
        ]
        for name, own in points.items()
    }
