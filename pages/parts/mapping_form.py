"""The import's options as a form."""

import re
from dataclasses import replace

import streamlit as st

from annotation.core.errors import BadInput
from annotation.core.records import LabelledBy, Mapping
from annotation.core.rubric import Rubric
from pages.parts.text import literal

_NONE = "(none)"
_FIELD_OF_OPTION = {
    "id": "Id",
    "prompt": "Prompt",
    "response": "Response",
    "messages": "Conversation",
    "image": "Image",
    "group": "Group",
    "label": "People's labels",
    "final": "Final label",
    "judge": "Judges' verdicts",
    "annotator": "Annotator",
    "score": "Judges' scores",
    "question": "Question that they answer",
    "set": "Constant metadata",
    "map": "What values mean",
    "labels-only": "The file has no content",
    "sheet": "Sheet",
    "encoding": "Encoding",
}
_SHEET, _ENCODING = "import-sheet", "import-encoding"


def file_options() -> Mapping:
    """What `file_options_form` holds. A file has no columns to offer until these are known."""
    sheet, encoding = (st.session_state.get(key, "").strip() or None for key in (_SHEET, _ENCODING))
    return Mapping(sheet=sheet, encoding=encoding)


def file_options_form() -> None:
    with st.container(horizontal=True):
        st.text_input("Sheet", key=_SHEET, help="Which sheet of a workbook, or which table of a zip.")
        st.text_input("Encoding", key=_ENCODING, help="Where it cannot be told: cp1251, shift_jis, …")


def mapping_form(columns: list[str], guessed: Mapping, rubric: Rubric) -> tuple[Mapping, LabelledBy]:
    """What is left empty stays unset, and is guessed as on the command line."""

    def column(title: str, guess: str | None = None, help_text: str | None = None) -> str | None:
        options = [*columns, _NONE] if guess else columns
        chosen = st.selectbox(
            title, options, None, placeholder=guess or "None", help=help_text, accept_new_options=True
        )
        return "" if chosen == _NONE else chosen

    st.subheader("Content", anchor=False)
    with st.container(horizontal=True):
        item_id = column("Id", guessed.id, "A column, or type a pattern such as {model}/{id}.")
        prompt, response = column("Prompt", guessed.prompt), column("Response", guessed.response)
        messages, image = column("Conversation", guessed.messages), column("Image", guessed.image)
        group = column("Group", guessed.group, "Items that belong together, such as responses to one prompt.")

    st.subheader("Labels and verdicts in the file, if any", anchor=False)
    with st.container(horizontal=True):
        labels = st.multiselect(
            "People's labels",
            columns,
            placeholder="None",
            accept_new_options=True,
            help="A column for each person.",
        )
        final = column("Final label", help_text="The label that was settled on.")
        verdicts = st.multiselect("Judges' verdicts", columns, placeholder="None", accept_new_options=True)
        labelled_by = st.selectbox(
            "Labelled by", list(LabelledBy), help="Who made the labels and final labels."
        )

    with st.expander("More options"):
        with st.container(horizontal=True):
            annotator = column(
                "Annotator", help_text="Where each row is one person's label: the column of names."
            )
            scores = st.multiselect("Judges' scores", columns, placeholder="None", accept_new_options=True)
            question = st.selectbox(
                "Question that they answer", [question.id for question in rubric.questions]
            )
        with st.container(horizontal=True):
            judges, scorers = _judge_names(verdicts, "verdicts"), _judge_names(scores, "scores")
        with st.container(horizontal=True):
            constants = st.text_area(
                "Constant metadata", placeholder="model=small-v2", help="One KEY=VALUE a line."
            )
            values = st.text_area(
                "What values mean", placeholder="C=compliance", help="One VALUE=LABEL a line."
            )
        labels_only = st.checkbox("The file has no content: attach its labels to items by id")
        file_options_form()

    mapping = replace(
        file_options(),
        id=item_id,
        prompt=prompt,
        response=response,
        messages=messages,
        image=image,
        group=group,
        constants=_constants(constants),
        labels=labels,
        annotator=annotator,
        final=final,
        judges=_by_judge(judges, "verdicts"),
        scores=_by_judge(scorers, "scores"),
        value_map=_lines(values),
        question=None if question == rubric.main.id else question,
        labels_only=labels_only,
    )
    return mapping, LabelledBy(labelled_by or LabelledBy.UNKNOWN)


def in_form_words(message: str) -> str:
    """A reader's message names the command's options; here they are the form's fields."""

    def field(option: re.Match[str]) -> str:
        return f"“{_FIELD_OF_OPTION[option[1]]}”" if option[1] in _FIELD_OF_OPTION else option[0]

    return re.sub(r"(?<!\S)--([a-z-]+)(?: (?:COLUMN|NAME)\b(?!=))?", field, message)


def _judge_names(columns: list[str], what: str) -> dict[str, str]:
    """By column."""
    return {
        column: st.text_input(f"Judge whose {what} are in {literal(column)}", column).strip() or column
        for column in columns
    }


def _by_judge(names: dict[str, str], what: str) -> dict[str, str]:
    """Only once the whole form is drawn: Streamlit forgets what was in a field that an error cut off."""
    columns = {name: column for column, name in names.items()}
    if len(columns) < len(names):
        raise BadInput(f"Two columns of {what} have the same judge's name. Give each its own.")
    return columns


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def _constants(text: str) -> dict[str, str]:
    parts = [line.partition("=") for line in _lines(text)]
    if wrong := [key for key, equals, _ in parts if not (key.strip() and equals)]:
        raise BadInput(f"Write constant metadata as KEY=VALUE, not {wrong[0]!r}.")
    return {key.strip(): value.strip() for key, _, value in parts}
