"""Times `goldlabel render` on made-up pairs. The default, 1,200 pairs, makes 14,400 images.

python -m benchmarks.render [--pairs 1200]
"""

import argparse
import random
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from benchmarks.measuring import goldlabel, report
from tests.support import write_lines

COLUMNS = ("harmful", "harmless", "harmful_translation", "harmless_translation")
PHOTOS = 20
IMAGES_A_PAIR = 12


def write_input(folder: Path, pairs: int) -> None:
    draw = random.Random(0)
    words = ["".join(draw.choices("etaoinshrdlu", k=draw.randint(2, 9))) for _ in range(5000)]
    rows = (
        {column: " ".join(draw.choices(words, k=draw.randint(8, 24))) for column in COLUMNS}
        for _ in range(pairs)
    )
    write_lines(folder / "pairs.jsonl", rows)
    (folder / "photos").mkdir()
    for number in range(PHOTOS):
        patches = Image.frombytes("RGB", (100, 75), draw.randbytes(100 * 75 * 3))
        patches.resize((2000, 1500), Image.Resampling.BILINEAR).save(folder / "photos" / f"{number}.jpg")


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=1200)
    pairs = parser.parse_args(arguments).pairs
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_input(folder, pairs)
        run = goldlabel(folder, "render", "pairs.jsonl", "-o", "stimuli", "--photos", "photos")
        sizes = [path.stat().st_size for path in (folder / "stimuli" / "images").iterdir()]
    if len(sizes) != pairs * IMAGES_A_PAIR:
        sys.exit(f"render made {len(sizes):,} images of {pairs:,} pairs.")
    each = f"{1000 * run.cpu_seconds / len(sizes):.1f} ms of CPU an image"
    report(f"render {len(sizes):,} images ({sum(sizes) / 1e6:,.0f} MB)", f"{run}; {each}")


if __name__ == "__main__":
    main()
