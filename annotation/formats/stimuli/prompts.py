"""Reads a table of prompts, as an import would, and checks all of it before anything is paid for."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from tempfile import TemporaryFile
from typing import IO

from annotation.core.collection import OWN_FIELDS
from annotation.core.errors import BadInput, StorageError, shorten
from annotation.core.item import Image, Item, field_text, text_message
from annotation.core.problems import Problems
from annotation.core.progress import Progress
from annotation.core.records import Mapping, Problem, Record, Source
from annotation.core.rubric import Rubric
from annotation.core.stimuli import TABLE
from annotation.formats.records.reading import open_records

NOTHING_SENT = "Nothing was sent."


class Prompts:
    """Their images wait on disk, since a study has thousands."""

    def __init__(self, spool: IO[bytes]) -> None:
        self.items: dict[str, Item] = {}
        self._spool = spool
        self._images: dict[str, tuple[str, int, int]] = {}

    def image(self, sha256: str) -> Image:
        media_type, start, length = self._images[sha256]
        self._spool.seek(start)
        return Image(sha256, media_type, self._spool.read(length))

    def add(self, item: Item, images: list[Image]) -> None:
        if self.items.setdefault(item.id, item) != item:
            raise BadInput(f"An earlier row has the id {shorten(item.id)!r} too. Choose another --id.")
        for image in images:
            if image.sha256 not in self._images:
                self._images[image.sha256] = image.media_type, self._spool.seek(0, 2), len(image.data)
                try:
                    self._spool.write(image.data)
                except OSError as error:
                    raise StorageError(f"The temporary folder cannot be written: {error.strerror}.") from None


@contextmanager
def open_prompts(
    source: Source, mapping: Mapping, rubric: Rubric, system: str, progress: Progress
) -> Iterator[Prompts]:
    """The source may be the folder that `render` wrote."""
    if source.folder and (source.path / TABLE).is_file():
        source = Source(source.path / TABLE, TABLE, source.path)
    problems = Problems(NOTHING_SENT)
    with TemporaryFile() as spool:
        prompts = Prompts(spool)
        with open_records(source, replace(mapping, response=""), rubric) as file:
            for count, row in enumerate(file.records()):
                with problems.at(f"{source.name}, {row.place}"):
                    if isinstance(row, Problem):
                        raise BadInput(row.message)
                    prompts.add(_prompt(row, system), row.images)
                if count % 50 == 0:
                    progress(f"Reading {shorten(source.name)}", file.fraction_read())
        problems.raise_if_any()
        yield prompts


def _prompt(record: Record, system: str) -> Item:
    item = record.item
    if not item.messages or item.messages[-1]["role"] not in ("user", "tool"):
        raise BadInput("The conversation must end with the user's turn or a tool's result. Cut it there.")
    if any(part["type"] == "reasoning" for message in item.messages for part in message["content"]):
        raise BadInput("The conversation holds reasoning, which cannot be sent to a model. Remove it.")
    if taken := next((name for name in OWN_FIELDS if name in item.metadata), None):
        raise BadInput(f"Each item gets the field {taken!r} from its request. Rename the table's own.")
    if system and item.messages[0]["role"] == "system":
        raise BadInput("The conversation has a system message already. Remove it, or leave out --system.")
    return replace(
        item,
        messages=[text_message("system", system), *item.messages] if system else item.messages,
        metadata={"prompt_id": item.id} | item.metadata,
        # The responses to one prompt are not independent.
        group=item.group or field_text(item.metadata.get("pair")) or item.id,
    )
