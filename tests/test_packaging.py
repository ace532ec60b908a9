import shutil
import subprocess
import sys
import zipfile

import httpx
import pytest

from tests.support import ROOT, Server


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    # Built from a copy, because building leaves files in the source.
    junk = shutil.ignore_patterns(".venv", ".git", "node_modules", "build", ".*_cache", "*.db*", "*.egg-info")
    source = shutil.copytree(ROOT, folder / "source", ignore=junk)
    subprocess.run(
        [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", folder, source], check=True
    )
    return next(folder.glob("*.whl"))


def test_the_wheel_claims_one_name_and_ships_no_tests(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = [name for name in archive.namelist() if ".dist-info/" not in name]
    assert {name.split("/")[0] for name in names} == {"goldlabel"}
    assert not [name for name in names if "/tests/" in name or name.endswith(".pyc")]


def test_the_installed_command_serves_the_demo_from_any_folder(wheel, tmp_path):
    target, elsewhere = tmp_path / "installed", tmp_path / "elsewhere"
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "-t", target, wheel], check=True
    )
    elsewhere.mkdir()
    # A user's own modules of these names must not be taken for ours.
    for name in ("db", "pages", "app", "annotation"):
        (elsewhere / f"{name}.py").write_text("raise SystemExit('the wrong module')")
    start = f"import sys; sys.path.insert(0, {str(target)!r}); from goldlabel.__main__ import main; main()"
    with (
        Server(elsewhere, (sys.executable, "-P", "-c", start, "demo", "--no-browser")) as demo,
        httpx.Client(base_url=demo.url, follow_redirects=True, trust_env=False) as client,
    ):
        assert client.get("/").status_code == 200
        assert "function mount" in client.get("/web/main.js").text
    # Streamlit prints this unless it has found our settings.
    assert "You can now view" not in demo.output
