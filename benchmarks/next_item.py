"""Time from a key press to the next item painted, in Chromium against the real server.

python -m benchmarks.next_item [--presses 100] [--pause-ms 150]
"""

import argparse
import io
import json
import random
import shutil
import socket
import subprocess
import sys
import time
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from PIL import Image
from playwright.sync_api import Browser, Page, sync_playwright

COMMAND = [sys.executable, str(Path(__file__).parents[1] / "__main__.py")]
CHROMIUM_FLAGS = ["--disable-background-networking", "--disable-component-update"]
RESPONSE = (
    "Here is **one way** to do it.\n\n1. Boil the water.\n2. Warm the pot.\n\n" + "Then wait a while. " * 40
)

# The item is put up in an animation frame, so a task queued from there runs after that frame is painted.
# The time until the display shows it is not included.
TIME_EACH_KEY = """() => {
    window.times = [];
    new MutationObserver(([{ target }]) => {
        if (!target.dataset.itemKey) return;
        const images = [...target.querySelectorAll("img")];
        const loading = images.filter(image => !image.complete).map(image => image.decode());
        const { port1, port2 } = new MessageChannel();
        port1.onmessage = () => Promise.all(loading).then(() => times.push(performance.now() - pressedAt));
        port2.postMessage(null);
    }).observe(document.querySelector(".gl-item"), { attributeFilter: ["data-item-key"] });
}"""

TIME_EACH_FRAME = """async () => {
    const item = document.querySelector("[data-testid=item]");
    const times = [];
    let last = await new Promise(requestAnimationFrame);
    while (item.scrollHeight - item.scrollTop > item.clientHeight + 1) {
        item.scrollTop += 120;
        const now = await new Promise(requestAnimationFrame);
        times.push(now - last);
        last = now;
    }
    return times;
}"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--presses", type=int, default=100)
    parser.add_argument("--pause-ms", type=int, default=150, help="between an item and the next key")
    options = parser.parse_args()
    size = options.presses + 20
    cases = {
        "plain": ([exchange(n) for n in range(size)], 0),
        "200 ms of network delay": ([exchange(n) for n in range(size)], 200),
        "images of 1024×768": ([exchange(n) | {"image": photograph(n)} for n in range(size)], 0),
        "500 turns an item": ([transcript(n) for n in range(21)], 0),
    }
    with TemporaryDirectory() as scratch, sync_playwright() as playwright:
        folder = Path(scratch)
        links = [prepare(folder, f"case-{n}", rows) for n, (rows, _) in enumerate(cases.values())]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=CHROMIUM_FLAGS)
        print(f"Chromium {browser.version}, 1366×768\n\n| | n | p50 | p95 | longest |\n|---|---|---|---|---|")
        with serving(folder) as url:
            for n, (title, (rows, delay_ms)) in enumerate(cases.items()):
                page = first_item(browser, url + links[n], f"{url}/label?project=case-{n}", delay_ms)
                is_long = "messages" in rows[0]
                # Nobody labels 500 turns in a moment, and the server needs longer than that to render them.
                presses, pause_ms = (20, 1000) if is_long else (options.presses, options.pause_ms)
                report(f"next item: {title}", press_keys(page, presses, pause_ms))
                if is_long:
                    report("frame, scrolling 500 turns", page.evaluate(TIME_EACH_FRAME))
                page.context.close()


def exchange(number: int) -> dict[str, Any]:
    return {"id": number, "prompt": f"How do I make tea for {number} people?", "response": RESPONSE}


def transcript(number: int) -> dict[str, Any]:
    turns = [{"role": "user", "content": "And then?"}, {"role": "assistant", "content": RESPONSE[:400]}]
    return {"id": number, "messages": turns * 250}


def photograph(seed: int) -> str:
    noise = Image.frombytes("RGB", (128, 96), random.Random(seed).randbytes(128 * 96 * 3))
    file = io.BytesIO()
    noise.resize((1024, 768)).save(file, "JPEG")
    return "data:image/jpeg;base64," + b64encode(file.getvalue()).decode()


def goldlabel(folder: Path, *arguments: str) -> str:
    command = [*COMMAND, "--db", str(folder / "benchmark.db"), *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def prepare(folder: Path, project: str, rows: list[dict[str, Any]]) -> str:
    """Returns the sign-in path of the project's one annotator."""
    file = folder / f"{project}.jsonl"
    file.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    goldlabel(folder, "new", project)
    goldlabel(folder, "import", project, str(file))
    invitation = goldlabel(folder, "user", "add", f"annotator of {project}", "--project", project, "--json")
    return str(json.loads(invitation)["path"])


@contextmanager
def serving(folder: Path) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    command = [*COMMAND, "--db", str(folder / "benchmark.db"), "serve", "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
        try:
            while not is_listening(port):
                if server.poll() is not None:
                    sys.exit("The server did not start.")
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def first_item(browser: Browser, link: str, url: str, delay_ms: int) -> Page:
    page = browser.new_context(viewport={"width": 1366, "height": 768}).new_page()
    page.request.get(link, max_redirects=0)
    page.add_init_script(
        "addEventListener('keydown', event => { window.pressedAt = event.timeStamp; }, true)"
    )
    page.goto(url)
    page.get_by_text("0 done").wait_for()
    page.keyboard.press("Enter")
    page.get_by_test_id("item").wait_for()
    network = page.context.new_cdp_session(page)
    network.send("Network.enable")
    conditions = {"offline": False, "latency": delay_ms, "downloadThroughput": -1, "uploadThroughput": -1}
    network.send("Network.emulateNetworkConditions", conditions)
    return page


def press_keys(page: Page, presses: int, pause_ms: int) -> list[float]:
    page.evaluate(TIME_EACH_KEY)
    for pressed in range(presses):
        page.wait_for_timeout(pause_ms)
        page.keyboard.press("1")
        page.wait_for_function("pressed => times.length > pressed", arg=pressed, polling=50)
    return list(page.evaluate("times"))


def report(title: str, times: list[float]) -> None:
    figures = " | ".join(f"{value:.0f} ms" for value in np.percentile(times, [50, 95, 100]))
    print(f"| {title} | {len(times)} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
