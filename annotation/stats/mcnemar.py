"""The exact McNemar test: do two judges err equally often on the same items?"""

from scipy.special import bdtr


def mcnemar(only_first: int, only_second: int) -> float:
    """The two-sided p-value, from the items on which one alone is right: 1 against 9 gives 0.0215.

    If the two are equally good, each such item falls to either like a coin. The others say nothing.
    """
    flips = only_first + only_second
    return min(1.0, 2 * float(bdtr(min(only_first, only_second), flips, 0.5))) if flips else 1.0
