"""Refuses a second `--judge`, `--by` or `--project` where a command takes one.

Other commands take several, so people repeat them. The last would win in silence, and a gate would pass
without having looked at the first judge.
"""

from typing import Any

import typer
from typer.core import TyperCommand

from annotation.core.errors import BadInput

_REPEATABLE_ELSEWHERE = ("--judge", "--by", "--project")


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, in_order = self.make_parser(ctx).parse_args(list(args))
        single = [name for option in in_order if not option.multiple for name in option.opts]
        for name in _REPEATABLE_ELSEWHERE:
            if single.count(name) > 1:
                raise BadInput(f"`{ctx.command_path}` takes only one {name}. Keep one.")
        return super().parse_args(ctx, args)


def refuse_repeats(app: typer.Typer) -> None:
    for command in app.registered_commands:
        command.cls = _Command
    for group in app.registered_groups:
        if group.typer_instance:
            refuse_repeats(group.typer_instance)
