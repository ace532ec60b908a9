"""A rubric as a table, and the titles under which its parts are offered."""

from collections.abc import Sequence

from annotation.core.rubric import Question, Rubric
from pages.parts.figures import table


def rubric_table(rubric: Rubric) -> None:
    positive = rubric.group(rubric.positive)
    table(
        ["Label", "Positive", "Definition"],
        [(option.title, option.id in positive, option.definition) for option in rubric.main.labels],
    )


def label_titles(question: Question, labels: Sequence[str]) -> dict[str, str]:
    return _distinct({label: question.title_of(label) for label in labels})


def question_titles(questions: Sequence[Question]) -> dict[str, str]:
    return _distinct({question.id: question.title for question in questions})


def _distinct(titles: dict[str, str]) -> dict[str, str]:
    """By id. A select box or a chart's axis takes two with one title for the same, so then ids stand in."""
    return titles if len(set(titles.values())) == len(titles) else {one: one for one in titles}
