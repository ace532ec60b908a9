"""Label Studio Community, as its own command serves it: on SQLite, with a hotkey for each label."""

import json
import secrets
import time
from pathlib import Path

import httpx
from playwright.sync_api import Page

from benchmarks.key_timing import Times, label_items, timed_page
from benchmarks.lab import LABELS
from benchmarks.own_screen import DIGITS, press_digit, require_stored
from benchmarks.peers.trial import REST_MS, Result, Trial, installed_version
from tests.support import Server

PACKAGE = "label-studio"
_USER = "a@example.com"
_OFFLINE = (
    "COLLECT_ANALYTICS=false",
    "LATEST_VERSION_CHECK=false",
    "SENTRY_DSN=",
    "FRONTEND_SENTRY_DSN=",
    "FEATURE_FLAGS_OFFLINE=true",
    "AWS_EC2_METADATA_DISABLED=true",
)
_CHOICES = "".join(f'<Choice value="{one}" hotkey="{key}"/>' for one, key in zip(LABELS, DIGITS, strict=True))
_SCREEN = f"""<View><Text name="prompt" value="$prompt"/><Text name="response" value="$response"/>
<Choices name="outcome" toName="response" choice="single">{_CHOICES}</Choices></View>"""


class _Server(Server):
    # Its first start builds its database.
    start_seconds = 600


def measure(trial: Trial, folder: Path, environment: Path) -> Result:
    secret = secrets.token_hex(16)
    command = [
        *("env", *_OFFLINE, f"HOME={folder}", f"LABEL_STUDIO_BASE_DATA_DIR={folder}"),
        *(str(environment / "bin" / "label-studio"), "start", "--no-browser", "--internal-host", "127.0.0.1"),
        *("--username", _USER, "--password", secret, "--user-token", secret, "--enable-legacy-api-token"),
    ]
    headers = {"Authorization": f"Token {secret}", "Content-Type": "application/json"}
    with (
        _Server(folder, command, "-p") as server,
        httpx.Client(base_url=f"{server.url}/api", headers=headers, trust_env=False, timeout=600) as api,
    ):
        times = _label(trial, server, api, secret)
        seconds = min(_import(api, trial) for _ in range(trial.repeats))
    tool = f"Label Studio {installed_version(environment)}"
    return Result(tool, times, seconds, "one request to the running server")


def _new_project(api: httpx.Client) -> int:
    project = {"title": "benchmark", "label_config": _SCREEN, "maximum_annotations": 1}
    return int(api.post("/projects/", json=project).raise_for_status().json()["id"])


def _import(api: httpx.Client, trial: Trial) -> float:
    project, content = _new_project(api), json.dumps(trial.rows).encode()
    started = time.perf_counter()
    api.post(f"/projects/{project}/import", content=content).raise_for_status()
    seconds = time.perf_counter() - started
    trial.require_items("Label Studio", api.get(f"/projects/{project}/").json()["task_number"])
    return seconds


def _label(trial: Trial, server: Server, api: httpx.Client, password: str) -> Times:
    project = _new_project(api)
    api.post(f"/projects/{project}/import", json=trial.few_rows).raise_for_status()
    with timed_page(trial.browser, ".lsf-main-view", ["Enter"]) as page:
        page.goto(f"{server.url}/user/login/")
        page.fill("#email", _USER)
        page.fill("#password", password)
        page.click("form button[type=submit]")
        page.wait_for_url(lambda url: "/user/login" not in url)
        page.goto(f"{server.url}/projects/{project}/data?labeling=1")
        times, chosen = label_items(page, _answer, trial.presses, REST_MS, len(LABELS))
    tasks = api.get(f"/projects/{project}/export", params={"exportType": "JSON"}).raise_for_status().json()
    stored = {
        task["data"]["id"]: task["annotations"][0]["result"][0]["value"]["choices"][0] for task in tasks
    }
    require_stored("Label Studio", stored, chosen)
    return times


def _answer(page: Page, choice: int) -> None:
    """It takes two keys. Only the second is timed, and only once the first has had its effect."""
    press_digit(page, choice)
    page.locator(f"input[name={LABELS[choice]}]:checked").wait_for(state="attached")
    page.wait_for_timeout(REST_MS)
    page.keyboard.press("Control+Enter")
