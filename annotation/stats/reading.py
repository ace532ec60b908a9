"""What an alpha means, in plain words."""

from collections.abc import Sequence

from annotation.core.figure import Estimate, Figure, Undefined

TENTATIVE = 0.667
RELIABLE = 0.800
DOMINANT_SHARE = 0.85
FEW_ITEMS = 30


def describe_alpha(alpha: Figure, percent: Figure, label_counts: Sequence[int]) -> str:
    """Two to four sentences without markup. The interval is judged, never the value alone."""
    if isinstance(alpha, Undefined):
        if isinstance(percent, Undefined):
            remedy = "It will appear once two people have labelled the same items."
        else:
            remedy = "People agree, but until a second label is used that cannot be told from chance."
        return f"Alpha is undefined: {alpha.reason}. {remedy}"

    sentences = [
        f"Alpha is {alpha.value:.3f}, where 1 is perfect agreement and 0 is no better than chance.",
        f"Its 95% interval, {alpha.low:.3f} to {alpha.high:.3f}, {_standing(alpha)}.",
    ]
    total = sum(label_counts)
    if total and max(label_counts) / total >= DOMINANT_SHARE:
        sentences.append(_skew(max(label_counts) / total, percent))
    if alpha.n < FEW_ITEMS:
        items = "1 item has" if alpha.n == 1 else f"{alpha.n} items have"
        sentences.append(f"Only {items} two or more labels, so expect the figure to move as more come in.")
    return " ".join(sentences)


def _standing(alpha: Estimate) -> str:
    reliable = f"{RELIABLE:.3f}, the customary mark for reliable labels"
    tentative = f"{TENTATIVE:.3f}, the customary minimum for tentative conclusions"
    if alpha.low >= RELIABLE:
        return f"clears {reliable}"
    if alpha.low >= TENTATIVE:
        if alpha.high < RELIABLE:
            return f"clears {tentative}, but falls short of {reliable}"
        return f"clears {tentative}, but leaves open whether agreement reaches {reliable}"
    if alpha.high < 0:
        return "is below 0, worse than chance: people may be reading the rubric in different ways"
    if alpha.high < TENTATIVE:
        return f"is below {tentative}: read the disputes and see whether the rubric needs to be clearer"
    if alpha.high < RELIABLE:
        return f"falls short of {reliable}, and leaves open whether agreement reaches {tentative}"
    return (
        f"is too wide to say whether the labels are reliable (customarily {RELIABLE:.3f} or more) "
        f"or unreliable (below {TENTATIVE:.3f})"
    )


def _skew(share: float, percent: Figure) -> str:
    note = (
        f"One label makes up {_percent(share)} of all labels, so chance alone gives much agreement "
        "and alpha turns on the items where someone chose another"
    )
    if isinstance(percent, Undefined):
        return f"{note}."
    return f"{note}; two people agree {_percent(percent.value)} of the time."


def _percent(share: float) -> str:
    # Rounding up to 100% would deny the very exceptions that the sentence is about.
    return "over 99%" if 0.99 < share < 1 else f"{share:.0%}"
