"""What each tool is given, and what is measured of it."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser

from benchmarks.key_timing import WARM_UP, Times

Rows = list[dict[str, Any]]
REST_MS = 350
SPARE_ITEMS = 20


@dataclass(frozen=True)
class Trial:
    """All of `rows` are imported, `repeats` times. Labelling has a small project, as suits the peers best."""

    browser: Browser
    rows: Rows
    presses: int
    repeats: int

    @property
    def few_rows(self) -> Rows:
        return self.rows[: WARM_UP + self.presses + SPARE_ITEMS]

    def require_items(self, tool: str, stored: int) -> None:
        if stored != len(self.rows):
            sys.exit(f"{tool} stored {stored:,} of {len(self.rows):,} items.")


@dataclass(frozen=True)
class Result:
    """`import_seconds` is the best of the repeats, and `import_is` says what it covers."""

    tool: str
    next_item: Times
    import_seconds: float
    import_is: str


def installed_version(environment: Path) -> str:
    """Of the package after which the environment is named."""
    code = f"from importlib.metadata import version; print(version({environment.name!r}))"
    return subprocess.check_output([environment / "bin" / "python", "-c", code], text=True).strip()
