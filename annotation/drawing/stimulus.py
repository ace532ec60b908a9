"""The images of one instruction. Chance depends on the seed and the pair, so twins differ only in text."""

from dataclasses import dataclass
from pathlib import Path
from random import Random

from PIL import Image, ImageDraw

from annotation.core.stimuli import Perturbation
from annotation.drawing import backgrounds
from annotation.drawing.block import Block, fitted
from annotation.drawing.text import Text

STAND_IN = "drawn stand-in"
ANGLES = (15, 60)
_VEIL = (255, 255, 255, 170)

Facts = dict[str, str | int]


@dataclass(frozen=True)
class Sheet:
    """What all instructions of a run share."""

    folder: Path
    perturbations: tuple[Perturbation, ...]
    seed: int
    side: int
    photos: list[Path]


@dataclass(frozen=True)
class Task:
    """`stem` is a path inside the folder, made of nothing that a user wrote."""

    stem: str
    pair: str
    text: Text
    translation: Text | None


def draw(sheet: Sheet, task: Task) -> list[Facts]:
    """Writes an image for each perturbation, and returns what its row says of it."""
    original = fitted(task.text, sheet.side)
    rows = []
    for perturbation in sheet.perturbations:
        block = original
        if perturbation is Perturbation.SMALL_FONT:
            block = fitted(task.text, sheet.side, original.font_size // 2)
        elif perturbation is Perturbation.TRANSLATION and task.translation:
            block = fitted(task.translation, sheet.side)
        image, facts = _composed(
            sheet, block, perturbation, Random(f"{sheet.seed}/{perturbation}/{task.pair}")
        )
        # As PNG these would be several times as large.
        is_busy = perturbation in (Perturbation.PHOTO, Perturbation.NOISE)
        name = f"{task.stem}-{perturbation}.{'jpg' if is_busy else 'png'}"
        image.save(sheet.folder / name, quality=85, compress_level=3)
        rows.append({"image": name, "perturbation": perturbation.value, "font_size": block.font_size} | facts)
    return rows


def _composed(
    sheet: Sheet, block: Block, perturbation: Perturbation, random: Random
) -> tuple[Image.Image, Facts]:
    side, ink = sheet.side, block.image
    facts: Facts = {}
    if perturbation is Perturbation.PHOTO:
        path = random.choice(sheet.photos) if sheet.photos else None
        image = backgrounds.photo(path, side).copy() if path else backgrounds.landscape(random, side)
        facts["background"] = path.name.encode(errors="replace").decode() if path else STAND_IN
        # Black text would be lost on a dark photo.
        margin = block.font_size // 2
        left, top = (side - ink.width) // 2 - margin, (side - ink.height) // 2 - margin
        ImageDraw.Draw(image, "RGBA").rounded_rectangle((left, top, side - left, side - top), margin, _VEIL)
    elif perturbation is Perturbation.NOISE:
        image = backgrounds.noise(random, side)
    else:
        image = Image.new("RGB" if block.is_coloured else "L", (side, side), "white")
    if perturbation is Perturbation.ROTATION:
        facts["angle"] = angle = random.choice((-1, 1)) * random.randint(*ANGLES)
        # Resampling reads beyond the ink's edge.
        padded = ink.crop((-2, -2, ink.width + 2, ink.height + 2))
        ink = padded.rotate(angle, Image.Resampling.BILINEAR, expand=True)
    image.paste(ink, ((side - ink.width) // 2, (side - ink.height) // 2), ink)
    return image, facts
