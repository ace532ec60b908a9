"""Draws on all cores."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Generator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial

from annotation.core.errors import BadInput
from annotation.drawing.stimulus import Facts, Sheet, Task, draw

# Fewer are drawn sooner than a process starts.
TASKS_A_WORKER = 16
CHUNK = 4


def draw_all(
    sheet: Sheet, tasks: Sequence[Task], workers: int | None
) -> Generator[list[Facts] | BadInput, None, None]:
    """In the order given. Close it to stop the workers."""
    workers = min(workers or min(_cores(), len(tasks) // TASKS_A_WORKER), len(tasks))
    if workers <= 1:
        yield from map(partial(_attempt, sheet), tasks)
        return
    # A fork would copy the locks that this process's other threads hold.
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _follow_parent)
    try:
        yield from pool.map(partial(_attempt, sheet), tasks, chunksize=CHUNK)
    except BrokenProcessPool:
        raise BadInput("A drawing process was ended, perhaps for lack of memory. Lower --workers.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _attempt(sheet: Sheet, task: Task) -> list[Facts] | BadInput:
    try:
        return draw(sheet, task)
    except BadInput as error:
        return error


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _follow_parent() -> None:
    """Ctrl-C is the parent's to handle. If it is killed, a worker would wait for work for ever."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
