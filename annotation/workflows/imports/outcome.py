"""What an import tells the person who ran it."""

from dataclasses import dataclass, field

from annotation.core.errors import shorten
from annotation.core.merge import Addition
from annotation.core.records import Mapping
from annotation.core.wording import import_counts

UNDO_HINT = "If that was not meant, undo the import on the Import page or with `goldlabel undo-import`."


@dataclass(frozen=True)
class FileSummary:
    name: str
    mapping: Mapping
    metadata_columns: list[str]

    def explained(self) -> list[tuple[str, str]]:
        """What was taken from which column."""
        mapping = self.mapping
        parts = [
            ("id", mapping.id or "a hash of content and metadata"),
            *(
                (part, getattr(mapping, part))
                for part in ("prompt", "response", "messages", "image", "group", "annotator")
            ),
            ("labels", shorten(", ".join(mapping.labels), 200)),
            ("final label", mapping.final),
            *((f"verdicts of {judge}", column) for judge, column in mapping.judges.items()),
            *((f"scores of {judge}", column) for judge, column in mapping.scores.items()),
            ("metadata", shorten(", ".join([*self.metadata_columns, *mapping.constants]), 200)),
        ]
        return [(part, column) for part, column in parts if column]


@dataclass
class Imported:
    """The counts are of what is new."""

    items: int = 0
    labels: int = 0
    finals: int = 0
    verdicts: int = 0
    updated_items: int = 0
    files: list[FileSummary] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def count(self, added: Addition) -> None:
        self.items += added.stored is None
        self.labels += len(added.votes)
        self.finals += added.final is not None
        self.verdicts += len(added.verdicts)
        self.updated_items += added.updates_details

    def summary(self) -> str:
        return import_counts(self.items, self.labels, self.finals, self.verdicts, self.updated_items)

    @property
    def changes_anything(self) -> bool:
        return any([self.items, self.labels, self.finals, self.verdicts, self.updated_items])
