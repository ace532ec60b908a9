"""Making somebody's labels stop counting, and count again."""

from dataclasses import replace
from functools import partial

from annotation.workflows.access import Actor, find_person, reading, writing
from annotation.workflows.deriving import changing_the_rules
from annotation.workflows.keeping import audit
from db import labels, leases, people


def set_aside(actor: Actor, project: str, name: str, aside: bool = True) -> int:
    """Nothing is deleted, so it can be taken back. Returns how many items the person has answered."""
    with changing_the_rules(actor, project) as new_states:
        with reading(actor, project) as scope:
            db, project_id = scope.db, scope.project.id
            person = find_person(db, name).id
            others = people.set_aside(db, project_id) - {person}
            pks = labels.items_labelled_by(db, project_id, person)
            changed = partial(replace, set_aside=others | {person} if aside else others)
            new_states.stage(db, scope.project, pks, changed)
        with writing(actor, project) as scope:
            member = people.membership(scope.db, project_id, person)
            people.save_membership(scope.db, project_id, person, replace(member, set_aside=aside))
            audit.record(scope, "labels.set-aside" if aside else "labels.take-back", person)
            if aside:
                leases.end_all(scope.db, person, project_id)
            new_states.make_due(scope.db)
        return len(pks)
