"""What a run of a judge came to."""

from dataclasses import dataclass, field

from annotation.core.wording import counted

MOST_FAILURES_SHOWN = 5


@dataclass
class Tally:
    """`done`, `invalid` and `failed` are of this run and do not overlap. `left` were not asked about.

    `invalid_because` and `failures` count by cause.
    """

    judge: str
    done: int = 0
    invalid: int = 0
    failed: int = 0
    skipped: int = 0
    left: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    quotes: int = 0
    quotes_not_found: int = 0
    invalid_because: dict[str, int] = field(default_factory=dict)
    failures: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def asked(self) -> int:
        return self.done + self.invalid + self.failed

    def count(self, invalid_because: str | None) -> None:
        if invalid_because is None:
            self.done += 1
        else:
            self.invalid += 1
            self.invalid_because[invalid_because] = self.invalid_because.get(invalid_because, 0) + 1

    def count_failure(self, message: str) -> None:
        self.failed += 1
        self.failures[message] = self.failures.get(message, 0) + 1

    def summary(self) -> str:
        causes = ", ".join(f"{n:,} {cause.replace('_', ' ')}" for cause, n in self.invalid_because.items())
        sentences = [
            f"{self.judge}: {counted(self.done, 'verdict')}, {self.invalid:,} invalid"
            f"{f' ({causes})' if causes else ''}, {self.failed:,} failed.",
            self.skipped and f"Judged before: {self.skipped:,}.",
            self.left and f"Still to judge: {self.left:,}.",
            self.input_tokens and f"Tokens: {self.input_tokens:,} in, {self.output_tokens:,} out.",
            self.quotes
            and f"Quotes found in their item: {self.quotes - self.quotes_not_found:,} of {self.quotes:,}.",
        ]
        return " ".join(sentence for sentence in sentences if isinstance(sentence, str))

    def failure_lines(self) -> list[str]:
        commonest = sorted(self.failures.items(), key=lambda entry: -entry[1])[:MOST_FAILURES_SHOWN]
        return [f"{counted(count, 'request')} failed. {message}" for message, count in commonest]
