"""The folder in which new outputs wait to be published, and the old ones that can stand in for them."""

import json
import pickle
from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from types import SimpleNamespace

from pancan.core.atomic import atomic_path
from pancan.core.folders import OutputFolder


class Staged:
    """Use only while holding the run folder's lock. Without a `run`, no old file is kept.

    Its record names each file's size and time too, so it holds even if a run is killed before publishing.
    """

    def __init__(self, folder: Path, run: OutputFolder | None = None) -> None:
        self.folder, self._run = folder, run
        self._keys: dict[str, str] = {}
        self._earlier: dict[str, list[object]] = {}
        if run:
            with suppress(FileNotFoundError, ValueError):
                self._earlier = json.loads(_record_file(run).read_bytes())

    def keep(self, names: Sequence[str], made_from: object) -> bool:
        """True if these files now lie in the staged folder, to be read only. Else write them there.

        names: paths within the run's folder.
        made_from: all the data and code that decide their content.
        """
        if not self._run:
            return False
        key = _digest(made_from)
        self._keys |= dict.fromkeys(names, key)
        try:
            if any(self._earlier.get(name) != _entry(key, self._run.path / name) for name in names):
                return False
            for name in names:
                (self.folder / name).hardlink_to(self._run.path / name)
        except OSError:  # a file was deleted, or the file system has no links
            for name in names:
                (self.folder / name).unlink(missing_ok=True)
            return False
        return True

    def remember(self) -> None:
        """When all the files are written."""
        if self._run:
            entries = {name: _entry(key, self.folder / name) for name, key in self._keys.items()}
            with atomic_path(_record_file(self._run)) as partial:
                partial.write_text(json.dumps(self._earlier | entries), encoding="utf-8")


def _record_file(run: OutputFolder) -> Path:
    return run.store / "kept.json"


def _entry(key: str, path: Path) -> list[object]:
    status = path.lstat()
    return [key, status.st_size, status.st_mtime_ns]


def _digest(value: object) -> str:
    digest = sha256()
    pickler = pickle.Pickler(SimpleNamespace(write=digest.update), protocol=5)
    pickler.fast = True  # or equal values would differ by which of their parts are one object
    pickler.dump(value)
    return digest.hexdigest()
