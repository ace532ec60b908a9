"""Writes Parquet, with images in a column of their own, as Hugging Face stores them."""

import json
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from annotation.core.item import Image, field_text, image_hashes
from annotation.formats import limits
from annotation.formats.exports.export_job import ExportJob
from annotation.formats.exports.export_lines import Line, replace_images
from annotation.formats.exports.export_table import IMAGES, line_to_row, table_columns
from annotation.formats.tables.table import Cells

_GROUP_ROWS = 2000
_GROUP_BYTES = 16 * limits.MB
_TYPES = {bool: pa.bool_(), int: pa.int64(), float: pa.float64()}
# Their type must not depend on whether this export has a value for them.
_ALWAYS_NUMBERS = ("inclusion_probability", "score")
_IMAGE_TYPE = pa.list_(pa.struct([("bytes", pa.binary()), ("path", pa.string())]))
_IMAGE_FEATURE = {"huggingface": json.dumps({"info": {"features": {IMAGES: [{"_type": "Image"}]}}})}


def write_parquet(path: Path, job: ExportJob) -> int:
    return write_lines(path, job, schema_of(job), job.lines())


def schema_of(job: ExportJob) -> Any:
    """A column is text unless all its values are of one plain type."""
    kinds: defaultdict[str, set[type]] = defaultdict(set)
    has_images = False
    for line in job.lines():
        has_images = has_images or any(image_hashes(line.get("messages", [])))
        for column, cell in line_to_row(line, job.rubric).items():
            fits = not isinstance(cell, int) or -(2**63) <= cell < 2**63
            kinds[column].update([] if cell is None else [type(cell) if fits else str])
    fields = []
    for column in table_columns(job.what, job.rubric, [dict(kinds)]):
        found = {float} if column in _ALWAYS_NUMBERS else kinds[column]
        fields.append((column, _TYPES.get(found.pop(), pa.string()) if len(found) == 1 else pa.string()))
    return pa.schema([*fields, (IMAGES, _IMAGE_TYPE)], _IMAGE_FEATURE) if has_images else pa.schema(fields)


def write_lines(path: Path, job: ExportJob, schema: Any, lines: Iterable[Line]) -> int:
    texts = {field.name for field in schema if pa.types.is_string(field.type)}
    group: list[Cells] = []
    count = size = 0
    with path.open("xb") as file, pq.ParquetWriter(file, schema, compression="zstd") as writer:
        for line in lines:
            row, images = _row(line, job)
            row |= {name: field_text(row[name]) for name in texts if row.get(name) is not None}
            row[IMAGES] = [{"bytes": image.data, "path": _file_name(image)} for image in images]
            group.append(row)
            count += 1
            size += sum(len(row.get(name) or "") for name in texts) + sum(len(one.data) for one in images)
            if len(group) >= _GROUP_ROWS or size >= _GROUP_BYTES:
                writer.write_table(pa.Table.from_pylist(group, schema))
                group, size = [], 0
        if group:
            writer.write_table(pa.Table.from_pylist(group, schema))
    return count


def _row(line: Line, job: ExportJob) -> tuple[Cells, list[Image]]:
    """In `messages`, an image is its position in the row's images."""
    images: list[Image] = []

    def position(part: Line) -> Line:
        images.append(job.image(part["sha256"]))
        return {"type": "image", "index": len(images) - 1, "media_type": images[-1].media_type}

    return line_to_row(replace_images(line, position), job.rubric), images


def _file_name(image: Image) -> str:
    return f"{image.sha256}.{image.media_type.removeprefix('image/')}"
