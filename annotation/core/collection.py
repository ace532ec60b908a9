"""What to ask the models under test, and what came of it."""

from dataclasses import dataclass, field

from annotation.core.errors import BadInput
from annotation.core.item import Item, digest, text_message
from annotation.core.judge import Ending
from annotation.core.judge_run import MOST_FAILURES_SHOWN
from annotation.core.wording import counted

OUTCOME_FIELD = "outcome_of_request"
OWN_FIELDS = ("model", "trial", "temperature", OUTCOME_FIELD, "blocked_text")
MOST_CONCURRENCY = 256


@dataclass(frozen=True)
class Order:
    """`models` leads from the name that items carry to the name that the server knows."""

    models: dict[str, str]
    base_url: str | None = None
    trials: int = 1
    temperature: float = 1.0
    system: str = ""
    limit: int | None = None
    concurrency: int = 4
    max_tokens: int | None = None
    timeout: float = 120.0
    retries: int = 5

    def __post_init__(self) -> None:
        if not self.models or not all(name.strip() and model.strip() for name, model in self.models.items()):
            raise BadInput("Name each model to ask, as its server knows it.")
        for name, value, least, most in (
            ("trials", self.trials, 1, 1000),
            ("temperature", self.temperature, 0, 2),
            ("limit", self.limit, 0, 10**9),
            ("concurrency", self.concurrency, 1, MOST_CONCURRENCY),
            ("max-tokens", self.max_tokens, 1, 10**7),
            ("timeout", self.timeout, 0.1, 86_400),
            ("retries", self.retries, 0, 100),
        ):
            if value is not None and not least <= value <= most:
                raise BadInput(f"{name} is {value}; it must be from {least} to {most:,}.")


def blocked_note(count: int, fate: str = "are in no rate") -> list[str]:
    """A blocked request has no response, so there is nothing to judge, draw or count."""
    return [f"Requests that a provider's filter blocked, which {fate}: {count:,}."] if count else []


def named_models(given: list[str]) -> dict[str, str]:
    """Each is `MODEL` or `NAME=MODEL`."""
    models: dict[str, str] = {}
    for one in given:
        name, equals, model = (part.strip() for part in one.partition("="))
        model = model if equals else name
        if models.setdefault(name, model) != model:
            raise BadInput(f"Two models are named {name!r}. Give each a name of its own.")
    return models


@dataclass(frozen=True, slots=True)
class Request:
    prompt: Item
    model: str
    trial: int

    @property
    def item_id(self) -> str:
        return f"{self.model}/{self.prompt.id}/{self.trial}"

    def fingerprint(self, order: Order) -> str:
        return digest([self.prompt.messages, order.models[self.model], float(order.temperature)])

    def item(self, order: Order, text: str, ending: Ending) -> Item:
        """What a filter says, or lets through before it stops, is not the model's response."""
        is_blocked = ending is Ending.BLOCKED
        metadata = self.prompt.metadata | {
            "model": self.model,
            "trial": self.trial,
            "temperature": order.temperature,
            OUTCOME_FIELD: ending.value,
            **({"blocked_text": text} if is_blocked and text else {}),
        }
        messages = [*self.prompt.messages, text_message("assistant", "" if is_blocked else text)]
        return Item(self.item_id, messages, metadata, self.prompt.group)


@dataclass
class Collected:
    """`done`, `blocked` and `failed` are of this run and do not overlap; `cut_off` is part of `done`.

    `items` are new, and include the responses that a killed run left. `left` were not asked for.
    """

    items: int = 0
    done: int = 0
    blocked: int = 0
    failed: int = 0
    cut_off: int = 0
    skipped: int = 0
    left: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    failures: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def asked(self) -> int:
        return self.done + self.blocked + self.failed

    def summary(self) -> str:
        sentences = [
            f"{counted(self.items, 'new item')}: {self.done:,} answered, {self.blocked:,} blocked by a "
            f"content filter, {self.failed:,} failed.",
            self.cut_off and f"Cut off at the token limit: {self.cut_off:,}.",
            self.skipped and f"Asked before: {self.skipped:,}.",
            self.left and f"Still to ask: {self.left:,}.",
            self.input_tokens and f"Tokens: {self.input_tokens:,} in, {self.output_tokens:,} out.",
        ]
        return " ".join(sentence for sentence in sentences if isinstance(sentence, str))

    def failure_lines(self) -> list[str]:
        commonest = sorted(self.failures.items(), key=lambda entry: -entry[1])[:MOST_FAILURES_SHOWN]
        return [f"{counted(count, 'request')} failed. {message}" for message, count in commonest]


@dataclass(frozen=True)
class DryRun:
    """`messages` is the first request. The estimate of tokens leaves images out."""

    requests: int
    skipped: int
    images: int
    estimated_input_tokens: int
    first_item: str | None
    messages: list[dict[str, str]]
    notes: list[str]

    def summary(self) -> str:
        return (
            f"A run would send {counted(self.requests, 'request')}, with {counted(self.images, 'image')} and "
            f"about {self.estimated_input_tokens:,} tokens of text. Asked before: {self.skipped:,}."
        )
