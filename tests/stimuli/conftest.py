import json

import pytest

from tests.fake_endpoint import FakeEndpoint
from tests.support import write_lines


@pytest.fixture
def endpoint(monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "GOLDLABEL_ENDPOINTS"):
        monkeypatch.delenv(name, raising=False)
    with FakeEndpoint() as fake:
        fake.answer = lambda request: f"On {request.text}"
        yield fake


@pytest.fixture
def render(goldlabel, tmp_path):
    """Renders small images in Pillow's own font, which every machine has."""

    def render(pairs, *options, to="out", status=0):
        write_lines(tmp_path / "pairs.jsonl", pairs)
        fixed = ("-o", to, "--size", 320, "--no-system-fonts")
        return goldlabel("render", "pairs.jsonl", *fixed, *options, status=status)

    return render


@pytest.fixture
def lines(tmp_path):
    return lambda name: [json.loads(line) for line in (tmp_path / name).read_bytes().splitlines()]


@pytest.fixture
def stored(goldlabel, lines):
    """The items of the project `p`, by id."""

    def stored():
        goldlabel("export", "p", "--what", "items", "-o", "items.jsonl")
        return {item["id"]: item for item in lines("items.jsonl")}

    return stored
