"""What a new version of a rubric may change, so that every stored label keeps its meaning."""

from collections.abc import Iterator

from annotation.core.errors import BadInput
from annotation.core.rubric import Rubric


def check_revision(old: Rubric, new: Rubric) -> None:
    if faults := list(_faults(old, new)):
        raise BadInput(
            "Stored labels would lose their meaning: "
            + "; ".join(faults)
            + ". Keep every id and change titles or definitions, or start a new project."
        )


def _faults(old: Rubric, new: Rubric) -> Iterator[str]:
    if new.main.id != old.main.id:
        yield f"the first question must stay {old.main.id!r}"
    revised = {question.id: question for question in new.questions}
    for question in old.questions:
        successor = revised.get(question.id)
        if successor is None:
            yield f"the question {question.id!r} is gone"
        elif successor.type != question.type:
            yield f"the question {question.id!r} is no longer of type {question.type}"
        else:
            gone = (label for label in question.label_ids if label not in successor.label_ids)
            yield from (f"the label {label!r} of {question.id!r} is gone" for label in gone)
    for group, labels in old.groups.items():
        kept = set(new.groups.get(group, ())) & set(old.main.label_ids)
        if kept != set(labels):
            yield f"the group {group!r} no longer holds {', '.join(labels)}"
