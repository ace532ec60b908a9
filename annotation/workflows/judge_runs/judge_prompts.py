"""What one version of a judge is sent about an item."""

from functools import partial

from annotation.core.fields import field_value
from annotation.core.item import field_text
from annotation.core.judge import Definition
from annotation.models.chat import Chat
from annotation.models.passages import passages
from annotation.models.prompt import Shown, chat
from annotation.workflows.access import Scope
from annotation.workflows.lookup import item_by_id
from db import items
from db.connection import Db


class Prompts:
    def __init__(self, scope: Scope, definition: Definition) -> None:
        self._definition = definition
        self._examples = [
            (example, self.shown(scope.db, item_by_id(scope, example.id).pk))
            for example in definition.examples
        ]

    def shown(self, db: Db, item: int) -> Shown:
        """As on an annotator's card: never the id, and no field but those that the project shows."""
        metadata = items.by_pks(db, [item])[0].metadata
        values = {name: field_value(metadata, name) for name in self._definition.fields}
        return Shown(
            passages(items.messages(db, item), withhold_reasoning=self._definition.withhold_reasoning),
            {name: field_text(value) for name, value in values.items() if value is not None},
        )

    def chat(self, db: Db, shown: Shown) -> Chat:
        return chat(self._definition, shown, self._examples, partial(items.image, db))
