"""Labelling on goldlabel's own screen with the stopwatch running."""

import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Page

from benchmarks.key_timing import Times, label_items, timed_page
from benchmarks.lab import LABELS
from benchmarks.measuring import goldlabel
from tests.support import Server, write_lines

DIGITS = [str(number) for number in range(1, len(LABELS) + 1)]


def press_digit(page: Page, choice: int) -> None:
    page.keyboard.press(DIGITS[choice])


def require_stored(tool: str, stored: dict[str, str], chosen: dict[str, int]) -> None:
    pressed = {item: LABELS[choice] for item, choice in chosen.items()}
    if stored != pressed:
        sys.exit(f"{tool} did not store the labels that were given:\n{stored}\nin place of\n{pressed}")


@contextmanager
def first_item(browser: Browser, server: Server, project: str, rows: Iterable[object]) -> Iterator[Page]:
    """Of a new project with one annotator."""
    folder = server.folder
    goldlabel(folder, "new", project)
    goldlabel(folder, "import", project, write_lines(folder / f"{project}.jsonl", rows))
    link = goldlabel(folder, "user", "add", f"A of {project}", "--project", project, "--json").json["path"]
    with timed_page(browser, "[data-testid=item]", DIGITS) as page:
        page.request.post(server.url + link, max_redirects=0)
        page.goto(f"{server.url}/label?project={project}")
        page.get_by_text("0 done").wait_for()
        page.keyboard.press("Enter")
        yield page


def time_labels(page: Page, folder: Path, project: str, count: int, rest_ms: int) -> Times:
    times, chosen = label_items(page, press_digit, count, rest_ms, len(LABELS))
    page.wait_for_function("() => !Object.keys(localStorage).some((key) => key.includes('outbox'))")
    goldlabel(folder, "export", project, "--what", "labels", "-o", "labels.jsonl")
    lines = map(json.loads, (folder / "labels.jsonl").read_bytes().splitlines())
    require_stored("goldlabel", {line["id"]: line["label"] for line in lines}, chosen)
    return times
