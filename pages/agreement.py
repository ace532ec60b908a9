"""How well people agree, and on which items they do not."""

import streamlit as st

from annotation.core.figure import Undefined
from annotation.core.rubric import Question
from annotation.workflows import agreement as workflow
from annotation.workflows import projects
from annotation.workflows.agreement import MIN_SHARED, Agreement
from pages.parts.charts import heat_map, intervals, titles
from pages.parts.colours import label_colour
from pages.parts.context import Context
from pages.parts.figures import figure_card, in_table, table
from pages.parts.frame import empty, heading
from pages.parts.items import item_list
from pages.parts.text import literal


def agreement(context: Context) -> None:
    heading(context, "Agreement", "How far people give the same label, before anybody adjudicates.")
    rubric = context.project.rubric
    question = rubric.question(st.session_state.get(context.key("question")))
    field = st.session_state.get(context.key("agreement-by"))
    report = workflow.agreement(context.actor, context.name, question.id, [field] if field else [])
    result = report.overall

    figures, words = st.columns([3, 2], gap="medium")
    with figures, st.container(horizontal=True):
        _headline(result)
    with words:
        if len(rubric.questions) > 1:
            ids = [one.id for one in rubric.questions]
            st.selectbox(
                "Question",
                ids,
                format_func=lambda one: rubric.question(one).title,
                key=context.key("question"),
                label_visibility="collapsed",
            )
        st.markdown(literal(result.summary))
    if isinstance(result.percent, Undefined):
        if question == rubric.main:
            empty(context, "Agreement needs items that two people or more have labelled.", "label", "Label")
        return

    if result.confusion:
        _confusion(context, question, result)
    else:
        _options(question, result)
    pairs, groups = st.columns(2, gap="large")
    with pairs:
        _pairs(result)
    with groups:
        st.subheader("By field", anchor=False)
        fields = projects.fields(context.actor, context.name)
        st.selectbox(
            "Field",
            fields,
            None,
            key=context.key("agreement-by"),
            placeholder="Choose a field",
            label_visibility="collapsed",
        )
        if report.rows:
            table(
                ["Value", "Alpha (95% interval)", "Percent agreement"],
                [
                    (by[field or ""], in_table(group.alpha), in_table(group.percent, percent=True))
                    for by, group in report.rows
                ],
            )


def _headline(result: Agreement) -> None:
    if result.overlap:
        figure_card(
            "Overlap of spans", result.overlap, "The mean F1, over characters, of two people's spans."
        )
        return
    explanation = "Agreement beyond chance: 1 is perfect, and 0 is what guessing would give."
    figure_card(f"Krippendorff's alpha ({result.level})", result.alpha, explanation, approximate=True)
    figure_card(
        "Percent agreement", result.percent, "How often two people gave an item the same label.", percent=True
    )


def _confusion(context: Context, question: Question, result: Agreement) -> None:
    ids = [row.label for row in result.labels]
    names = titles(question, ids)
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("Which labels get confused", anchor=False)
        st.caption("Items that were given both labels. Click a cell to list them.")
        cell = heat_map(
            names, result.confusion, None, None, context.key(f"confusion-{question.id}"), symmetric=True
        )
    with right:
        st.subheader("Agreement on each label", anchor=False)
        st.caption("When one person chose it, how often another did too.")
        rows = zip(names, result.labels, strict=True)
        intervals([(name, row.agreement, label_colour(i)) for i, (name, row) in enumerate(rows)], "Agreement")

    # The same choice as the chart's, for the keyboard.
    filled = [
        (i, j) for i in range(len(ids)) for j in range(i + 1) if result.confusion[i][j] or (i, j) == cell
    ]
    cell = st.selectbox(
        "Items of a cell",
        filled,
        filled.index(cell) if cell in filled else None,
        format_func=lambda at: (
            f"Only {names[at[0]]}" if at[0] == at[1] else f"{names[at[1]]} and {names[at[0]]}"
        ),
        placeholder="Choose a cell",
        width=420,
    )
    if cell:
        listing = workflow.cell_items(context.actor, context.name, question.id, ids[cell[0]], ids[cell[1]])
        item_list(context, f"cell-{cell}", listing)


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


def _pairs(result: Agreement) -> None:
    st.subheader("Each pair of people", anchor=False)
    if result.pairs:
        rows = [(pair.a, pair.b, in_table(pair.kappa)) for pair in result.pairs]
        table(["One", "Another", "Cohen's kappa (approx. 95% interval)"], rows)
    st.caption(f"Kappa is given for pairs who share at least {MIN_SHARED} items.")
