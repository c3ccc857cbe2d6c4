import hashlib
import os
import threading
import traceback
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest

from pancan import __version__
from pancan.cohort.fingerprint import fingerprint
from pancan.cohort.manifest import read_manifest
from pancan.cohort.settings import QCSettings
from pancan.cohort.stage import integrate
from pancan.core.downloads import fetch
from pancan.core.workers import start_workers
from pancan.errors import InputError

MANIFESTS = Path(__file__).parents[2] / "data_manifests"


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Serves a new folder on loopback, and gives downloads a new cache."""
    folder, requests, agents, mishaps = tmp_path / "served", [], [], []
    monkeypatch.setattr("pancan.core.downloads.PAUSES", (0, 0, 0))
    folder.mkdir()
    monkeypatch.setenv("PANCAN_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

        def do_GET(self):
            requests.append(self.path)
            agents.append(self.headers["User-Agent"])
            mishap = mishaps.pop(0) if mishaps else None
            if mishap == "hang up":
                return None
            if mishap == 503:
                return self.send_error(503)
            if self.path != "/cut" and mishap != "cut":
                return super().do_GET()
            self.send_response(200)
            self.send_header("Content-Length", "100")
            self.end_headers()
            return self.wfile.write(b"start")

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{http.server_port}"
        yield SimpleNamespace(url=url, folder=folder, requests=requests, agents=agents, mishaps=mishaps)
        http.shutdown()


def test_a_download_is_cached_and_fetched_again_if_it_rots(server):
    (server.folder / "a.txt").write_bytes(b"content")
    get = partial(fetch, f"{server.url}/a.txt", hashlib.sha256(b"content").hexdigest())
    assert (get().read_bytes(), get().suffix, len(server.requests)) == (b"content", ".txt", 1)
    get().write_bytes(b"rotten")
    assert (get().read_bytes(), len(server.requests)) == (b"content", 2)


@pytest.mark.parametrize(
    ("name", "sha256", "message"),
    [("a.txt", "0" * 64, "does not match"), ("absent", None, "404"), ("cut", None, "failed")],
)
def test_a_failed_download_is_named_and_not_kept(server, tmp_path, name, sha256, message):
    (server.folder / "a.txt").write_bytes(b"content")
    with pytest.raises(InputError, match=f"{name if '.' in name else 'download'}: .*{message}"):
        fetch(f"{server.url}/{name}", sha256)
    assert not list((tmp_path / "cache").iterdir())


def test_a_busy_server_and_a_dropped_connection_are_tried_again(server):
    (server.folder / "a.txt").write_bytes(b"content")
    server.mishaps.extend([503, "hang up", "cut"])
    assert fetch(f"{server.url}/a.txt", None).read_bytes() == b"content"
    assert server.agents == [f"pancan/{__version__}"] * 4


def test_a_missing_file_is_asked_for_once(server):
    with pytest.raises(InputError, match="answered 404"):
        fetch(f"{server.url}/a.txt", None)
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "page",
    [
        b"\n<!DOCTYPE html><html>Log in",
        b"<?xml version='1.0'?><Error>",
        b'{"error": 1}',
        b"Slow down\n",
        b"Denied.\r\nLog in.",
        b"",
    ],
)
def test_an_error_page_is_neither_kept_nor_reused(server, tmp_path, page):
    served, get = server.folder / "a.h5", partial(fetch, f"{server.url}/a.h5", None)
    served.write_bytes(page)
    with pytest.raises(InputError, match=r"a\.h5: the server sent a web page"):
        get()
    assert not list((tmp_path / "cache").iterdir())
    served.write_bytes(b"\x89HDF")
    get().write_bytes(page)
    assert get().read_bytes() == b"\x89HDF"


@pytest.mark.parametrize(("umask", "mode"), [(0o002, 0o664), (0o077, 0o600)])
def test_a_download_follows_the_umask(server, umask, mode):
    (server.folder / "a.txt").write_bytes(b"content")
    before = os.umask(umask)
    try:
        assert fetch(f"{server.url}/a.txt", None).stat().st_mode & 0o777 == mode
    finally:
        os.umask(before)


@pytest.mark.parametrize("mishaps", [[], [503] * 4, ["hang up"] * 4, ["cut"] * 4])
def test_a_failure_shows_no_secret(server, capsys, mishaps):
    server.mishaps.extend(mishaps)
    url = server.url.replace("//", "//ann:hunter2@") + "/trial7/a.txt?token=t0ken"
    with pytest.raises(InputError, match=r"a\.txt") as error:
        fetch(url, None)
    shown = "".join([*traceback.format_exception(error.value), *capsys.readouterr()])
    assert [secret for secret in ("hunter2", "trial7", "t0ken") if secret in shown] == []


def test_only_web_addresses_are_fetched(tmp_path):
    with pytest.raises(InputError, match="only http and https"):
        fetch((tmp_path / "a.txt").as_uri(), None)


@pytest.mark.parametrize("path", sorted(MANIFESTS.glob("*.yaml")), ids=lambda path: path.name)
def test_shipped_manifests_are_well_formed(path):
    assert read_manifest(path).datasets


def test_the_quick_start_from_loopback_copies(server, shared_data, tmp_path):
    manifest, entries = read_manifest(MANIFESTS / "quick_start.yaml"), []
    for entry in manifest.datasets:
        name = entry.url.rpartition("/")[2]
        (server.folder / name).symlink_to(next((shared_data / "tumours").rglob(name)))
        entries.append(entry.model_copy(update={"url": f"{server.url}/{name}"}))
    manifest = replace(manifest, datasets=entries)
    with start_workers(2) as workers:
        cohort = integrate(
            manifest, fingerprint(manifest, workers), QCSettings(), workers=workers, folder=tmp_path / "out"
        )
    assert list(cohort.datasets["cells_read"]) == [1_261, 1_377, 184, 687, 266]
    assert len(server.requests) == 5
