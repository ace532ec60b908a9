"""Running the real command with a stopwatch, and printing a result beside its target."""

import json
import os
import subprocess
import sys
import time
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any
from unittest.mock import patch

from tests.support import COMMAND

HEADER = "| what | measured | target | |\n|---|---|---|---|"


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float
    # The peak of the largest process.
    megabytes: float
    stdout: str

    @property
    def json(self) -> Any:
        return json.loads(self.stdout)

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.megabytes:.0f} MB"


def goldlabel(folder: Path, *arguments: object) -> Run:
    """Runs the command on `goldlabel.db` in `folder`. A failure ends the benchmark."""
    command = [*COMMAND, "--db", "goldlabel.db", *map(str, arguments)]
    with TemporaryFile("w+") as stdout, TemporaryFile("w+") as stderr:
        started = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdout=stdout, stderr=stderr)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = status
        stdout.seek(0)
        stderr.seek(0)
        if status:
            sys.exit(f"goldlabel {' '.join(command[4:])} failed:\n{stderr.read()}")
        megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        return Run(seconds, usage.ru_utime + usage.ru_stime, megabytes, stdout.read())


def with_bytecode() -> AbstractContextManager[object]:
    """Child processes keep their compiled code, as an installed program does, whatever this shell says."""
    return patch.dict(os.environ, PYTHONDONTWRITEBYTECODE="")


def report(what: str, measured: object, target: str = "", met: bool | None = None) -> None:
    """One row of the table that begins with HEADER."""
    outcome = "" if met is None else "met" if met else "**missed**"
    print(f"| {what} | {measured} | {target} | {outcome} |", flush=True)
