"""What tests and benchmarks share: the real command, the real server, and a real browser."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from playwright.sync_api import Browser, Playwright

ROOT = Path(__file__).parents[1]
COMMAND = [sys.executable, str(ROOT / "__main__.py")]
START_SECONDS = 120
# Chromium would otherwise contact its makers.
CHROMIUM_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def write_lines(path: Path, rows: Iterable[object]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
    return path


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def launch_chromium(playwright: "Playwright", *flags: str) -> "Browser":
    """The one on the PATH, else Playwright's own."""
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    return playwright.chromium.launch(executable_path=path, args=[*CHROMIUM_FLAGS, *flags])


class Server:
    """A server on a free port, in `folder`. It can be killed and started again on the same one."""

    health_path = "/health"
    start_seconds = START_SECONDS

    def __init__(
        self, folder: Path, command: Sequence[str] = (*COMMAND, "serve"), port_option: str = "--port"
    ) -> None:
        self.folder = folder
        self.db = folder / "goldlabel.db"
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._command = [*command, port_option, str(self.port)]
        self._log = folder / "server.log"
        self._process: subprocess.Popen[bytes] | None = None

    @property
    def pid(self) -> int:
        assert self._process
        return self._process.pid

    @property
    def output(self) -> str:
        return self._log.read_text(encoding="utf-8")

    def start(self) -> Self:
        environment = {name: value for name, value in os.environ.items() if not name.startswith("GOLDLABEL_")}
        with self._log.open("a") as log:
            self._process = subprocess.Popen(
                self._command,
                cwd=self.folder,
                env=environment,
                stdout=log,
                stderr=log,
                stdin=subprocess.DEVNULL,
            )
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        deadline = time.monotonic() + self.start_seconds
        while self._process.poll() is None and time.monotonic() < deadline:
            try:
                direct.open(f"{self.url}{self.health_path}", timeout=5).close()
            except OSError:
                time.sleep(0.1)
            else:
                return self
        self.kill()
        raise RuntimeError(f"The server did not start:\n{self.output}")

    def terminate(self) -> int:
        """As a service manager stops it. Returns the exit status."""
        assert self._process
        self._process.terminate()
        return self._process.wait(START_SECONDS)

    def kill(self) -> None:
        assert self._process
        self._process.kill()
        self._process.wait()

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.kill()
