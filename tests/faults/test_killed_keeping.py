"""A deletion or a restore that does not get to its end."""

import signal

from tests.faults.child import at_each_commit, in_child
from tests.faults.files import query


def test_a_killed_deletion_leaves_the_project_or_is_finished_by_a_repeat(path, goldlabel, visible):
    before, command, was_gone = visible(), ["delete", "p", "--confirm", "p"], []
    for _ in at_each_commit(path, "kill_at_commit", command):
        goldlabel("doctor")
        was_gone.append(not goldlabel("projects", "--json").json["projects"])
        assert was_gone[-1] or visible() == before
        goldlabel(*command)
        assert b"Gladly" not in path.read_bytes()
        assert query(path, "SELECT count(*) FROM audit WHERE action = 'project.delete'") == [(1,)]
    assert was_gone[:2] == [False, True]


def test_a_restore_that_dies_or_finds_the_disk_full_changes_nothing(path, goldlabel, visible):
    earlier = visible()
    goldlabel("backup", "copy.db")
    goldlabel("import", "p", "labels.jsonl", "--label", "B", "--labels-only")
    later, half = visible(), path.with_name("copy.db").stat().st_size // 2
    assert in_child("restore", "copy.db", file_limit=half).is_refusal("cannot be copied")
    assert in_child("restore", "copy.db", file_limit=half, die_at_limit=True).status == -signal.SIGXFSZ
    assert in_child("restore", "copy.db", kill_at_commit=1).status == -signal.SIGKILL
    assert visible() == later
    goldlabel("restore", "copy.db")
    assert visible() == earlier != later
    assert list(path.parent.glob(".*")) == []
