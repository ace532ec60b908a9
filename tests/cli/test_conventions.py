"""What holds for all commands alike."""

import pytest


@pytest.mark.parametrize("group", [[], ["judge"], ["releases"], ["rubric"], ["study"], ["user"]], ids=str)
def test_no_summary_in_a_list_of_commands_is_cut_short(goldlabel, monkeypatch, group):
    monkeypatch.setenv("COLUMNS", "80")
    listed = goldlabel(*group, "--help").stdout.split("Commands:\n")[1]
    assert [line for line in listed.splitlines() if line.endswith("...")] == []


@pytest.mark.parametrize(
    ("command", "option"),
    [
        ("judge check p --max-miss-rate 1 --judge nobody --judge j", "--judge"),
        ("sample p --size 1 --by nothing --by=topic", "--by"),
        ("user role C admin --project other --project p", "--project"),
    ],
)
def test_a_second_value_is_refused_where_only_one_would_count(filled, goldlabel, dump, command, option):
    before = dump()
    assert f"takes only one {option}" in goldlabel(*command.split(), status=2).stderr
    assert dump() == before


def test_commands_about_a_person_say_what_they_did_as_json(filled, goldlabel):
    def said(command):
        return goldlabel(*command.split(), "--json").json

    assert said("set-aside p B") == {"name": "B", "set_aside": True, "items": 4}
    assert said("user role C annotator --project p")["projects"] == {"p": "annotator"}
    assert said("user revoke C") == {"name": "C", "revoked": 1}
    assert said("user deactivate C") == {"name": "C", "active": False}
    assert said("user activate C") == {"name": "C", "active": True}


def test_undoing_an_import_counts_as_the_import_did(filled, goldlabel):
    undone = goldlabel("undo-import", "p", "--yes", "--json").json
    assert undone == {"items": 5, "labels": 9, "finals": 1, "verdicts": 5, "updated_items": 0}


def test_what_gold_lacks_has_the_names_that_status_gives_it(filled, goldlabel):
    for command in ("status p", "judge report p", "judge compare p", "export p -o gold.jsonl"):
        said = goldlabel(*command.split(), "--json").json
        assert (said["disputed"], said["pending"]) == (1, 1), command


def test_a_judge_report_holds_its_warnings(filled, goldlabel):
    outcome = goldlabel("judge", "report", "p", "--json")
    assert any("Disputes still open: 1" in warning for warning in outcome.json["warnings"])
