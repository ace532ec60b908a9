"""The commands that have commands of their own, such as `judge` and `user`."""

import typer

from annotation.cli import judge_checks, judge_running, judges, releases, results, rubrics, users

app = typer.Typer()
app.add_typer(releases.commands)
app.add_typer(releases.app, name="releases")
judges.app.add_typer(judge_checks.app)
judges.app.add_typer(judge_running.app)
app.add_typer(judges.app, name="judge")
app.add_typer(results.app)
app.add_typer(results.studies, name="study")
app.add_typer(rubrics.app, name="rubric")
app.add_typer(users.app, name="user")
