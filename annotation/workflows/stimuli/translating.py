"""Fills in the translations that a table of pairs lacks, by asking a model."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path

from annotation.core.errors import BadInput
from annotation.core.problems import Problems
from annotation.core.progress import Progress
from annotation.core.stimuli import Instruction
from annotation.formats.stimuli.instruction_pairs import NOTHING_DRAWN
from annotation.formats.stimuli.translation_log import Wanted, add_translation, read_translations
from annotation.models.batch import ask_each
from annotation.models.client import Client, Failure
from annotation.models.completion import Reply
from annotation.models.endpoint import Endpoint
from annotation.models.translation import read_translation, translation_chat

CONCURRENCY = 4


def translated(
    instructions: list[Instruction],
    endpoint: Endpoint,
    model: str,
    log: Path,
    progress: Progress,
) -> list[Instruction]:
    def wanted(one: Instruction) -> Wanted:
        return Wanted(model, one.language, one.text)

    known = read_translations(log)
    lacking = {wanted(one): one for one in instructions if not one.translation and wanted(one) not in known}
    faults: dict[Wanted, str] = {}
    before = len(known)

    def keep(asked: Wanted, reply: Reply | Failure) -> None:
        if isinstance(reply, Failure):
            faults[asked] = reply.message
            return
        try:
            known[asked] = read_translation(reply, asked.text)
        except BadInput as error:
            faults[asked] = str(error)
        else:
            add_translation(log, asked, known[asked])

    def tick() -> None:
        done = len(known) - before + len(faults)
        progress(f"Translating: {done:,} of {len(lacking):,}", done / max(1, len(lacking)))

    with closing(Client(endpoint, model)) as client:
        requests = ((asked, translation_chat(asked.text, asked.language)) for asked in lacking)
        ask_each(client, requests, keep, concurrency=CONCURRENCY, tick=tick)
    problems = Problems(f"{NOTHING_DRAWN} The translations that came are kept.")
    for asked, one in lacking.items():
        if asked in faults:
            problems.add(f"{one.place}, {one.twin}", faults[asked])
    problems.raise_if_any()
    return [
        one if one.translation else replace(one, translation=known[wanted(one)], translated_by=model)
        for one in instructions
    ]
