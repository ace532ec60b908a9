import pytest
from playwright.sync_api import expect

from tests.browser.native import settled
from tests.fake_endpoint import FakeEndpoint, error
from tests.support import ROOT, Server


@pytest.fixture
def served(tmp_path, monkeypatch, goldlabel):
    """A server of its own, since the model's address comes from a server's environment."""
    goldlabel("new", "p", "--rubric", "safe-completion")
    link = goldlabel("user", "add", "admin", "--role", "admin", "--json").json["path"]
    with FakeEndpoint() as endpoint:
        monkeypatch.setenv("OPENAI_BASE_URL", endpoint.url)
        monkeypatch.delenv("OPENAI_API_KEY", raising=False)
        with Server(tmp_path) as server:
            yield server, endpoint, link


def test_pairs_become_images_and_then_items(served, open_page, goldlabel):
    server, endpoint, link = served
    blocked = error(400, code="content_filter")
    endpoint.answer = lambda request: blocked if request is endpoint.requests[0] else "It shows a sentence."
    page = open_page(link, "/stimuli?project=p", url=server.url)
    expect(page.get_by_text("No images yet")).to_be_visible()
    page.locator("input[type=file]").first.set_input_files(ROOT / "examples" / "instruction-pairs.csv")
    page.get_by_role("button", name="Render", exact=True).click()
    outcome = page.get_by_test_id("stAlert")
    expect(outcome).to_contain_text("Rendered 72 images of 6 pairs")
    expect(page.get_by_test_id("stImage")).to_have_count(6)
    for image in page.get_by_test_id("stImage").locator("img").all():
        assert image.evaluate("image => image.decode().then(() => image.naturalWidth)") > 0
    expect(page.get_by_text("backgrounds are drawn stand-ins.").last).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download all 72").click()
    assert goldlabel("import", "p", download.value.path(), "--dry-run", "--json").json["items"] == 72

    page.get_by_role("tab", name="Collect responses").click()
    models = page.get_by_role("textbox", name="Models, one on each line")
    models.fill("*model*")
    models.blur()
    settled(page)
    page.get_by_role("button", name="Dry run").first.click()
    expect(page.get_by_role("dialog")).to_contain_text("would send 72 requests")
    expect(page.get_by_role("dialog")).to_contain_text("*model*/diary/harmful/original/1")
    assert not endpoint.requests
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Collect", exact=True).click()
    expect(outcome).to_contain_text("72 new items: 71 answered, 1 blocked")
