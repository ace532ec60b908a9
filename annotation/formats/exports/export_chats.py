"""Chats as JSON Lines, `{"messages": […]}` each, which is what fine-tuning services take."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from annotation.core.errors import BadInput
from annotation.formats.whole_file import written_whole


def write_chats(path: Path, chats: Iterable[list[dict[str, Any]]]) -> None:
    """Whole or not at all."""
    if path.suffix.lower() != ".jsonl":
        raise BadInput(f"{path}: the name must end in .jsonl.")
    with written_whole(path) as aside, aside.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(json.dumps({"messages": chat}) + "\n" for chat in chats)
