"""The commands that have commands of their own, such as `judge` and `user`."""

import typer

from annotation.cli import judge_checks, judge_report, judge_running, releases, results, rubrics, users

judge = typer.Typer(help="Run judges, and check them against gold.", no_args_is_help=True)
for module in (judge_report, judge_checks, judge_running):
    judge.add_typer(module.app)

app = typer.Typer()
app.add_typer(releases.commands)
app.add_typer(releases.app, name="releases")
app.add_typer(judge, name="judge")
app.add_typer(results.app)
app.add_typer(results.studies, name="study")
app.add_typer(rubrics.app, name="rubric")
app.add_typer(users.app, name="user")
