"""A folder of outputs: one writer at a time, and never at the cost of a file that pancan did not make."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock, Timeout

from pancan.core.atomic import atomic_path
from pancan.core.files import file_digest
from pancan.core.replacing import require_replaceable
from pancan.errors import InputError

STORE, LEDGER = "pancan-store", "published.json"


@dataclass(frozen=True)
class OutputFolder:
    path: Path
    _checksums: dict[tuple[object, ...], str] = field(default_factory=dict, init=False, compare=False)

    @property
    def store(self) -> Path:
        return self.path / STORE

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
        require_replaceable(
            (self.path / name for name in names),
            lambda path: self._is_own(path.relative_to(self.path).as_posix(), ledger),
        )

    def publish(self, staged: Path, last: Sequence[str] = (), added_to: Sequence[str] = ()) -> dict[str, str]:
        """Put the staged files and folders in the place of pancan's earlier ones of the same names.

        All old files go before a new one arrives. Those named in `last` go first, and arrive last.
        The folders named in `added_to` keep their other files. Returns the new files' checksums.
        """

        def arrival(name: str) -> int:
            return last.index(name) if name in last else -1

        names = (path.relative_to(staged).as_posix() for path in staged.rglob("*") if path.is_file())
        new = {name: [self.checksum(name, staged)] for name in names}
        self.check_replaceable(new)
        ledger = self._ledger()
        replaced = {path.name for path in staged.iterdir()} - set(added_to)
        old = [name for name in ledger if name in new or name.split("/")[0] in replaced]
        self._write_ledger(ledger | {name: ledger.get(name, []) + digests for name, digests in new.items()})
        for name in sorted((name for name in old if self._is_own(name, ledger)), key=arrival, reverse=True):
            (self.path / name).unlink()
        for name in sorted(new, key=arrival):
            (self.path / name).parent.mkdir(exist_ok=True)
            (staged / name).replace(self.path / name)
        self._write_ledger({name: digests for name, digests in ledger.items() if name not in old} | new)
        return {name: checksum for name, (checksum,) in new.items()}

    def checksum(self, name: str, staged: Path | None = None) -> str:
        """Of a published or staged file. One that is linked into both places is read only once."""
        file = (staged or self.path) / name
        status = file.stat()
        state = name, status.st_ino, status.st_size, status.st_mtime_ns
        if state not in self._checksums:
            self._checksums[state] = file_digest(file)
        return self._checksums[state]

    def _is_own(self, name: str, ledger: dict[str, list[str]]) -> bool:
        target = self.path / name
        inside = target.resolve().is_relative_to(self.path.resolve())
        return name in ledger and inside and target.is_file() and self.checksum(name) in ledger[name]

    def _ledger(self) -> dict[str, list[str]]:
        """The checksums of the files that pancan published here."""
        file = self.store / LEDGER
        try:
            return json.loads(file.read_bytes()) if file.exists() else {}
        except ValueError:
            raise InputError(
                f"{file} is damaged, so pancan cannot tell its files from yours. Choose another folder."
            ) from None

    def _write_ledger(self, ledger: dict[str, list[str]]) -> None:
        with atomic_path(self.store / LEDGER) as partial:
            partial.write_text(json.dumps(ledger, indent=1), encoding="utf-8")
