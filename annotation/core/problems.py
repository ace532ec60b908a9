"""Gathers what is wrong with a table's rows, so that the user can mend them in one go."""

from collections.abc import Iterator
from contextlib import contextmanager

from annotation.core.errors import MOST_LISTED, BadInput


class Problems:
    def __init__(self, consequence: str) -> None:
        self._lines = [consequence]

    @property
    def found(self) -> bool:
        return len(self._lines) > 1

    def add(self, place: str, message: str) -> None:
        """Raises once there are more than will be listed."""
        if len(self._lines) > MOST_LISTED:
            self._lines.append(f"There are more; these are the first {MOST_LISTED}.")
            self.raise_if_any()
        self._lines.append(f"{place}: {message}")

    @contextmanager
    def at(self, place: str) -> Iterator[None]:
        try:
            yield
        except BadInput as error:
            self.add(place, str(error))

    def raise_if_any(self) -> None:
        if self.found:
            raise BadInput("\n".join(self._lines)) from None
