"""A rubric as a table."""

from annotation.core.rubric import Rubric
from pages.parts.figures import table


def rubric_table(rubric: Rubric) -> None:
    positive = rubric.group(rubric.positive)
    table(
        ["Label", "Positive", "Definition"],
        [(option.title, option.id in positive, option.definition) for option in rubric.main.labels],
    )
