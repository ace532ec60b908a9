"""Times the commands that must answer at once, on a small workspace and on a lab's.

python -m benchmarks.startup [--items 200000] [--runs 11]
"""

import argparse
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks import lab
from benchmarks.measuring import goldlabel, report, with_bytecode
from tests.support import write_lines

MOST_SECONDS = 0.5
FEW_ITEMS = 100


def time_command(what: str, folder: Path, runs: int, *arguments: str) -> None:
    times = [goldlabel(folder, *arguments).seconds for _ in range(runs)]
    measured = f"{median(times):.2f} s (median of {runs}, longest {max(times):.2f} s)"
    report(what, measured, f"under {MOST_SECONDS} s", median(times) < MOST_SECONDS)


def time_status(folder: Path, project: str, items: int, runs: int) -> None:
    if (counted := goldlabel(folder, "status", project, "--json").json["items"]) != items:
        sys.exit(f"status counted {counted:,} of {items:,} items.")
    time_command(f"`goldlabel status`, {items:,} items", folder, runs, "status", project)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=lab.ITEMS)
    parser.add_argument("--runs", type=int, default=11)
    options = parser.parse_args(arguments)
    with TemporaryDirectory() as small, TemporaryDirectory() as large:
        lab.copy_to(Path(large), options.items)
        goldlabel(Path(small), "new", "p")
        goldlabel(Path(small), "import", "p", write_lines(Path(small, "items.jsonl"), lab.rows(FEW_ITEMS, 0)))
        with with_bytecode():
            goldlabel(Path(small), "--help")
            time_command("`goldlabel --help`", Path(small), options.runs, "--help")
            time_status(Path(small), "p", FEW_ITEMS, options.runs)
            time_status(Path(large), lab.PROJECT, options.items, options.runs)


if __name__ == "__main__":
    main()
