"""The states of new items. Most are answered in one of a few ways, so each way is derived once."""

from annotation.core.assignment import labels_needed
from annotation.core.gold import ItemState, derive, main_votes
from annotation.core.label import History
from annotation.core.project import Project
from db.connection import floatless_json

_MOST_PATTERNS = 5000
_LONGEST_PATTERN = 2000


class FirstStates:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._by_pattern: dict[tuple[bool, int, str], ItemState] = {}

    def of(self, history: History) -> ItemState:
        """What `derive` gives, for a history that holds nothing but what one import brings."""
        project = self._project
        if history.adjudications:
            return derive(history, project)
        current = history.current() if history.labels else []
        said = floatless_json([(label.answers, label.flagged) for label in current])
        pattern = history.has_content, labels_needed(history.item, project.settings), said
        like = self._by_pattern.get(pattern)
        if like is None:
            like = derive(history, project)
            if len(said) <= _LONGEST_PATTERN and len(self._by_pattern) < _MOST_PATTERNS:
                self._by_pattern[pattern] = like
        if not current:
            return like
        votes = main_votes(current, project.rubric.main.id)
        return ItemState(
            like.state, like.why, like.label, like.answers, like.labels, like.wanted, votes, None
        )
