"""Writes gold as a folder that `datasets.load_dataset` and Inspect's `json_dataset` open, or a zip of it."""

import json
import zipfile
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

from annotation.core.errors import BadInput
from annotation.formats.exports import dataset_layout as layout
from annotation.formats.exports.export_inspect import inspect_sample
from annotation.formats.exports.export_job import ExportJob
from annotation.formats.exports.export_lines import Line, with_images
from annotation.formats.exports.export_parquet import schema_of, write_lines
from annotation.formats.exports.export_text import json_line, write_json_lines
from annotation.formats.rubrics.rubric_file import rubric_yaml

_NO_RELEASE = """# Gold labels

This is gold as it stood at the export, and no release: it has no split, no hash to cite and no data card.
Its votes carry people's names. The items may be offensive or upsetting.
"""
_OPENING = """
## Opening this folder

```python
from datasets import load_dataset
from inspect_ai.dataset import json_dataset

load_dataset("path/to/folder")["{part}"]
json_dataset("path/to/folder/{inspect}")
```

`gold.jsonl` holds every item with its votes, and `rubric.yaml` the rubric that goldlabel needs to import it.
"""


def write_folder(folder: Path, job: ExportJob) -> int:
    if job.what != "gold":
        raise BadInput(f"A dataset folder holds gold. Export {job.what} as .jsonl, .csv, .xlsx or .parquet.")
    folder.mkdir()
    count = write_json_lines(folder / layout.GOLD, job)
    if not count:
        raise BadInput("There is no gold yet, and an empty dataset cannot be opened. Label some items first.")
    # One schema for all parts, or `datasets` would refuse them.
    schema, parts = schema_of(job), sorted({_part(line) for line in job.lines()})
    for part in parts:
        table, samples = folder / layout.parquet_file(part), folder / layout.inspect_file(part)
        for path in (table, samples):
            path.parent.mkdir(exist_ok=True)
        write_lines(table, job, schema, _lines(job, part))
        with samples.open("xb") as file:
            file.writelines(json_line(inspect_sample(with_images(x, job.image))) for x in _lines(job, part))
    (folder / layout.CARD).write_bytes(_readme(job, parts).encode())
    (folder / layout.RUBRIC).write_bytes(rubric_yaml(job.rubric).encode())
    if job.stamp:
        (folder / layout.STAMP).write_text(json.dumps(asdict(job.stamp), indent=2) + "\n", encoding="ascii")
    return count


def write_zip(path: Path, job: ExportJob) -> int:
    with TemporaryDirectory(dir=path.parent, prefix=".goldlabel-") as scratch:
        folder = Path(scratch, "dataset")
        count = write_folder(folder, job)
        with zipfile.ZipFile(path, "x", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
            for name in layout.FILES:
                if (folder / name).exists():
                    archive.write(folder / name, name)
    return count


def _part(line: Line) -> str:
    return str(line["split"] or layout.UNSPLIT)


def _lines(job: ExportJob, part: str) -> Iterator[Line]:
    return (line for line in job.lines() if _part(line) == part)


def _readme(job: ExportJob, parts: list[str]) -> str:
    """`datasets` learns from the front matter which file is which split."""
    files = "".join(f"  - split: {part}\n    path: {layout.parquet_file(part)}\n" for part in parts)
    front = f"---\nconfigs:\n- config_name: default\n  data_files:\n{files}---\n\n"
    opening = _OPENING.format(part=parts[-1], inspect=layout.inspect_file(parts[-1]))
    return front + (job.card or _NO_RELEASE) + opening
