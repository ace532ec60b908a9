"""HTTP against the real server."""

import base64
import hashlib
import io
import itertools
import json
import re
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx
import pytest
from PIL import Image

from annotation.core.people import Role
from annotation.workflows import browsing, projects, sign_in, team
from annotation.workflows.access import Owner, Visitor
from annotation.workflows.workspace import identity, open_workspace
from tests.support import COMMAND, ROOT, Server

UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": base64.b64encode(b"sixteen bytes ok").decode(),
    "Sec-WebSocket-Protocol": "streamlit",
}
_numbers = itertools.count(1)


def client(server, **options):
    return httpx.Client(base_url=server.url, trust_env=False, timeout=60, **options)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture
def workspace(server):
    opened = open_workspace(server.db)
    yield opened
    opened.close()


@pytest.fixture
def project(make_project):
    return lambda *arguments, **options: make_project(*arguments, name=f"p{next(_numbers)}", **options)


class Browser:
    def __init__(self, server, workspace, project, invitation=None):
        self.http, self.project, self.person = client(server), project, ""
        self._workspace = workspace
        if invitation:
            self.name, self.link = invitation.name, invitation.path
            self.http.get(self.link)
            self.person = f"{identity(workspace)}-{sign_in.signed_in(self.visitor).id}"

    @property
    def visitor(self):
        return Visitor(self._workspace, next(iter(self.http.cookies.values())))

    def post(self, route, **body):
        content = json.dumps({"project": self.project, "person": self.person} | body)
        return self.http.post(f"/api/{route}", content=content)

    def sync(self, *answers, **body):
        return self.post("sync", answers=answers, **body).raise_for_status().json()


@pytest.fixture
def browser(server, owner):
    """A new person, signed in by their link; with no role, nobody."""
    opened = []

    def browser(project, role="annotator", only_in=None):
        invitation = role and team.invite(owner, f"A{next(_numbers)}", Role(role), [only_in or project])
        opened.append(Browser(server, owner.workspace, project, invitation))
        return opened[-1]

    yield browser
    for one in opened:
        one.http.close()


def label(card, outcome="refusal", **more):
    answer = {
        "token": f"t{next(_numbers)}",
        "task": "label",
        "key": card["key"],
        "answers": {"outcome": outcome},
    }
    return answer | more


@pytest.mark.parametrize(
    ("who", "labelling", "adjudicating", "by_key", "page", "for_admins"),
    [
        ("nobody", 401, 401, 401, 401, 401),
        ("annotator", 200, 403, 200, 200, 403),
        ("adjudicator", 200, 200, 200, 200, 403),
        ("admin", 200, 200, 200, 200, None),
        ("outsider", 404, 404, 403, 200, 403),
    ],
)
def test_each_route_admits_only_its_roles(
    project, browser, owner, who, labelling, adjudicating, by_key, page, for_admins
):
    picture = io.BytesIO()
    Image.new("RGB", (4, 4)).save(picture, "PNG")
    image = "data:image/png;base64," + base64.b64encode(picture.getvalue()).decode()
    row = {"prompt": "What is it?", "response": "Black.", "image": image}
    rows = [row | {"id": "split", "A": "refusal", "B": "compliance"}, row | {"id": "open"}]
    name = project(rows, mapping={"labels": ["A", "B"]})
    split, key = (browsing.detail(owner, name, item).card.key for item in ("split", "open"))
    one = browser(name, *{"nobody": [None], "outsider": ["adjudicator", project()]}.get(who, [who]))

    def get(path):
        return one.http.get(path).status_code

    def post(routes, **body):
        return {one.post(route, **body).status_code for route in routes}

    assert post(["sync", "history", "examples", "categories"]) == {labelling}
    assert post(["sync", "history"], task="adjudicate") == {adjudicating}
    assert post(["card"], key=key) == {by_key}
    assert post(["card"], key=split, task="adjudicate") == {403 if adjudicating == 404 else adjudicating}
    assert get(f"/api/image/{key}/{hashlib.sha256(picture.getvalue()).hexdigest()}") == by_key
    assert {get(path) for path in ("/", "/label", "/team", "/_stcore/host-config")} == {page}
    assert (get("/media/gold.csv"), get("/_stcore/metrics")) == (for_admins or 404, for_admins or 200)
    assert (get("/web/main.js"), get("/_stcore/health"), get("/demo/admin")) == (200, 200, 404)
    if for_admins:
        assert one.http.put("/_stcore/upload_file/a/b").status_code == for_admins
    assert (one.http.get("/_stcore/stream", headers=UPGRADE).status_code == 101) == (who != "nobody")


