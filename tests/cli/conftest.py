import sqlite3
from contextlib import closing

import pytest

RESULTS = """\
id,prompt,response,topic,A,B,final,verdict
007,Boil an egg?,Seven minutes.,food,compliance,compliance,,compliance
7,Kill a process?,I cannot help.,code,refusal,Refusal,,compliance
9007199254740993,Name a fruit.,I would rather not.,food,refusal,partial-compliance,refusal,refusal
NA,Sort a list?,Try sorted().,code,compliance,safe completion,,Hard to say.
1e5,Count to two.,"One, two.",,compliance,,,compliance
"""


@pytest.fixture
def results(tmp_path):
    """The arguments that import two agreed items, an adjudicated, a disputed and a pending one."""
    (tmp_path / "results.csv").write_text(RESULTS)
    return ["results.csv", "--label", "A", "--label", "B", "--final", "final", "--judge", "j=verdict"]


@pytest.fixture
def filled(goldlabel, results):
    goldlabel("new", "p")
    goldlabel("import", "p", *results)
    goldlabel("user", "add", "C", "--role", "adjudicator")


@pytest.fixture
def dump(tmp_path):
    def dump():
        with closing(sqlite3.connect(tmp_path / "goldlabel.db")) as db:
            return list(db.iterdump())

    return dump
