"""The keys of a rubric file and the shape of their values."""

from typing import Annotated, Any, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails

from annotation.core.errors import choices, shorten
from annotation.core.rubric import QuestionType
from annotation.formats.rubrics.rubric_document import Mistake

Names = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class _Entry(BaseModel):
    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _blank_is_unset(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return {key: value for key, value in given.items() if value != "" or key not in cls.model_fields}


class LabelEntry(_Entry):
    id: str
    title: str = ""
    aliases: Names = []
    definition: str = ""
    borderline: str = ""
    example: str = ""


Label = Annotated[
    LabelEntry, BeforeValidator(lambda value: {"id": value} if isinstance(value, str) else value)
]


class WhenEntry(_Entry):
    question: str | None = None
    labels: Names | None = None
    unless: Names | None = None


class QuestionEntry(_Entry):
    id: str
    title: str = ""
    type: QuestionType = "single"
    labels: list[Label] = []
    required: bool | None = None
    settle: bool = False
    when: WhenEntry | None = None
    help: str = ""


class RubricEntry(_Entry):
    name: str = ""
    title: str = ""
    guidelines: str = ""
    positive: str | None = None
    groups: dict[str, Names] = {}
    questions: list[QuestionEntry]


_ENTRIES: dict[str, type[_Entry]] = {"questions": QuestionEntry, "labels": LabelEntry, "when": WhenEntry}
_SHAPES = {
    "string_type": "text. Put quotes around text that holds a colon or begins with a bracket",
    "list_type": "a list. Write [a, b], or begin each entry with a dash on a line of its own",
    "dict_type": "a mapping. Write `name: [label, label]` on a line for each group",
    "bool_type": "true or false",
    "bool_parsing": "true or false",
}


def read_entries(content: object) -> RubricEntry:
    try:
        return RubricEntry.model_validate(content)
    except ValidationError as error:
        # A misspelt key is also a missing one, and the spelling is the cause.
        first = min(error.errors(), key=lambda details: details["type"] != "extra_forbidden")
        raise Mistake(first["loc"], _explain(first)) from None


def _explain(details: ErrorDetails) -> str:
    keys = [step for step in details["loc"] if isinstance(step, str)]
    key = shorten(keys[-1]) if keys else ""
    subject = repr(key) if keys else "A rubric"
    if keys and isinstance(details["loc"][-1], int):
        subject = f"Each entry of {subject}"
    match details["type"]:
        case "extra_forbidden":
            return f"There is no key {key!r} here. {choices(key, _known_keys(keys[:-1]))}"
        case "missing":
            return f"{subject} is missing or empty. Add it."
        case "literal_error":
            wrong = shorten(str(details["input"]))
            return f"There is no question type {wrong!r}. {choices(wrong, get_args(QuestionType))}"
        case "model_type":
            return f"{subject} must be lines of `key: value`. The keys are: {', '.join(_known_keys(keys))}."
    return f"{subject} must be {_SHAPES.get(details['type'], 'written as in docs/rubrics.md')}."


def _known_keys(parents: list[str]) -> list[str]:
    return list((_ENTRIES[parents[-1]] if parents else RubricEntry).model_fields)
