"""Writes gold as a folder that `datasets.load_dataset` and Inspect's `json_dataset` open, or a zip of it."""

import json
import zipfile
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from annotation.core.errors import BadInput
from annotation.formats.exports import dataset_layout as layout
from annotation.formats.exports.export_inspect import inspect_sample
from annotation.formats.exports.export_job import ExportJob
from annotation.formats.exports.export_lines import with_images
from annotation.formats.exports.export_parquet import ParquetRows
from annotation.formats.exports.export_text import json_line
from annotation.formats.exports.spool import Spool
from annotation.formats.rubrics.rubric_file import rubric_yaml
from annotation.formats.tables.table import Cells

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
    sizes = _write_data(folder, job)
    if not sizes:
        raise BadInput("There is no gold yet, and an empty dataset cannot be opened. Label some items first.")
    (folder / layout.CARD).write_bytes(_readme(job, sorted(sizes)).encode())
    (folder / layout.RUBRIC).write_bytes(rubric_yaml(job.rubric).encode())
    if job.stamp:
        (folder / layout.STAMP).write_text(json.dumps(asdict(job.stamp), indent=2) + "\n", encoding="ascii")
    return sum(sizes.values())


def write_zip(path: Path, job: ExportJob) -> int:
    with TemporaryDirectory(dir=path.parent, prefix=".goldlabel-") as scratch:
        folder = Path(scratch, "dataset")
        count = write_folder(folder, job)
        with zipfile.ZipFile(path, "x", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
            for name in layout.FILES:
                if (folder / name).exists():
                    archive.write(folder / name, name)
    return count


def _write_data(folder: Path, job: ExportJob) -> dict[str, int]:
    """Returns the number of lines in each part."""
    # One schema for all parts, or `datasets` would refuse them.
    table = ParquetRows(job)
    rows: dict[str, Spool[Cells]] = {}
    samples: dict[str, IO[bytes]] = {}
    with ExitStack() as files:
        gold = files.enter_context((folder / layout.GOLD).open("xb"))
        for line in job.lines:
            part, whole = line["split"] or layout.UNSPLIT, with_images(line, job.image)
            if part not in rows:
                rows[part] = files.enter_context(Spool(folder))
                samples[part] = files.enter_context(_new(folder / layout.inspect_file(part)).open("xb"))
            gold.write(json_line(whole, sort_keys=job.stamp is not None))
            samples[part].write(json_line(inspect_sample(whole)))
            table.add(line, rows[part])
        for part, spooled in rows.items():
            table.write(_new(folder / layout.parquet_file(part)), spooled)
    return {part: len(spooled) for part, spooled in rows.items()}


def _new(path: Path) -> Path:
    path.parent.mkdir(exist_ok=True)
    return path


def _readme(job: ExportJob, parts: list[str]) -> str:
    """`datasets` learns from the front matter which file is which split."""
    files = "".join(f"  - split: {part}\n    path: {layout.parquet_file(part)}\n" for part in parts)
    front = f"---\nconfigs:\n- config_name: default\n  data_files:\n{files}---\n\n"
    opening = _OPENING.format(part=parts[-1], inspect=layout.inspect_file(parts[-1]))
    return front + (job.card or _NO_RELEASE) + opening
