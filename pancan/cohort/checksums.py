"""The checksums of input files, remembered so that a rerun need not read unchanged files through."""

import hashlib
import json
import os
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path

import psutil

from pancan.core.atomic import atomic_path
from pancan.core.files import blaming, file_digest
from pancan.core.workers import Workers
from pancan.errors import InputError

# These keep a time of the last change that no program can set back. FAT, Windows and most FUSE drives do not.
KEEP_CHANGE_TIMES = {
    *("ext2", "ext3", "ext4", "xfs", "btrfs", "zfs", "f2fs", "tmpfs", "overlay", "apfs", "hfs"),
    *("nfs", "nfs4", "lustre", "gpfs", "beegfs", "ceph"),
}
# The coarsest of them count whole seconds. A younger file could change again and keep its time.
SETTLED_SECONDS = 3


@dataclass(frozen=True)
class _Stamp:
    """name: differs once the file is written or replaced, provided that it `is_settled`. It shows no path."""

    name: str
    is_settled: bool


class Checksums:
    """Serves one run.

    file: where checksums are remembered between runs, if anywhere. Only `save` writes to it.
    """

    def __init__(self, file: Path | None = None) -> None:
        self._file = file
        self._by_stamp = _read(file)
        self._stamps: dict[Path, _Stamp] = {}  # from before each file was read
        self._files_of: dict[str, list[Path]] = {}

    def take(self, files_of: Mapping[str, list[Path]], workers: Workers) -> None:
        """Works out the checksums of each named dataset's files, side by side."""
        self._files_of |= files_of
        stamps = {path: self._stamp(path) for path in dict.fromkeys(chain(*files_of.values()))}
        unknown = [path for path, stamp in stamps.items() if stamp.name not in self._by_stamp]
        for path, checksum in zip(
            unknown, workers.map(file_checksum, unknown, "Checking files"), strict=True
        ):
            self._by_stamp[stamps[path].name] = checksum
        self._stamps |= stamps

    def taken(self, path: Path) -> str:
        return self._by_stamp[self._stamps[path].name]

    def current(self, path: Path) -> str:
        """Of the file as it is now."""
        stamp = self._stamps[path] = self._stamp(path)
        if stamp.name not in self._by_stamp:
            self._by_stamp[stamp.name] = file_checksum(path)
        return self.taken(path)

    def require_unchanged(self, dataset: str) -> None:
        """Or what was read of the new content would be filed under the old content's checksum."""
        for path in self._files_of.get(dataset, ()):
            if self._stamp(path).name != self._stamps[path].name and file_checksum(path) != self.taken(path):
                raise InputError(f"{path}: changed while it was read. Run again once it is written.")

    def save(self) -> None:
        settled = {stamp.name: self.taken(path) for path, stamp in self._stamps.items() if stamp.is_settled}
        if self._file and settled != _read(self._file):
            self._file.parent.mkdir(parents=True, exist_ok=True)
            with atomic_path(self._file) as partial:
                partial.write_text(json.dumps(settled, indent=1), encoding="utf-8")

    def _stamp(self, path: Path) -> _Stamp:
        now, place = time.time(), path.resolve()
        with blaming(path), place.open("rb") as file:  # opening makes NFS ask its server
            status = os.fstat(file.fileno())
        signs = (str(place), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        drive = next(
            (self._drives[folder] for folder in (place, *place.parents) if folder in self._drives), ""
        )
        is_settled = drive in KEEP_CHANGE_TIMES and status.st_ctime < now - SETTLED_SECONDS
        return _Stamp(hashlib.sha256(ascii(signs).encode()).hexdigest(), is_settled)

    @cached_property
    def _drives(self) -> dict[Path, str]:
        """The file system at each mount point."""
        return {Path(drive.mountpoint): drive.fstype for drive in psutil.disk_partitions(all=True)}


def file_checksum(path: Path) -> str:
    with blaming(path):
        return file_digest(path)


def _read(file: Path | None) -> dict[str, str]:
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads(file.read_bytes())) if file else {}
    return {}
