"""A limit on the size of files stands in for a full disk anywhere; a real one needs the right to mount."""

import os
import resource
import shutil
import subprocess
import sys

import psutil
import pytest

from tests.faults.child import at_each_commit, in_child
from tests.faults.files import BULK_WRITES, SIZE, UNDO, contents
from tests.faults.people import Person, confirmed, is_told_to_wait, stored
from tests.support import Server

NO_SPACE = ("disk is full", "free space", "has room", "No space left")
ROOMS = [0, 60_000]


class LimitedFiles:
    def __init__(self):
        self._limited = []

    def run(self, room, *arguments):
        return in_child(*arguments, file_limit=room)

    def fill_for(self, server):
        if sys.platform != "linux":
            pytest.skip("only Linux can limit a process that is running")
        parent = psutil.Process(server.pid)
        self._limited = [parent, *parent.children(recursive=True)]
        self._limit(50_000)

    def free(self):
        self._limit(resource.RLIM_INFINITY)

    def _limit(self, size):
        for process in self._limited:
            process.rlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


class SmallDisk:
    def __init__(self, folder):
        self._filler = folder / "filler"

    def run(self, room, *arguments):
        self._fill(room)
        try:
            return in_child(*arguments)
        finally:
            self.free()

    def fill_for(self, server):
        self._fill(0)

    def free(self):
        self._filler.unlink()

    def _fill(self, room):
        with self._filler.open("wb") as file:
            os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(self._filler).free - room)


@pytest.fixture(params=["limit", "tmpfs"], autouse=True)
def disk(request, tmp_path):
    if request.param == "limit":
        yield LimitedFiles()
        return
    mount = ["mount", "-t", "tmpfs", "-o", "size=24m", "tmpfs", tmp_path]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True, check=False).returncode:
        pytest.skip("mounting is not allowed here")
    yield SmallDisk(tmp_path)
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


@pytest.mark.parametrize(
    ("disk", "name"),
    [("limit", "import of items"), *(("tmpfs", name) for name in BULK_WRITES)],
    indirect=["disk"],
)
def test_a_write_without_room_is_refused_whole_and_goes_through_later(path, disk, goldlabel, visible, name):
    before = visible()
    for room in ROOMS:
        ended = disk.run(room, *BULK_WRITES[name])
        assert ended.is_refusal(*NO_SPACE), (room, ended.said)
        assert visible() == before, room
    goldlabel(*BULK_WRITES[name])
    after = visible()
    assert (after["status"].labels, len(after["releases"])) == (
        (SIZE, 1) if name == "release" else (2 * SIZE, 0)
    )


@pytest.mark.parametrize(
    "target", ["out.jsonl", "out.csv", "out.xlsx", "out.parquet", "out.zip", "out/", "out.db"]
)
def test_an_export_or_backup_without_room_leaves_the_earlier_one_and_no_scraps(
    make_project, workspace, disk, goldlabel, tmp_path, target
):
    # Text that does not compress, so that no format fits.
    rows = [{"id": n, "prompt": os.urandom(10_000).hex(), "final": "refusal"} for n in range(20)]
    make_project(rows, mapping={"final": "final"})
    workspace.close()
    command = ["backup", target] if target == "out.db" else ["export", "p", "-o", target]
    goldlabel(*command)
    before = contents(tmp_path)
    ended = disk.run(100_000, *command)
    assert ended.is_refusal(*NO_SPACE), ended.said
    goldlabel("doctor")
    assert contents(tmp_path) == before


@pytest.mark.parametrize("disk", ["limit"], indirect=True)
@pytest.mark.parametrize(
    "command", [BULK_WRITES["import of labels"], BULK_WRITES["release"], UNDO], ids=" ".join
)
def test_wherever_the_disk_fills_the_exit_status_says_whether_it_was_done(path, visible, command):
    before, done = visible(), []
    for ended in at_each_commit(path, "fill_at_commit", command):
        if ended.status == 0:
            done.append(visible())
        else:
            assert ended.is_refusal(*NO_SPACE), ended.said
            assert visible() == before
    after = visible()
    assert (after != before, done) == (True, [after] * len(done))


def test_a_first_start_without_room_is_finished_by_the_next(disk, goldlabel):
    for room in ROOMS:
        ended = disk.run(room, "new", "p")
        assert ended.is_refusal(*NO_SPACE), (room, ended.said)
    goldlabel("new", "p")
    goldlabel("doctor")


def test_the_server_confirms_nothing_without_room_and_goes_on_when_there_is_some(
    make_project, workspace, disk, goldlabel, tmp_path
):
    make_project(1000)
    workspace.close()
    with Server(tmp_path) as server:
        a = Person(server, "A")
        a.answer().raise_for_status()
        disk.fill_for(server)
        # The files may have some room inside them.
        while (reply := a.answer()).is_success:
            pass
        assert is_told_to_wait(reply, *NO_SPACE), reply.text
        assert is_told_to_wait(a.answer(), *NO_SPACE)
        assert (len(a.outbox), stored(server.db)) == (2, confirmed(a))
        disk.free()
        a.answer().raise_for_status()
        assert (a.outbox, stored(server.db)) == ([], confirmed(a))
    goldlabel("doctor")
    assert "Traceback" not in server.output
