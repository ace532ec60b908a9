"""Each person's pace and accuracy, and setting somebody's labels aside."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from annotation.core.figure import Figure
from annotation.core.label import Purpose, Task
from annotation.core.people import Role, role_in_project
from annotation.stats.pace import median
from annotation.stats.proportion import proportion
from annotation.workflows.access import Actor, Scope, find_person, reading, writing
from annotation.workflows.deriving import changing_the_rules, forecast
from annotation.workflows.keeping import audit
from db import activity, labels, leases, people, states


@dataclass(frozen=True)
class PersonQuality:
    """`agreement` is the share of the others who gave the same label, averaged over the person's items."""

    name: str
    labels: int
    seconds_per_label: Figure
    agreement: Figure
    checks: Figure
    practice: Figure
    set_aside: bool


def quality(actor: Actor, project: str) -> list[PersonQuality]:
    with reading(actor, project) as scope:
        db, project_id = scope.db, scope.project.id
        shares = _shares(scope)
        rows = []
        for person in people.everyone(db):
            member = people.membership(db, project_id, person.id)
            done = activity.done(db, project_id, Task.LABEL, person.id)
            if not (done or member.set_aside or role_in_project(person, member) is Role.ANNOTATOR):
                continue
            own = _shares_while_set_aside(scope, person.id) if member.set_aside else shares[person.id]
            checks, practice = (
                activity.trial_results(db, project_id, person.id, p)
                for p in (Purpose.CHECK, Purpose.PRACTICE)
            )
            rows.append(
                PersonQuality(
                    name=person.name,
                    labels=done,
                    seconds_per_label=median(np.array(activity.seconds_per_label(db, project_id, person.id))),
                    agreement=proportion(sum(own), len(own), "shares no item with anybody"),
                    checks=proportion(sum(checks), len(checks), "has answered no check item"),
                    practice=proportion(sum(practice), len(practice), "has answered no practice item"),
                    set_aside=member.set_aside,
                )
            )
        return rows


def set_aside(actor: Actor, project: str, name: str, aside: bool = True) -> int:
    """Nothing is deleted, so it can be taken back. Returns how many items the person has answered."""
    with changing_the_rules(actor, project):
        with reading(actor, project) as scope:
            db, project_id = scope.db, scope.project.id
            person = find_person(db, name).id
            others = people.set_aside(db, project_id) - {person}
            pks = labels.items_labelled_by(db, project_id, person)
            changed = partial(replace, set_aside=others | {person} if aside else others)
            new_states = forecast(db, scope.project, pks, changed)
        with writing(actor, project) as scope:
            member = people.membership(scope.db, project_id, person)
            people.save_membership(scope.db, project_id, person, replace(member, set_aside=aside))
            audit.record(scope, "labels.set-aside" if aside else "labels.take-back", person)
            if aside:
                leases.end_all(scope.db, person, project_id)
            new_states.apply(scope.db)
        return len(pks)


def _shares(scope: Scope) -> defaultdict[int, list[float]]:
    shares = defaultdict(list)
    for _, votes in states.blind_votes(scope.db, scope.project.id):
        counts = Counter(label for _, label in votes)
        for person, label in votes if len(votes) > 1 else ():
            shares[person].append((counts[label] - 1) / (len(votes) - 1))
    return shares


def _shares_while_set_aside(scope: Scope, person: int) -> list[float]:
    """Their labels are in no stored state, yet this figure is what taking them back is decided on."""
    main = scope.project.rubric.main.id
    shares = []
    pks = labels.items_labelled_by(scope.db, scope.project.id, person)
    for history in labels.histories(scope.db, scope.project.id, pks).values():
        counted = replace(history, set_aside=history.set_aside - {person}).current(blind_only=True)
        said = {label.person: label.answers[main] for label in counted if main in label.answers}
        if (own := said.pop(person, None)) and said:
            shares.append(list(said.values()).count(own) / len(said))
    return shares
