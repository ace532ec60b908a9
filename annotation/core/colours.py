"""Each label's colour, on a page and in a downloaded chart alike."""

# Okabe and Ito's palette, then Paul Tol's muted one. A label's colour follows from its place in its question.
_LABELS = (
    *("#009e73", "#e69f00", "#56b4e9", "#d55e00", "#999999", "#cc79a7", "#0072b2", "#c9bb1a"),
    *("#44aa99", "#882255", "#999933", "#aa4499", "#117733", "#6655cc", "#cc6677", "#88ccee"),
)


def label_colour(place: int) -> str:
    return _LABELS[place % len(_LABELS)]
