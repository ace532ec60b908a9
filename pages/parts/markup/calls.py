"""Pairs tool calls with their results."""

from collections import deque
from typing import Any

from annotation.core.item import Part, ToolResultPart

Block = dict[str, Any]


class Calls:
    """Numbers tool calls and finds the call of each result. Ids may repeat, or be missing."""

    def __init__(self) -> None:
        self._count = 0
        self._batch_start = 1
        self._batch_is_open = False
        self._last_said_after = 0
        self._waiting: dict[tuple[str, str | None], deque[Block]] = {}
        self._answered: set[int] = set()

    def absorbs(self, part: Part, block: Block) -> bool:
        """True for a result that now stands inside its call. One that came later keeps its place."""
        if part["type"] == "tool_call":
            self._add(block, [("id", part["id"]), ("name", part["name"]), ("name", None)])
            return False
        self._batch_is_open = False
        if part["type"] == "tool_result" and (call := self._take(part)):
            block |= {"number": call["number"], "name": block["name"] or call["name"]}
            if call["number"] > self._last_said_after:
                call["result"] = block
                return True
        self._last_said_after = self._count
        return False

    def _add(self, call: Block, keys: list[tuple[str, str | None]]) -> None:
        self._count += 1
        call["number"] = self._count
        if not self._batch_is_open:
            self._batch_start, self._batch_is_open = self._count, True
        for key in keys:
            waiting = self._waiting.setdefault(key, deque())
            # An earlier call that never got its result must not take this one's.
            if waiting and waiting[-1]["number"] < self._batch_start:
                waiting.clear()
            waiting.append(call)

    def _take(self, result: ToolResultPart) -> Block | None:
        waiting = self._waiting.get(("id", result["id"]) if result["id"] else ("name", result["name"]))
        while waiting:
            call = waiting.popleft()
            if call["number"] not in self._answered:
                self._answered.add(call["number"])
                return call
        return None
