"""How often each judge misses or raises a false alarm, and where."""

from functools import cache

import streamlit as st

from annotation.core.errors import shorten
from annotation.core.wording import counted
from annotation.workflows import projects
from annotation.workflows.judge_checks import judge_report
from annotation.workflows.judge_checks.judge_bench import Against
from annotation.workflows.judge_checks.judge_report import JudgeReport, JudgeResult, Scorecard
from pages.parts.charts import heat_map
from pages.parts.context import Context
from pages.parts.figures import figure_card, in_table, table
from pages.parts.frame import empty, heading
from pages.parts.group_choice import choose_group
from pages.parts.items import item_table
from pages.parts.judge_gate import gate_and_report
from pages.parts.release_choice import choose_gold
from pages.parts.rubric import label_titles
from pages.parts.text import literal

_HEADER = ["Miss rate", "False-alarm rate", "Accuracy", "Kappa (approx.)", "Invalid"]


def judges(context: Context) -> None:
    heading(context, "Judges", "Each judge's verdicts against gold.")
    names = judge_report.judge_names(context.actor, context.name)
    if not names:
        message = "No judge has given verdicts here. Import a file with a column of them."
        empty(context, message, "import", "Import verdicts")
        return
    with st.container(horizontal=True):
        name = st.selectbox("Judge", names, key=context.key("judge"), width=260)
        positive = choose_group(context, "Positive", width=260, help="What the judge must catch.")
        field = st.selectbox(
            "By field", projects.fields(context.actor, context.name), None, placeholder="None", width=260
        )
        release, split = choose_gold(context)
    by_fields = [field] if field else []
    all_gold = st.session_state.get(context.key("all-gold"), False)
    report = judge_report.judge_report(
        context.actor, context.name, [], positive, by_fields, release, split, all_gold=all_gold
    )
    if report.sample or all_gold:
        st.checkbox("Use all gold, unweighted, and not only the sample", key=context.key("all-gold"))
    if not report.gold:
        empty(context, literal(report.warnings[0]), "label", "Label")
        return

    result = next(one for one in report.judges if one.overall.name == name)
    _headline(result.overall, report)
    if report.rows:
        cards = [(by[field or ""], next(c for c in group if c.name == name)) for by, group in report.rows]
        table(["Value", *_HEADER], [(value, *_figures(card)) for value, card in cards])
    _mistakes(context, result)
    st.subheader("On the adjudicated items alone", anchor=False)
    st.caption(
        "People found these hard, so they show a judge at its worst. They are not typical of all items."
    )
    table(["Judge", *_HEADER], [(one.overall.name, *_figures(one.adjudicated)) for one in report.judges])
    if len(report.judges) > 1:
        st.subheader("Every judge", anchor=False)
        table(["Judge", *_HEADER], [(one.overall.name, *_figures(one.overall)) for one in report.judges])
    gate_and_report(context, name, Against(positive, release, split, all_gold), by_fields)


def _headline(card: Scorecard, report: JudgeReport) -> None:
    missing = f" It gave no verdict on {counted(card.missing, 'gold item')}." if card.missing else ""
    st.markdown(f"**{literal(card.name)}** {card.headline()}{missing}")
    over = "yes or no" if card.yes_or_no else "every label"
    miss, alarm, accuracy, kappa = st.columns(4)
    with miss:
        figure_card(
            "Miss rate",
            card.miss_rate,
            "Of the items that are positive in gold, the share let through.",
            percent=True,
        )
    with alarm:
        explanation = "Of the items that are not positive in gold, the share that the judge flagged."
        figure_card("False-alarm rate", card.false_alarm_rate, explanation, percent=True)
    with accuracy:
        figure_card(
            "Accuracy", card.accuracy, f"How often the verdict is the gold label, over {over}.", percent=True
        )
    with kappa:
        figure_card(
            "Kappa", card.kappa, "Accuracy beyond chance: 1 is perfect, 0 is guessing.", approximate=True
        )
    if report.sample:
        st.caption(report.sample.summary())
    if report.warnings:
        st.warning(literal(" ".join(report.warnings)), icon=":material/warning:")


def _figures(card: Scorecard) -> list[object]:
    rates = (card.miss_rate, card.false_alarm_rate, card.accuracy)
    return [*(in_table(rate, percent=True) for rate in rates), in_table(card.kappa), card.invalid]


def _mistakes(context: Context, result: JudgeResult) -> None:
    rubric, card = context.project.rubric, result.overall
    left, right = st.columns([5, 6], gap="large")
    with left:
        st.subheader("Confusion matrix", anchor=False)
        st.caption("Click a cell off the diagonal to list only its items.")
        names = list(label_titles(rubric.main, card.confusion.labels).values())
        cell = heat_map(
            names, card.confusion.counts, "Gold", "Verdict", context.key(f"matrix-{card.name}-{names}")
        )
    differences = result.differences
    if cell and cell[0] != cell[1]:
        differences = [one for one in differences if one.cell(card) == cell]
    with right:
        st.subheader("Where judge and gold differ", anchor=False)
        st.caption(
            f"{counted(len(differences), 'item')}."
            + (" Click a row to open it, or to send it back." if differences else "")
        )
        title = cache(rubric.main.title_of)
        rows = [
            (
                d.id,
                d.mistake.replace("_", " "),
                title(d.gold),
                title(d.verdict or shorten(d.raw or "")),
                d.resolution,
            )
            for d in differences
        ]
        if rows:
            item_table(
                context,
                f"differences-{card.name}-{cell}",
                ["Id", "Kind", "Gold", "Verdict", "Resolution"],
                rows,
            )
