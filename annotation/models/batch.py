"""Many requests, a few at a time. Each reply is handed over as it comes, so a kill loses none."""

from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice
from typing import Any, TypeVar

from annotation.models.client import Client, Failure
from annotation.models.completion import Reply

T = TypeVar("T")
TICK_SECONDS = 0.5
MOST_FAILURES_IN_A_ROW = 12


def ask_each(
    client: Client,
    requests: Iterable[tuple[T, list[Any]]],
    keep: Callable[[T, Reply | Failure], None],
    *,
    concurrency: int,
    tick: Callable[[], None] = lambda: None,
) -> None:
    """Each request is a tag and its messages. `keep` and `tick` are called in this thread.

    It gives up when the endpoint seems to be of no use. If `tick` raises, or on Ctrl-C, the replies
    that are on their way, and so paid for, are still kept.
    """
    waiting = iter(requests)
    sent: dict[Future[Reply | Failure | None], T] = {}
    failures = 0
    with ThreadPoolExecutor(concurrency) as pool:
        try:
            while failures < MOST_FAILURES_IN_A_ROW:
                tick()
                for tag, messages in islice(waiting, concurrency - len(sent)):
                    sent[pool.submit(client.ask, messages)] = tag
                if not sent:
                    break
                for future in wait(sent, TICK_SECONDS, FIRST_COMPLETED).done:
                    tag = sent.pop(future)
                    if outcome := future.result():
                        keep(tag, outcome)
                        failures = _in_a_row(failures, outcome)
        finally:
            client.stop()
            for future, tag in sent.items():
                if outcome := future.result():
                    keep(tag, outcome)


def _in_a_row(failures: int, outcome: Reply | Failure) -> int:
    """What is wrong with one item, such as its length, does not count: it would bar every later run."""
    if failures >= MOST_FAILURES_IN_A_ROW:
        return failures
    if isinstance(outcome, Reply):
        return 0
    return MOST_FAILURES_IN_A_ROW if outcome.is_general else failures + outcome.may_pass
