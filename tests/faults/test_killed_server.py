import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import psutil

from tests.faults.child import PATIENCE_SECONDS
from tests.faults.people import Person, confirmed, is_told_to_wait, stored
from tests.support import Server

ANSWERS_BEFORE_A_KILL = 5


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_server_killed_while_people_label_has_each_confirmed_label_once(
    make_project, workspace, goldlabel, tmp_path
):
    make_project(1000)
    # Otherwise this process would keep the log open, and the server would have nothing to recover.
    workspace.close()

    def work(person, busy):
        with suppress(httpx.TransportError):
            for _ in range(ANSWERS_BEFORE_A_KILL):
                person.answer().raise_for_status()
            busy.set()
            while True:
                person.answer().raise_for_status()

    with Server(tmp_path) as server:
        people = [Person(server, name) for name in "ABCD"]
        family = psutil.Process(server.pid).children(recursive=True)
        with ThreadPoolExecutor(len(people)) as pool:
            busy = [threading.Event() for _ in people]
            working = pool.map(work, people, busy)
            all_busy = all(one.wait(PATIENCE_SECONDS) for one in busy)
            server.kill()
            list(working)
        assert all_busy
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not all(map(has_ended, family)):
            assert time.monotonic() < deadline, f"left behind: {family}"
            time.sleep(0.05)

        assert all(person.outbox for person in people)
        server.start()
        unsure = {row for person in people for row in person.rows(person.outbox)}
        assert [row for row in stored(server.db) if row not in unsure] == confirmed(*people)
        for person in people:
            # As if the last replies had been lost too.
            person.outbox[:0], person.confirmed[-2:] = person.confirmed[-2:], []
            person.sync().raise_for_status()
        assert stored(server.db) == confirmed(*people)
    assert goldlabel("status", "p", "--json").json["labels"] == len(confirmed(*people))
    goldlabel("doctor")
    assert "Traceback" not in server.output


def test_a_killed_worker_is_replaced_and_no_answer_is_lost(make_project, tmp_path):
    make_project(30)
    with Server(tmp_path) as server:
        person = Person(server, "A")
        person.answer().raise_for_status()
        [worker] = psutil.Process(server.pid).children()
        worker.suspend()
        with ThreadPoolExecutor(1) as pool:
            in_flight = pool.submit(person.answer)
            # By now the call most likely lies in the pipe; if not, it goes to the next worker.
            person.http.get("/health").raise_for_status()
            worker.kill()
            assert in_flight.result().is_success or is_told_to_wait(in_flight.result(), "interrupted")
        person.answer().raise_for_status()
        assert len(confirmed(person)) == 3
        assert stored(server.db) == confirmed(person)
    assert "The worker ended" in server.output
    assert "Traceback" not in server.output
