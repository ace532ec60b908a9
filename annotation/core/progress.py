"""How long work tells its caller how far it is."""

from collections.abc import Callable

# Called with what is being done, in words, and the share of it that is done.
Progress = Callable[[str, float], None]


def no_progress(stage: str, fraction: float) -> None:
    pass
