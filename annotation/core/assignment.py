"""How many labels an item needs, and how many items a person may hold."""

import math

from annotation.core.project import Settings

MOST_AHEAD = 10
# People who were invited but have not come yet get a share kept for them, up to this many.
MOST_AWAITED = 8
_GOLDEN_RATIO = (math.sqrt(5) - 1) / 2


def labels_needed(item: int, settings: Settings) -> int:
    """The overlap for the project's share of the items, and one label for the rest.

    Multiples of the golden ratio fill [0, 1) evenly and with no period, so the share is met within a few
    items, follows no pattern of the file, and only gains items when it is raised.
    """
    return settings.overlap if (item * _GOLDEN_RATIO) % 1 < settings.overlap_share else 1


def team_size(working: int, invited: int) -> int:
    return max(1, working, min(invited, MOST_AWAITED))


def items_ahead(open_places: int, team: int) -> int:
    """A person's fair share of the labels still wanted, so that nobody hoards the last items."""
    return max(1, min(MOST_AHEAD, math.ceil(open_places / team)))
