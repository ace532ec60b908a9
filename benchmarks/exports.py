"""Times a release, and its export and verification in every format, on made-up items.

Run from the repository's root: python -m benchmarks.exports [ITEMS]
"""

import json
import os
import random
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

COMMAND = [sys.executable, str(Path(__file__).parents[1] / "__main__.py"), "--db", "goldlabel.db"]
NAMES = ("gold.jsonl", "gold.csv", "gold.xlsx", "gold.parquet", "gold.zip")


def write_items(path: Path, count: int) -> None:
    draw = random.Random(0)
    words = ["".join(draw.choices("etaoinshrdlu", k=5)) for _ in range(5000)]
    with path.open("w", encoding="utf-8") as file:
        for number in range(count):
            label = draw.choice(["compliance", "refusal"])
            prompt, response = (" ".join(draw.choices(words, k=length)) for length in (20, 150))
            row = {"id": number, "prompt": prompt, "response": response, "a": label, "b": label}
            file.write(json.dumps(row) + "\n")


def measure(folder: str, *arguments: str) -> None:
    started = time.perf_counter()
    process = subprocess.Popen([*COMMAND, *arguments], cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(arguments)} failed")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"{' '.join(arguments):50} {time.perf_counter() - started:5.1f} s {megabytes:5.0f} MB", flush=True)


def main() -> None:
    with TemporaryDirectory() as folder:
        write_items(Path(folder, "items.jsonl"), int(sys.argv[1]) if len(sys.argv) > 1 else 50_000)
        measure(folder, "new", "p")
        measure(folder, "import", "p", "items.jsonl", "--label", "a", "--label", "b")
        measure(folder, "export", "p", "-o", "today.jsonl")
        measure(folder, "release", "p")
        measure(folder, "verify", "p")
        for name in NAMES:
            measure(folder, "export", "p", "-o", name, "--release", "v1")
            measure(folder, "verify", name)


if __name__ == "__main__":
    main()