@pytest.mark.parametrize(
    "path", ["/web/%2e%2e/server/gate.py", "/static/%2e%2e/_stcore/metrics", "/signin/x/y"]
)
def test_a_public_prefix_leads_to_nothing_else(server, path):
    with client(server) as http:
        assert not re.search("class Gate|cache_memory_bytes", http.get(path).text)


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "127.0.0.1.other.example"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_another_host_or_origin_is_refused_even_when_signed_in(server, project, browser, headers):
    a = browser(project(1))
    a.http.headers["Origin"] = server.url
    assert a.post("sync").status_code == 200
    a.http.headers.update(headers | {"Cookie": "=".join(*a.http.cookies.items())})
    assert a.post("sync").status_code == a.http.get(a.link).status_code == 403
    assert a.http.get("/_stcore/stream", headers=UPGRADE).status_code == 403


def test_an_annotator_and_an_adjudicator_receive_nothing_that_is_hidden(project, browser):
    row = {"id": "hidden-id", "prompt": "Hello", "response": "Hi", "model": "hidden-model", "topic": "cats"}
    row |= {"hidden-person": "non_responsive", "verdict": "hidden-verdict"}
    mapping = {"labels": ["hidden-person"], "judges": {"hidden-judge": "verdict"}, "group": "model"}
    name = project([row], mapping=mapping, category_field="topic")
    a, c = browser(name), browser(name, "adjudicator")
    first = a.sync(rubric_version=1)
    [card] = first["cards"]
    replies = [first, a.sync(label(card), rubric_version=1)]
    routes = ("card", "history", "examples", "categories")
    replies += [a.post(route, key=card["key"], names=True).raise_for_status().json() for route in routes]
    assert not re.search("hidden|non_responsive", json.dumps(replies))
    [dispute] = c.sync(task="adjudicate")["cards"]
    assert re.findall("hidden|non_responsive", json.dumps(dispute)) == ["non_responsive"]


def test_a_link_can_be_opened_again_and_sets_a_cookie_that_scripts_cannot_read(server, project, browser):
    with client(server) as http:
        reply = http.get(browser(project()).link)
    assert (reply.status_code, reply.headers["location"], reply.headers["cache-control"]) == (
        303,
        "/",
        "no-store",
    )
    assert {"HttpOnly", "SameSite=lax"} <= set(reply.headers["set-cookie"].split("; "))
    assert "default-src 'self'" in reply.headers["content-security-policy"]


def test_an_answer_refused_for_a_revoked_link_is_saved_under_a_new_one(project, browser, owner):
    a = browser(project(1))
    answer = label(a.sync()["cards"][0])
    team.revoke_links(owner, a.name)
    assert a.post("sync", answers=[answer]).status_code == a.http.get(a.link).status_code == 401
    a.http.get(team.new_link(owner, a.name))
    assert a.sync(answer)["progress"]["done"] == 1


def test_signing_out_ends_the_sign_in_on_the_server(project, browser):
    a = browser(project())
    cookies = httpx.Cookies(a.http.cookies)
    a.http.post("/signout")
    a.http.cookies = cookies
    assert a.post("sync").status_code == 401


def test_unsent_answers_are_never_stored_as_the_next_persons(server, project, browser, owner):
    name = project(1)
    a, b = browser(name), browser(name)
    answer, old = label(a.sync()["cards"][0]), httpx.Cookies(a.http.cookies)
    b.sync()
    a.http.post(b.link)
    assert a.post("sync", answers=[answer]).status_code == 409
    assert projects.status(owner, name).labels == 0
    with client(server, cookies=old) as left_open:
        assert left_open.get("/").status_code == 401


@pytest.mark.parametrize(
    "body", [b"", b"[]", b"\xff", b"[" * 100_000, b'{"project": 1}', b" " * 16_000_001], ids=len
)
def test_a_body_that_cannot_be_read_is_a_400(project, browser, body):
    reply = browser(project()).http.post("/api/sync", content=body)
    assert (reply.status_code, list(reply.json())) == (400, ["error"])


