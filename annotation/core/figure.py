"""A number as goldlabel reports it: with its 95% interval and n, or with the reason why there is none."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float
    n: int


@dataclass(frozen=True)
class Undefined:
    reason: str
    value: None = None


Figure = Estimate | Undefined
