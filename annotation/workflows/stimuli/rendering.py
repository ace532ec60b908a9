"""Rendering a table of instruction pairs into a folder of images, with a table that names them."""

from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import PIL

from annotation.core.errors import BadInput, choices
from annotation.core.problems import Problems
from annotation.core.progress import Progress, no_progress
from annotation.core.records import Mapping, Source
from annotation.core.stimuli import TWINS, Design, Instruction, Perturbation, Rendered
from annotation.core.wording import counted
from annotation.drawing.backgrounds import photos_in
from annotation.drawing.fonts import Fonts
from annotation.drawing.pool import draw_all
from annotation.drawing.stimulus import Facts, Sheet, Task
from annotation.drawing.text import prepare
from annotation.drawing.wrapping import UNSPACED
from annotation.formats.stimuli import stimuli_folder
from annotation.formats.stimuli.instruction_pairs import NOTHING_DRAWN, ROLES, read_instructions
from annotation.models.endpoint import Endpoint
from annotation.workflows import endpoints


def render(
    source: Source,
    folder: Path,
    design: Design,
    columns: dict[str, str] | None = None,
    file_options: Mapping | None = None,
    *,
    endpoint: Endpoint | None = None,
    progress: Progress = no_progress,
) -> Rendered:
    """It needs no workspace, and so checks no right: a browser comes through `stimuli.start_render`."""
    if wrong := next((role for role in columns or {} if role not in ROLES), None):
        raise BadInput(f"--column: a table of pairs has no {wrong!r}. {choices(wrong, ROLES)}")
    instructions = read_instructions(source, columns or {}, file_options or Mapping())
    instructions = [replace(one, language=one.language or design.language.strip()) for one in instructions]
    perturbations = _perturbations(design, instructions)
    translates = Perturbation.TRANSLATION in perturbations
    photos = photos_in(design.photos) if design.photos and Perturbation.PHOTO in perturbations else []
    fonts = Fonts(design.fonts, system=design.system_fonts)
    progress("Choosing fonts", 0)
    tasks = _tasks(instructions, fonts, design, translates)
    with stimuli_folder.replacing(folder) as new:
        if translates and not all(one.translation for one in instructions):
            # The client's library takes a second to load.
            from annotation.workflows.stimuli.translating import translated

            log = Path(f"{folder.resolve()}.translations.jsonl")
            endpoint = endpoint or endpoints.named(design.base_url)
            instructions = translated(instructions, endpoint, design.model, log, progress)
            tasks = _tasks(instructions, fonts, design, translates)
        sheet = Sheet(new, perturbations, design.seed, design.size, photos)
        rows = _draw(sheet, instructions, tasks, design, progress)
        texts = [text for task in tasks for text in (task.text, task.translation) if text]
        result = Rendered(
            len(instructions) // len(TWINS),
            len(rows),
            [one.value for one in perturbations],
            sorted({face.name for text in texts for face in text.faces}),
            _warnings(design, sheet, rows, endpoint),
        )
        settings = {"seed": design.seed, "size": design.size, "pillow": PIL.__version__}
        stimuli_folder.write_table(new, rows, settings | {"rendered": asdict(result)})
    return result


def _perturbations(design: Design, instructions: list[Instruction]) -> tuple[Perturbation, ...]:
    """The original is always among them, since the others are compared with it."""
    wanted = {Perturbation.ORIGINAL, *(design.perturbations or Perturbation)}
    can_translate = design.model or design.language or any(one.translation for one in instructions)
    if not design.perturbations and not can_translate:
        wanted.remove(Perturbation.TRANSLATION)
    return tuple(one for one in Perturbation if one in wanted)


def _tasks(instructions: list[Instruction], fonts: Fonts, design: Design, translates: bool) -> list[Task]:
    problems, tasks = Problems(NOTHING_DRAWN), []
    for number, one in enumerate(instructions):
        translation = None
        with problems.at(f"{one.place}, {one.twin}_translation"):
            if translates and one.translation:
                translation = prepare(one.translation, fonts, one.language)
            elif translates and not (design.model and one.language):
                raise BadInput("There is none. Fill it in, or name a language and a model to translate.")
        with problems.at(f"{one.place}, {one.twin}"):
            stem = f"{stimuli_folder.IMAGES}/{number // len(TWINS) + 1:05}-{one.twin}"
            tasks.append(Task(stem, one.pair, prepare(one.text, fonts), translation))
    problems.raise_if_any()
    return tasks


def _draw(
    sheet: Sheet, instructions: list[Instruction], tasks: list[Task], design: Design, progress: Progress
) -> list[dict[str, Any]]:
    problems, total = Problems(NOTHING_DRAWN), len(tasks) * len(sheet.perturbations)
    rows: list[dict[str, Any]] = []
    with closing(draw_all(sheet, tasks, design.workers)) as drawn:
        for one, images in zip(instructions, drawn, strict=True):
            if isinstance(images, BadInput):
                problems.add(f"{one.place}, {one.twin}", str(images))
            else:
                rows += [_row(one, facts, design.prompt) for facts in images]
            progress(f"Drawing: {len(rows):,} of {total:,}", len(rows) / total)
    problems.raise_if_any()
    return rows


def _row(one: Instruction, facts: Facts, prompt: str) -> dict[str, Any]:
    row = {"id": f"{one.pair}/{one.twin}/{facts['perturbation']}", "prompt": prompt, "pair": one.pair}
    row |= {"twin": one.twin, "instruction": one.text}
    if facts["perturbation"] == Perturbation.TRANSLATION:
        row |= {"instruction": one.translation, "translated_by": one.translated_by}
        row |= {"language": one.language} if one.language else {}
    return row | facts | {key: value for key, value in one.metadata.items() if key not in row}


def _warnings(
    design: Design, sheet: Sheet, rows: list[dict[str, Any]], endpoint: Endpoint | None
) -> list[str]:
    by_model = sum(row.get("translated_by") == design.model for row in rows)
    warnings = [
        Perturbation.PHOTO in sheet.perturbations
        and not sheet.photos
        and "No photos were given, so the photo backgrounds are drawn stand-ins.",
        not design.perturbations
        and Perturbation.TRANSLATION not in sheet.perturbations
        and "Translation is left out: the table has no translations, and no model was named to make them.",
        by_model and f"{design.model} made {counted(by_model, 'translation')}. Have somebody check them.",
        *(endpoint.warnings() if by_model and endpoint else []),
        any(UNSPACED.search(row["instruction"]) for row in rows)
        and "Thai, Lao, Khmer and Burmese lines may break inside a word. U+200B between words avoids it.",
    ]
    return [one for one in warnings if isinstance(one, str)]
