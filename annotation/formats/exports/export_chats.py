"""Chats as JSON Lines, `{"messages": […]}` each, which is what fine-tuning services take."""

import json
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from annotation.core.errors import BadInput


def write_chats(path: Path, chats: Iterable[list[dict[str, Any]]]) -> None:
    """Whole or not at all."""
    if path.suffix.lower() != ".jsonl":
        raise BadInput(f"{path}: the name must end in .jsonl.")
    try:
        target = path.resolve()
        with TemporaryDirectory(dir=target.parent, prefix=".goldlabel-") as scratch:
            aside = Path(scratch, "new")
            with aside.open("w", encoding="utf-8", newline="\n") as file:
                file.writelines(json.dumps({"messages": chat}) + "\n" for chat in chats)
            aside.replace(target)
    except OSError as error:
        raise BadInput(
            f"{path} cannot be written: {error.strerror or error}. "
            "Check that its folder exists and has room, or choose another place."
        ) from None
