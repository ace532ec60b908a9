import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def real_data():
    """Public data sets, which are not part of this repository."""
    folder = os.environ.get("GOLDLABEL_TEST_DATA")
    if not folder:
        pytest.skip("GOLDLABEL_TEST_DATA is not set")
    return Path(folder)
