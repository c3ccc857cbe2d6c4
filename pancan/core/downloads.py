"""Downloads, kept in a cache and checked against their checksum."""

import hashlib
import os
import re
import time
from collections.abc import Callable
from http import HTTPStatus
from pathlib import Path

import requests
from platformdirs import user_cache_path

from pancan import __version__
from pancan.core.addresses import safe_name
from pancan.core.atomic import atomic_path
from pancan.core.files import file_digest, first_bytes
from pancan.core.progress import console, progress
from pancan.errors import InputError

PAUSES = (1, 3, 9)  # seconds before each further try
TIMEOUT = 60
CHUNK_BYTES = 2**20
_BUSY = {408, 429, 500, 502, 503, 504}
_DROPPED = (requests.ConnectionError, requests.Timeout, requests.exceptions.ChunkedEncodingError)
# No file that pancan reads is HTML, XML or JSON, but the messages of servers are.
_PAGE = re.compile(rb'(\xef\xbb\xbf)?\s*(<[!?a-zA-Z]|\{\s*"|version https://git-lfs|$)')
# One line, or a few without the tabs or commas of a table that the server has unpacked.
_MESSAGE = re.compile(rb"[ -~]{1,300}\s*|[ -+\--~\r\n]{1,1000}")
_BINARY_ENDINGS = (".gz", ".tgz", ".bz2", ".xz", ".zip", ".tar", ".h5", ".h5ad", ".loom", ".rds", ".rda")


class _Transient(InputError):
    """A failure that another try may not meet."""


def cache_folder() -> Path:
    return Path(os.environ.get("PANCAN_CACHE") or user_cache_path("pancan")).expanduser()


def fetch(url: str, sha256: str | None, checksum: Callable[[Path], str] = file_digest) -> Path:
    """The cached file, downloaded first if it is absent or unsound. Messages give only the file's name.

    url: an http or https address.
    sha256: the checksum that the file must have, if one is known.
    checksum: gives that of the cached file, and may remember it.
    """
    name = safe_name(url)
    if not url.lower().startswith(("http://", "https://")):
        raise InputError(f"{name}: only http and https addresses can be downloaded.")
    ending = re.sub(r"[^\w.\-]", "_", name)[-120:]
    cached = cache_folder() / f"{hashlib.sha256(url.encode()).hexdigest()[:16]}-{ending}"
    if cached.exists() and not _find_fault(cached, sha256, checksum):
        return cached
    console.print(f"Downloading {name}")
    cached.parent.mkdir(parents=True, exist_ok=True)
    with atomic_path(cached) as partial:
        _download_patiently(url, partial)
        if fault := _find_fault(partial, sha256, file_digest):
            raise InputError(f"{name}: {fault}")
    return cached


def _find_fault(file: Path, sha256: str | None, checksum: Callable[[Path], str]) -> str | None:
    if sha256 and (found := checksum(file)) == sha256.lower():
        return None
    start = first_bytes(file, 1024)
    if _PAGE.match(start) or (file.suffix.lower() in _BINARY_ENDINGS and _MESSAGE.fullmatch(start)):
        return (
            "the server sent a web page or a message, not the file. The address may need a login, or be old."
        )
    return f"its SHA-256 is {found}, which does not match the expected {sha256}." if sha256 else None


def _download_patiently(url: str, target: Path) -> None:
    for pause in PAUSES:
        try:
            return _download(url, target)
        except _Transient as failure:
            console.print(f"{failure} Trying again in {pause} s.")
            time.sleep(pause)
    return _download(url, target)


def _download(url: str, target: Path) -> None:
    """The library's own messages quote the address, so none of them is passed on."""
    name, headers = safe_name(url), {"User-Agent": f"pancan/{__version__}"}
    try:
        with requests.get(url, headers=headers, stream=True, timeout=TIMEOUT) as response:
            if (status := response.status_code) != HTTPStatus.OK:
                meaning = {code.value: f" ({code.phrase})" for code in HTTPStatus}.get(status, "")
                kind = _Transient if status in _BUSY else InputError
                raise kind(f"{name}: the download failed: the server answered {status}{meaning}.")
            size = response.headers.get("Content-Length", "")
            chunks = int(size) // CHUNK_BYTES + 1 if size.isdigit() else None
            with target.open("wb") as file:
                file.writelines(progress(response.iter_content(CHUNK_BYTES), "Downloading", chunks))
            return
    except InputError:
        raise
    except requests.exceptions.SSLError:
        failure = InputError(f"{name}: the download failed: no secure connection could be made.")
    except _DROPPED:
        failure = _Transient(f"{name}: the download failed: the server is out of reach, or broke off.")
    except (requests.RequestException, ValueError) as error:
        failure = InputError(f"{name}: the download failed ({type(error).__name__}). Check the address.")
    raise failure
