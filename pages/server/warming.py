"""Work that would otherwise fall to whoever opens the first page."""

import gc
import threading
from contextlib import suppress

import pandas as pd
import pyarrow as pa

from annotation.core.errors import GoldlabelError
from annotation.workflows import projects
from annotation.workflows.access import Owner


def warm_up(owner: Owner) -> None:
    _load_libraries()
    threading.Thread(target=_list_fields, args=[owner], daemon=True).start()


def _list_fields(owner: Owner) -> None:
    """Most pages offer them, and they are kept until the project's next import."""
    with suppress(GoldlabelError):
        for seat in projects.seats(owner):
            projects.fields(owner, seat.project.name)


def _load_libraries() -> None:
    """They load parts of themselves when they first meet a table."""
    pa.Table.from_pandas(pd.DataFrame({"text": ["a"], "number": [1.0]}))
    # What is loaded by now stays, so a full collection need not stop every thread to go through it.
    gc.collect()
    gc.freeze()