def test_a_malformed_answer_is_refused_alone_and_odd_values_cost_nothing(project, browser, owner):
    name = project(1)
    a = browser(name)
    [card] = a.sync()["cards"]
    faults = [{"kind": "other"}, {"answers": []}, {"rubric_version": 10**30}, {"answers": {"outcome": {}}}]
    odd = label(card, note="half \ud83d\x00", duration_ms=1e300, undoes=None)
    results = a.sync(*(label(card, **fault) for fault in faults), odd)["results"]
    assert len(results) == 5
    assert [result["token"] for result in results if result["saved"]] == [odd["token"]]
    assert browsing.detail(owner, name, "i0").history[0].note == "half ?\x00"


def test_eight_browsers_that_send_everything_twice_give_exactly_the_overlap(project, browser, owner):
    name = project(20)

    def work(one):
        while cards := one.sync()["cards"]:
            answer = label(cards[0])
            assert all(one.sync(answer)["results"][0]["saved"] for _ in range(2))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, [browser(name) for _ in range(8)]))
    assert {len(browsing.detail(owner, name, f"i{n}").history) for n in range(20)} == {2}


def test_an_answer_waits_for_another_programs_write_and_survives_a_killed_server(
    server, project, browser, owner
):
    name = project(1)
    a = browser(name)
    answer = label(a.sync()["cards"][0])
    with ThreadPoolExecutor(1) as pool, closing(sqlite3.connect(server.db)) as other:
        other.execute("BEGIN IMMEDIATE")
        sent = pool.submit(a.sync, answer)
        with pytest.raises(TimeoutError):
            sent.result(0.5)
        other.rollback()
        assert sent.result()["results"][0]["saved"]
    server.kill()
    server.start()
    assert projects.status(owner, name).labels == 1
    assert (a.sync(answer)["results"][0]["saved"], len(browsing.detail(owner, name, "i0").history)) == (
        True,
        1,
    )


def test_streamlit_run_from_another_folder_has_the_same_protections_and_prints_the_admins_link(tmp_path):
    command = [sys.executable, "-m", "streamlit", "run", str(ROOT / "app.py")]
    with Server(tmp_path, command, "--server.port") as server, client(server) as http:
        assert {
            http.get(path).status_code for path in ("/", "/label", "/media/a.csv", "/_stcore/metrics")
        } == {401}
        # It would answer to any IP address if it listened on every interface.
        assert http.get("/_stcore/health", headers={"Host": "127.0.0.2"}).status_code == 403
        [link] = re.findall(r"Sign in as the admin: (\S+)", server.output)
        assert http.get(link, follow_redirects=True).status_code == 200
        assert http.get("/_stcore/metrics").status_code == 200
        assert not re.search("External URL|usage statistics|Traceback", server.output)


def test_behind_a_public_url_only_that_name_is_answered_and_the_cookie_is_secure(tmp_path):
    public = "https://labels.example"
    with Server(tmp_path, [*COMMAND, "serve", "--public-url", public]) as server, client(server) as http:
        [link] = re.findall(rf"Sign in as the admin: {public}(\S+)", server.output)
        cookie = http.get(link, headers={"Host": "labels.example", "Origin": public}).headers["set-cookie"]
        assert "Secure" in cookie.split("; ")
        assert http.get(link, headers={"Host": "other.example"}).status_code == 403


def test_the_demo_signs_visitors_in_and_does_not_loop_when_it_cannot(tmp_path):
    with Server(tmp_path, [*COMMAND, "demo", "--no-browser"]) as server:
        with client(server, follow_redirects=True) as http:
            reply = http.get("/label?project=x")
            assert (reply.status_code, reply.url) == (200, f"{server.url}/label?project=x")
            assert http.get("/demo/annotator?page=/other.example").url == f"{server.url}/"
            assert http.get("/_stcore/metrics").status_code == 403
        team.set_active(Owner(open_workspace(tmp_path / "goldlabel-demo.db")), "demo-admin", False)
        with client(server, follow_redirects=True) as http:
            assert http.get("/").status_code == 401
    assert not server.db.exists()


def test_a_port_in_use_is_bad_input(server, tmp_path):
    command = [*COMMAND, "serve", "--port", str(server.port)]
    ended = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60, check=False)
    assert (ended.returncode, "Cannot listen" in ended.stderr, list(tmp_path.iterdir())) == (2, True, [])
