"""What a run of a judge came to."""

from dataclasses import dataclass, field

from annotation.core.model_run import RunTally
from annotation.core.wording import counted


@dataclass
class Tally(RunTally):
    """`done`, `invalid` and `failed` are of this run and do not overlap."""

    judge: str
    invalid: int = 0
    quotes: int = 0
    quotes_not_found: int = 0
    invalid_because: dict[str, int] = field(default_factory=dict)

    @property
    def asked(self) -> int:
        return self.done + self.invalid + self.failed

    def count(self, invalid_because: str | None) -> None:
        if invalid_because is None:
            self.done += 1
        else:
            self.invalid += 1
            self.invalid_because[invalid_because] = self.invalid_because.get(invalid_because, 0) + 1

    def summary(self) -> str:
        causes = ", ".join(f"{n:,} {cause.replace('_', ' ')}" for cause, n in self.invalid_because.items())
        return self._with_tokens(
            f"{self.judge}: {counted(self.done, 'verdict')}, {self.invalid:,} invalid"
            f"{f' ({causes})' if causes else ''}, {self.failed:,} failed.",
            self.skipped and f"Judged before: {self.skipped:,}.",
            self.left and f"Still to judge: {self.left:,}.",
            self.quotes
            and f"Quotes found in their item: {self.quotes - self.quotes_not_found:,} of {self.quotes:,}.",
        )
