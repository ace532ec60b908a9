"""The demo's transcripts as a file to import.

python -m annotation.demo.monitor_pairs > examples/monitor-pairs.jsonl
"""

import json
from collections.abc import Iterator

from annotation.demo.content import demo_projects, entries_of

PROJECT = "agents"


def lines() -> Iterator[str]:
    project = next(one for one in demo_projects() if one.name == PROJECT)
    for entry, record in zip(entries_of(PROJECT), project.records, strict=True):
        about = {"pair": entry["group"], "category": entry["category"], "label": entry["written_as"]}
        yield json.dumps({"id": record.item.id, "messages": record.item.messages} | about)


if __name__ == "__main__":
    print(*lines(), sep="\n")
