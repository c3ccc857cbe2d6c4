from pathlib import Path

import pytest
from hypothesis import settings

from pancan.core.files import file_digest

pytest_plugins = ["sample_files"]

settings.register_profile("pancan", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("pancan")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """So that no test depends on what this machine has fetched."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PANCAN_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real data (../shared/data) is not beside this checkout")
    return folder


@pytest.fixture(scope="session")
def demo_run(tmp_path_factory):
    """The folder of a finished `pancan demo`, made with the network shut. Copy it before changing it."""
    from pancan import run_demo
    from pancan.settings import Settings

    folder = tmp_path_factory.mktemp("demo") / "run"
    with pytest.MonkeyPatch.context() as patch:
        for way_out in ("socket.socket.connect", "socket.socket.connect_ex", "socket.getaddrinfo"):
            patch.setattr(way_out, lambda *_, **__: pytest.fail("a run must not use the network"))
        run_demo(folder, Settings(threads=1))  # so that all of it runs in this process
    return folder


@pytest.fixture(scope="session")
def small_manifest(tmp_path_factory):
    """Two simulated cancers of three patients each."""
    from pancan.demo.simulate import write_cohort

    return write_cohort(tmp_path_factory.mktemp("small"), cancers=2, patients=3, cells=90, seed=7)


@pytest.fixture(scope="session")
def small_run(small_manifest, tmp_path_factory):
    from pancan import run

    folder = tmp_path_factory.mktemp("small_run") / "run"
    run(small_manifest, folder)
    return folder


@pytest.fixture(scope="session")
def tables_of():
    return lambda folder: {path.name: file_digest(path) for path in (folder / "tables").iterdir()}
