from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("pancan", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("pancan")


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real data (../shared/data) is not beside this checkout")
    return folder


@pytest.fixture(scope="session")
def demo_run(tmp_path_factory):
    """The folder of a finished `pancan demo`. Copy it before changing it."""
    from pancan.api import demo

    folder = tmp_path_factory.mktemp("demo") / "run"
    demo(folder)
    return folder
