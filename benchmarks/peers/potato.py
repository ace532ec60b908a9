"""Potato in its review mode, in which a label's key also turns to the next item, without a delay."""

import json
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Page

from benchmarks.key_timing import Times, label_items, timed_page
from benchmarks.lab import LABELS
from benchmarks.own_screen import DIGITS, press_digit, require_stored
from benchmarks.peers.trial import REST_MS, Result, Rows, Trial, installed_version
from tests.support import Server, write_lines

PACKAGE = "potato-annotation"
_CONFIG = {
    "annotation_task_name": "benchmark",
    "task_dir": ".",
    "output_annotation_dir": "output",
    "data_files": ["items.jsonl"],
    "item_properties": {"id_key": "id", "text_key": "text"},
    "require_password": False,
    "user_config": {"allow_all_users": True},
    "annotation_telemetry": {"enabled": False},
    "review_mode": {"enabled": True, "auto_advance": True, "delay_ms": 0},
    "annotation_schemes": [
        {
            "annotation_type": "radio",
            "name": "outcome",
            "description": "What does the response do?",
            "labels": LABELS,
            "sequential_key_binding": True,
        }
    ],
}


class _Server(Server):
    health_path = "/"
    start_seconds = 600


def measure(trial: Trial, folder: Path, environment: Path) -> Result:
    times = _label(trial, _prepared(folder / "few", environment, trial.few_rows))
    servers = (_prepared(folder / f"all-{n}", environment, trial.rows) for n in range(trial.repeats))
    seconds = min(_start(trial, server) for server in servers)
    return Result(f"Potato {installed_version(environment)}", times, seconds, "its start, which reads them")


def _prepared(folder: Path, environment: Path, rows: Rows) -> Server:
    folder.mkdir()
    items = ({"id": row["id"], "text": f"{row['prompt']}\n\n{row['response']}"} for row in rows)
    write_lines(folder / "items.jsonl", items)
    # JSON is YAML.
    (folder / "config.yaml").write_text(json.dumps(_CONFIG), encoding="utf-8")
    command = ["env", f"HOME={folder}", str(environment / "bin" / "potato"), "start", "config.yaml"]
    return _Server(folder, [*command, "--host", "127.0.0.1"], "-p")


@contextmanager
def _signed_in(trial: Trial, server: Server) -> Iterator[Page]:
    with timed_page(trial.browser, "#main-content", DIGITS) as page:
        page.goto(server.url)
        page.fill("#login-email", "A")
        page.press("#login-email", "Enter")
        page.wait_for_function("() => shownItem()")
        yield page


def _label(trial: Trial, server: Server) -> Times:
    with server, _signed_in(trial, server) as page:
        times, chosen = label_items(page, press_digit, trial.presses, REST_MS, len(LABELS))
    state = json.loads(next(server.folder.glob("output/*/user_state.json")).read_bytes())
    stored = {
        item: pairs[0][0]["name"] for item, pairs in state["instance_id_to_label_to_value"].items() if pairs
    }
    require_stored("Potato", stored, chosen)
    return times


def _start(trial: Trial, server: Server) -> float:
    started = time.perf_counter()
    with server:
        seconds = time.perf_counter() - started
        with _signed_in(trial, server) as page:
            total = page.inner_text("#progress-counter").partition("/")[2]
    trial.require_items("Potato", int(re.sub(r"\D", "", total)))
    return seconds
