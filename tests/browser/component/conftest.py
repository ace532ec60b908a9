from functools import partial

import pytest

from tests.browser.component.screen import Job


@pytest.fixture
def job(server, owner, open_page):
    """Makes a `Job` from records, a rubric and settings."""
    return partial(Job, server, owner, lambda **options: open_page(None, "about:blank", **options))
