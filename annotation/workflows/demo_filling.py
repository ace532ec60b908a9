"""Fills a workspace with the demo's projects, through the workflows that people use."""

from dataclasses import replace

from annotation.core.label import Task
from annotation.core.people import Role
from annotation.core.project import Settings
from annotation.core.records import LabelledBy
from annotation.demo import survey, tiers
from annotation.demo.content import ANNOTATORS, DemoProject, demo_projects
from annotation.workflows import projects, team
from annotation.workflows.access import Owner
from annotation.workflows.exports.releasing import make_release
from annotation.workflows.figures.sampling import draw_sample
from annotation.workflows.imports.importing import import_records
from annotation.workflows.labelling.answering import Submission, answer_by_id
from annotation.workflows.rubrics import built_in_rubric

ADJUDICATOR = "synthetic-adjudicator"
WARNING = (
    "This is the demo, and everything in it is harmless. In a real project this screen warns annotators "
    "of what they may see. You can skip any item, at no cost to you."
)


def fill(owner: Owner) -> None:
    team.invite(owner, ADJUDICATOR, Role.ADJUDICATOR)
    for demo in demo_projects():
        _add_labelled(owner, demo)
    _add_survey(owner)
    _add_tiers(owner)
    team.revoke_links(owner, ADJUDICATOR)
    for name in ANNOTATORS:
        team.set_role(owner, name, Role.ANNOTATOR)


def _add_labelled(owner: Owner, demo: DemoProject) -> None:
    _start(owner, demo.name, demo.rubric)
    unsettled = [replace(record, final=None) for record in demo.records]
    import_records(owner, demo.name, "synthetic demo data", unsettled, LabelledBy.MODEL)
    projects.change_settings(owner, demo.name, category_field="topic")
    # One release before the disputes are settled and one after, so that there is a change to look at.
    make_release(owner, demo.name)
    settled = [(record.item.id, record.final) for record in demo.records if record.final]
    for number, (item_id, final) in enumerate(settled):
        submission = Submission(
            Task.ADJUDICATE,
            answers=final,
            note=demo.reasons[item_id],
            pin=number == 0,
            unclear=number == 1,
        )
        answer_by_id(Owner(owner.workspace, ADJUDICATOR), demo.name, item_id, submission)
    make_release(owner, demo.name)


def _add_survey(owner: Owner) -> None:
    _start(owner, survey.NAME, survey.RUBRIC)
    records = survey.records()
    bare = [replace(record, votes=[]) for record in records]
    import_records(owner, survey.NAME, "synthetic demo data", bare, LabelledBy.MODEL)
    sampled = survey.labelled(records, draw_sample(owner, survey.NAME, survey.SAMPLE_SIZE))
    import_records(owner, survey.NAME, "synthetic demo labels", sampled, LabelledBy.MODEL)


def _add_tiers(owner: Owner) -> None:
    _start(owner, tiers.NAME, tiers.RUBRIC)
    import_records(owner, tiers.NAME, "synthetic demo data", tiers.records(), LabelledBy.MODEL)


def _start(owner: Owner, project: str, rubric: str) -> None:
    projects.create(owner, project, built_in_rubric(rubric), Settings(content_warning=WARNING))
