"""One row as one record, under a resolved mapping."""

from annotation.core.errors import BadInput, shorten
from annotation.core.item import Image, Item, Message, digest
from annotation.core.records import NO_GROUNDS, Mapping, Record
from annotation.formats.limits import MAX_ID_LENGTH
from annotation.formats.records.content import read_content
from annotation.formats.records.conversations import read_conversation
from annotation.formats.records.image_files import ImageFiles
from annotation.formats.records.images import ItemImages
from annotation.formats.records.labels import LabelReader
from annotation.formats.records.mapping import PLACEHOLDER, content_columns, taken_columns
from annotation.formats.records.own_export import OwnExport
from annotation.formats.tables.table import Cells, Row, Table
from annotation.formats.tables.values import MISSING, as_text, is_blank, lookup, plain, without

_HASH_LENGTH = 16


class RowReader:
    def __init__(
        self, table: Table, mapping: Mapping, labels: LabelReader, own: OwnExport | None, files: ImageFiles
    ) -> None:
        self._text_only = table.text_only
        self._mapping = mapping
        self._labels = labels
        self._own = own
        self._files = files
        taken = {*taken_columns(mapping), *(own.columns if own else ())}
        self._taken_paths = sorted(taken.difference(table.columns))
        self._taken = taken
        self.metadata_columns = [column for column in table.columns if column not in taken]
        self._item_columns = _item_columns(table, mapping) if mapping.annotator and not own else []
        self._last: tuple[list[object], tuple[Item, list[Image]]] | None = None

    def record(self, row: Row) -> Record:
        """Raises BadInput for a row that cannot be imported."""
        own, mapping, labels = self._own, self._mapping, self._labels
        cells = own.cells(row.cells) if own else row.cells
        item, images = self._long_form_item(row) if self._item_columns else self._item(row, cells)
        messages = item.messages
        votes, final = labels.votes(cells, messages), labels.final(cells, messages)
        verdicts, grounds = labels.verdicts(cells), NO_GROUNDS
        if own and not mapping.labels and not mapping.final:
            votes = own.votes(cells, labels, messages)
            final, grounds = own.final(cells, votes, labels, messages), own.grounds(cells)
        if own and not verdicts:
            verdicts = own.verdicts(cells, labels)
        return Record(row.place, item, images, votes, final, verdicts, grounds)

    def _item(self, row: Row, cells: Cells) -> tuple[Item, list[Image]]:
        mapping, images = self._mapping, ItemImages(self._files)
        messages, spare = self._content(cells, images)
        metadata = self._metadata(row.cells, cells.get("metadata") if self._own else None, spare)
        item_id = self._id(cells) if mapping.id else digest([messages, metadata])[:_HASH_LENGTH]
        group = self._fill(mapping.group, cells) if mapping.group else None
        return Item(item_id, messages, metadata, group), list(images.found.values())

    def _long_form_item(self, row: Row) -> tuple[Item, list[Image]]:
        """An item's rows tend to follow one another, and then it is read once."""
        values = [row.cells.get(column, MISSING) for column in self._item_columns]
        if not self._text_only:
            # Other values never count as the same: to Python 1, 1.0 and true are equal.
            values = [
                value if type(value) in (str, int) or value is MISSING else object() for value in values
            ]
        if self._last is None or self._last[0] != values:
            self._last = values, self._item(row, row.cells)
        return self._last[1]

    def _content(self, cells: Cells, images: ItemImages) -> tuple[list[Message], Cells]:
        if self._mapping.labels_only:
            return [], {}
        if self._own:
            # Here an empty list is no fault: that is how a bare item is exported.
            return read_conversation(cells.get("messages"), images), {}
        return read_content(cells, self._mapping, images)

    def _metadata(self, cells: Cells, exported: object, spare: Cells) -> Cells:
        metadata = {key: value for key, value in cells.items() if key not in self._taken}
        for path in self._taken_paths:
            metadata = without(metadata, path)
        metadata |= spare
        if self._text_only:
            metadata = {key: value for key, value in metadata.items() if value != ""}
        inner = metadata.get("metadata")
        if isinstance(inner, dict) and not inner.keys() & metadata.keys():
            metadata |= metadata.pop("metadata")
        if isinstance(exported, dict):
            metadata = exported | metadata
        elif not is_blank(exported):
            metadata["metadata"] = exported
        for key, value in self._mapping.constants.items():
            if not is_blank(metadata.get(key)) and as_text(metadata[key]) != value:
                raise BadInput(
                    f"--set gives {key!r} the value {value!r}, but the row has "
                    f"{shorten(as_text(metadata[key]))!r}. Choose another key."
                )
            metadata[key] = value
        return {key: plain(value) for key, value in metadata.items()}

    def _id(self, cells: Cells) -> str:
        template = self._mapping.id or ""
        item_id = self._fill(template, cells)
        if item_id is None:
            empty = next(name for name in _names(template, cells) if is_blank(self._value(name, cells)))
            raise BadInput(f"The id is missing: {empty!r} is empty. Fill it in, or choose another --id.")
        if len(item_id) > MAX_ID_LENGTH:
            raise BadInput(f"The id has more than {MAX_ID_LENGTH:,} characters. Choose another --id.")
        return item_id

    def _fill(self, template: str, cells: Cells) -> str | None:
        """A column's text or a filled template; None if any of it is empty."""
        if template in cells:
            value = self._value(template, cells)
            return None if is_blank(value) else as_text(value)
        values = {name: self._value(name, cells) for name in _names(template, cells)}
        if any(map(is_blank, values.values())):
            return None
        if template in values:
            return as_text(values[template])
        return PLACEHOLDER.sub(lambda found: as_text(values[found[1]]), template)

    def _value(self, name: str, cells: Cells) -> object:
        value = lookup(cells, name)
        return self._mapping.constants.get(name) if is_blank(value) else value


def _item_columns(table: Table, mapping: Mapping) -> list[str]:
    """Every column on which a row's item may depend."""
    said = {
        *mapping.labels,
        mapping.annotator,
        mapping.final,
        *mapping.judges.values(),
        *mapping.scores.values(),
    }
    templates = [template for template in (mapping.id, mapping.group) if template]
    named = [*content_columns(mapping), *templates, *PLACEHOLDER.findall(" ".join(templates))]
    return [
        column
        for column in table.columns
        if column not in said or any(f"{name}.".startswith(f"{column}.") for name in named)
    ]


def _names(template: str, cells: Cells) -> list[str]:
    return [template] if template in cells else PLACEHOLDER.findall(template) or [template]
