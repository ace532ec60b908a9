"""The time from a key press to the next item painted, taken inside the page and alike for any tool."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass

import numpy as np
from playwright.sync_api import Browser, Page, sync_playwright

from tests.support import launch_chromium

PATIENCE_MS = 120_000
WARM_UP = 3
# No page may reach another host, nor be kept waiting by one.
_ONLY_LOOPBACK = ("--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
_REPORT = "item painted after "

# A task that is queued in an animation frame runs once that frame is painted; the display's own delay is
# not included. The key's time is kept in sessionStorage, since a tool may load a page for each item.
_STOPWATCH = """({ selector, keys, report }) => {
    // Potato silences the console.
    const tell = console.debug;
    const now = (time = performance.now()) => performance.timeOrigin + time;
    const stage = () => document.querySelector(selector);
    let lastShown;
    window.shownItem = () =>
        (lastShown = stage()?.checkVisibility() && stage().textContent.match(/Item (\\w+):/)?.[1]);
    const { port1, port2 } = new MessageChannel();
    const afterNextFrame = () => requestAnimationFrame(() => port2.postMessage(null));
    port1.onmessage = () => {
        // Reading a long item's text takes a while, which is not the tool's doing.
        const painted = now();
        const { item, at } = JSON.parse(sessionStorage.pressed);
        const shown = shownItem();
        const isWhole = () => [...stage().querySelectorAll("img")].every((image) => image.complete);
        if (!shown || shown === item || !isWhole()) return afterNextFrame();
        tell(report + (painted - at));
        delete sessionStorage.pressed;
    };
    addEventListener("keydown", (event) => {
        if (!keys.includes(event.key)) return;
        sessionStorage.pressed = JSON.stringify({ item: lastShown, at: now(event.timeStamp) });
        afterNextFrame();
    }, true);
    if (window === top && sessionStorage.pressed) afterNextFrame();
}"""


@dataclass(frozen=True)
class Times:
    milliseconds: Sequence[float]

    def percentile(self, rank: int) -> float:
        return float(np.percentile(self.milliseconds, rank))

    def __str__(self) -> str:
        ranks = ", ".join(f"p{rank} {self.percentile(rank):.0f} ms" for rank in (50, 95))
        return f"{ranks} (n = {len(self.milliseconds)})"


def marked(item_id: object, text: str) -> str:
    """The stopwatch knows an item by this in its text."""
    return f"Item {item_id}: {text}"


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright, closing(launch_chromium(playwright, *_ONLY_LOOPBACK)) as browser:
        yield browser


@contextmanager
def timed_page(browser: Browser, selector: str, keys: Sequence[str]) -> Iterator[Page]:
    """`selector` finds what holds the item, and any of `keys` starts the stopwatch."""
    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        context.set_default_timeout(PATIENCE_MS)
        options = {"selector": selector, "keys": list(keys), "report": _REPORT}
        context.add_init_script(f"({_STOPWATCH})({json.dumps(options)})")
        yield context.new_page()


def label_items(
    page: Page, answer: Callable[[Page, int], None], count: int, rest_ms: int, choices: int
) -> tuple[Times, dict[str, int]]:
    """`answer` presses the keys for a choice. Returns the times, and by item the choice that was made."""
    times, chosen = [], {}
    for number in range(WARM_UP + count):
        item = page.wait_for_function("() => shownItem()").json_value()
        page.wait_for_timeout(rest_ms)
        chosen[item] = number % choices
        with page.expect_console_message(lambda message: message.text.startswith(_REPORT)) as painted:
            answer(page, chosen[item])
        times.append(float(painted.value.text.removeprefix(_REPORT)))
    return Times(times[WARM_UP:]), chosen
