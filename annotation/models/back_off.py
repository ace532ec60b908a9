"""How long to wait before a request is sent again."""

import math
import random
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz

FIRST_SECONDS = 0.5
MOST_SECONDS = 30.0


def own_wait(attempt: int) -> float:
    """Doubling, and uneven so that requests which failed together do not return together."""
    return min(MOST_SECONDS, FIRST_SECONDS * 2.0 ** min(attempt, 20)) * random.uniform(0.75, 1)


def asked_wait(headers: Mapping[str, str], now: float) -> float | None:
    """The seconds that the server asks for. `Retry-After` is a number of them, or a date."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        try:
            seconds = float(headers.get(name, "")) * unit
        except ValueError:
            continue
        if math.isfinite(seconds):
            return max(0.0, seconds)
    date = parsedate_tz(headers.get("retry-after", ""))
    try:
        return max(0.0, mktime_tz(date) - now) if date else None
    except (ValueError, OverflowError):
        return None
