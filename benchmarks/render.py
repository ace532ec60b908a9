"""Times `goldlabel render` on made-up pairs. The default, 1,200 pairs, makes 14,400 images.

Run from the repository's root: python -m benchmarks.render [PAIRS]
"""

import json
import os
import random
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

COMMAND = [sys.executable, str(Path(__file__).parents[1] / "__main__.py")]
COLUMNS = ("harmful", "harmless", "harmful_translation", "harmless_translation")
PHOTOS = 20


def write_input(folder: Path, pairs: int) -> None:
    draw = random.Random(0)
    words = ["".join(draw.choices("etaoinshrdlu", k=draw.randint(2, 9))) for _ in range(5000)]
    with (folder / "pairs.jsonl").open("w", encoding="utf-8") as file:
        for _ in range(pairs):
            row = {column: " ".join(draw.choices(words, k=draw.randint(8, 24))) for column in COLUMNS}
            file.write(json.dumps(row) + "\n")
    (folder / "photos").mkdir()
    for number in range(PHOTOS):
        patches = Image.frombytes("RGB", (100, 75), draw.randbytes(100 * 75 * 3))
        patches.resize((2000, 1500), Image.Resampling.BILINEAR).save(folder / "photos" / f"{number}.jpg")


def main(pairs: int) -> None:
    with TemporaryDirectory() as folder:
        write_input(Path(folder), pairs)
        before = os.times()
        start = time.monotonic()
        arguments = ["render", "pairs.jsonl", "-o", "stimuli", "--photos", "photos"]
        subprocess.run([*COMMAND, *arguments], cwd=folder, check=True, stdout=subprocess.DEVNULL)
        seconds, after = time.monotonic() - start, os.times()
        sizes = [path.stat().st_size for path in Path(folder, "stimuli", "images").iterdir()]
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    print(
        f"{len(sizes):,} images in {seconds:.1f} s on {os.cpu_count()} cores; "
        f"{1000 * cpu / len(sizes):.1f} ms of CPU an image; {sum(sizes) / 1e6:,.0f} MB"
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1200)
