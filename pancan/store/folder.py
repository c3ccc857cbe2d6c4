"""The run folder: one writer at a time, and never at the cost of a file that pancan did not make."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from pancan.errors import InputError
from pancan.store.atomic import atomic_path
from pancan.store.provenance import file_digest

FORMAT_VERSION = 1
RUN_FILE, REPORT_FILE, STORE = "run.json", "report.html", "pancan-store"


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @property
    def store(self) -> Path:
        return self.path / STORE

    def provenance(self) -> dict[str, Any]:
        """run.json, which is there only while the folder holds a whole run."""
        file = self.path / RUN_FILE
        if not file.is_file():
            raise InputError(f"{self.path} holds no finished run: it has no {RUN_FILE}. Use `pancan run`.")
        try:
            content = json.loads(file.read_bytes())
            found = content["format_version"]
        except (ValueError, KeyError, TypeError):
            raise InputError(f"{file} is damaged, or was not written by pancan.") from None
        if found != FORMAT_VERSION:
            raise InputError(
                f"{file} has format {found}; this pancan reads {FORMAT_VERSION}. Upgrade pancan."
            )
        return content

    def stage(self, name: str) -> Path:
        """Where the finished run keeps a stage's result."""
        return self.store / Path(self.provenance()["stages"][name]).name

    @contextmanager
    def reading(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError, KeyError) as error:
            raise InputError(
                f"{self.path} is damaged or incomplete ({error}). Run pancan on it again."
            ) from None

    @contextmanager
    def locked(self) -> Iterator[None]:
        try:
            self.store.mkdir(parents=True, exist_ok=True)
            # The system drops this lock when its process dies, so a killed run blocks nothing.
            lock = FileLock(self.store / "lock").acquire(blocking=False)
        except Timeout:
            raise InputError(
                f"Another run is writing to {self.path}. Wait, or choose another folder."
            ) from None
        except (FileExistsError, NotADirectoryError, PermissionError) as error:
            raise InputError(f"{self.path} cannot be the run folder: {error.strerror}.") from None
        with lock:
            yield

    def check_replaceable(self, names: Iterable[str]) -> None:
        """Refuse if writing these files would destroy one that is not, byte for byte, pancan's own."""
        ledger = self._ledger()
        taken = [name for name in names if self._occupied(name) and not self._is_own(name, ledger)]
        if taken:
            raise InputError(
                f"{self.path} holds files that pancan did not make, or that were edited since: "
                f"{', '.join(taken)}. Move them, or choose another folder."
            )

    def publish(self, staged: Path, provenance: dict[str, Any] | None = None) -> None:
        """Put the staged files and folders in the place of pancan's earlier ones of the same names.

        All old files go before a new one arrives; the report and run.json go first and arrive last.
        """
        if provenance is not None:
            (staged / RUN_FILE).write_text(json.dumps(provenance, indent=1), encoding="utf-8")
        files = (path for path in staged.rglob("*") if path.is_file())
        new = {path.relative_to(staged).as_posix(): [file_digest(path)] for path in files}
        self.check_replaceable(new)
        ledger = self._ledger()
        old = [name for name in ledger if (staged / name.split("/")[0]).exists()]
        self._write_ledger(ledger | {name: ledger.get(name, []) + digests for name, digests in new.items()})
        for name in sorted((name for name in old if self._is_own(name, ledger)), key=_arrival, reverse=True):
            (self.path / name).unlink()
        for name in sorted(new, key=_arrival):
            (self.path / name).parent.mkdir(exist_ok=True)
            (staged / name).replace(self.path / name)
        self._write_ledger({name: digests for name, digests in ledger.items() if name not in old} | new)

    def _occupied(self, name: str) -> bool:
        target = self.path / name
        return target.exists() or target.is_symlink() or target.parent.is_file()

    def _is_own(self, name: str, ledger: dict[str, list[str]]) -> bool:
        target = self.path / name
        inside = target.resolve().is_relative_to(self.path.resolve())
        return name in ledger and inside and target.is_file() and file_digest(target) in ledger[name]

    def _ledger(self) -> dict[str, list[str]]:
        """The checksums of the files that pancan published here."""
        file = self.store / "published.json"
        try:
            return json.loads(file.read_bytes()) if file.exists() else {}
        except ValueError:
            raise InputError(
                f"{file} is damaged, so pancan cannot tell its files from yours. Choose another folder."
            ) from None

    def _write_ledger(self, ledger: dict[str, list[str]]) -> None:
        with atomic_path(self.store / "published.json") as partial:
            partial.write_text(json.dumps(ledger, indent=1), encoding="utf-8")


def _arrival(name: str) -> tuple[bool, bool]:
    return name == RUN_FILE, name == REPORT_FILE
