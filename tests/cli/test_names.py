"""Names that differ only in letter case."""


def test_a_person_or_project_that_looks_like_another_is_refused(goldlabel):
    goldlabel("new", "Größe")
    goldlabel("user", "add", "r1")
    assert "'Größe'" in goldlabel("new", "GRÖSSE", status=2).stderr
    assert "'r1'" in goldlabel("user", "add", "R1", status=2).stderr


def test_an_import_warns_of_such_people_and_each_can_still_be_invited(make_project, import_rows, goldlabel):
    make_project(1)
    goldlabel("user", "add", "A")
    rows = [{"id": "i0", "who": who, "said": "refusal"} for who in ("a", "r1", "R1", "B")]
    mapping = {"annotator": "who", "labels": ["said"], "labels_only": True}
    [warning] = import_rows(rows, **mapping).warnings
    assert "two people: 'a' and 'A', 'r1' and 'R1'." in warning
    assert import_rows(rows, **mapping).warnings == []
    for name in ("r1", "R1"):
        goldlabel("user", "add", name)
