"""How much parsing one item may cost."""

from dataclasses import dataclass

# Counted, not timed, so that everybody sees an item alike. It covers a transcript of 500 ordinary turns.
STEPS_AN_ITEM = 60_000
CHARACTERS_A_STEP = 20


class TooMuchWork(Exception):
    pass


@dataclass
class Budget:
    steps: int = STEPS_AN_ITEM

    def spend(self, steps: int) -> None:
        if steps > self.steps:
            raise TooMuchWork
        self.steps -= steps
