"""How well people agree, and on which items they do not."""

import streamlit as st

from annotation.core.colours import label_colour
from annotation.core.figure import Undefined
from annotation.core.rubric import Question
from annotation.workflows import browsing, projects
from annotation.workflows.figures import agreement as workflow
from annotation.workflows.figures.agreement import MIN_SHARED, Agreement, Overview, Pair
from pages.parts.charts import heat_map, intervals
from pages.parts.context import Context
from pages.parts.figures import figure_card, in_table, table
from pages.parts.frame import empty, heading
from pages.parts.items import item_list
from pages.parts.rubric import label_titles, question_titles
from pages.parts.text import literal, messages

MOST_PAIRS = 50


def agreement(context: Context) -> None:
    heading(context, "Agreement", "How far people give the same label, before anybody adjudicates.")
    rubric = context.project.rubric
    question = rubric.question(st.session_state.get(context.key("question")))
    report = workflow.overview(context.actor, context.name, question.id)
    result = report.overall

    comparable = question_titles([one for one in rubric.questions if one.type != "text"])
    if len(comparable) > 1:
        st.segmented_control(
            "Question",
            list(comparable),
            default=rubric.main.id,
            required=True,
            format_func=lambda one: literal(comparable[one]),
            key=context.key("question"),
            label_visibility="collapsed",
        )
    figures, words = st.columns(2, gap="large", vertical_alignment="center")
    with figures, st.container(horizontal=True):
        _headline(result)
    words.markdown(literal(result.summary))
    if isinstance(result.percent, Undefined):
        if question == rubric.main:
            empty(context, "Agreement needs items that two people or more have labelled.", "label", "Label")
        return

    if result.confusion:
        _confusion(context, question, report)
    else:
        _options(question, result)
    labels, pairs = st.columns(2, gap="large")
    with labels:
        _each_label(question, result)
    with pairs:
        _pairs(context, report.pairs())
    _by_field(context, question)


@st.fragment
def _by_field(context: Context, question: Question) -> None:
    """A fragment, so that a choice leaves the rest of the page as it is."""
    with messages():
        st.subheader("By field", anchor=False)
        field = st.selectbox(
            "Field",
            projects.fields(context.actor, context.name),
            None,
            key=context.key("agreement-by"),
            placeholder="Choose a field",
            label_visibility="collapsed",
            width=260,
        )
        if field:
            rows = workflow.by_field(context.actor, context.name, question.id, field)
            table(
                ["Value", "Alpha (approx. 95% interval)", "Percent agreement"],
                [
                    (value, in_table(group.alpha), in_table(group.percent, percent=True))
                    for value, group in rows
                ],
            )


def _headline(result: Agreement) -> None:
    if result.overlap:
        figure_card(
            "Overlap of spans", result.overlap, "The mean F1, over characters, of two people's spans."
        )
        return
    explanation = (
        f"Agreement beyond chance ({result.level}): 1 is perfect, and 0 is what guessing would give."
    )
    figure_card("Krippendorff's alpha", result.alpha, explanation, approximate=True)
    figure_card(
        "Percent agreement", result.percent, "How often two people gave an item the same label.", percent=True
    )


def _confusion(context: Context, question: Question, report: Overview) -> None:
    ids, counts = question.label_ids, report.overall.confusion
    names = list(label_titles(question, ids).values())
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("Which labels get confused", anchor=False)
        st.caption("Items that were given both labels. Click a cell to list them.")
        clicked = heat_map(names, counts, None, None, context.key(f"confusion-{question.id}"), symmetric=True)
    # The same choice as the chart's, for the keyboard. The commonest confusion comes first.
    cells = [(i, j) for i in range(len(ids)) for j in range(i + 1) if counts[i][j] or (i, j) == clicked]
    cells.sort(key=lambda at: (at != clicked, at[0] == at[1], -counts[at[0]][at[1]]))
    with right:
        st.subheader("The items of a cell", anchor=False)
        row, column = st.selectbox(
            "Items that were given",
            cells,
            label_visibility="collapsed",
            format_func=lambda at: (
                f"Only {names[at[0]]}" if at[0] == at[1] else f"{names[at[1]]} and {names[at[0]]}"
            ),
        )
        listing = browsing.items_among(
            context.actor, context.name, report.cell(ids[row], ids[column]).tolist()
        )
        item_list(context, f"cell-{row}-{column}", listing)


def _each_label(question: Question, result: Agreement) -> None:
    st.subheader("Agreement on each label", anchor=False)
    st.caption("When one person chose it, how often another did too.")
    names, rows = label_titles(question, question.label_ids), enumerate(result.labels)
    intervals([(names[row.label], row.agreement, label_colour(place)) for place, row in rows], "Agreement")


def _options(question: Question, result: Agreement) -> None:
    st.subheader("Each option", anchor=False)
    table(
        ["Option", "Times ticked", "Alpha (95% interval)", "Another ticked it too"],
        [
            (
                question.title_of(row.label),
                row.count,
                row.alpha and in_table(row.alpha),
                in_table(row.agreement, percent=True),
            )
            for row in result.labels
        ],
    )


def _pairs(context: Context, pairs: list[Pair]) -> None:
    st.subheader("Each pair of people", anchor=False)
    about = f"Kappa is given for pairs who share at least {MIN_SHARED} items."
    if len(pairs) <= MOST_PAIRS:
        st.caption(about)
    else:
        st.caption(f"{about} Among {len(pairs):,} pairs, some are low by chance: mind the intervals.")
        person = st.selectbox(
            "Pairs of",
            sorted({pair.a for pair in pairs} | {pair.b for pair in pairs}),
            None,
            key=context.key("pairs-of"),
            placeholder=f"The {MOST_PAIRS} lowest. Choose a person for all of theirs",
            label_visibility="collapsed",
        )
        pairs = sorted(pairs, key=lambda pair: 2 if pair.kappa.value is None else pair.kappa.value)
        pairs = [pair for pair in pairs if person in (pair.a, pair.b)] if person else pairs[:MOST_PAIRS]
    if pairs:
        rows = [(pair.a, pair.b, in_table(pair.kappa)) for pair in pairs]
        table(["One", "Another", "Cohen's kappa (approx. 95% interval)"], rows)
    else:
        st.markdown("No two people share so many yet.")
