"""Finished stages, each in a folder named after everything that its result depends on."""

import inspect
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Any, Generic
from uuid import uuid4

from pancan.core.allocator import release_freed_memory
from pancan.core.inventory import is_whole, write_inventory
from pancan.core.progress import console
from pancan.errors import InputError
from pancan.runs.code import code_digest, function_digest
from pancan.runs.format import stage_format
from pancan.runs.keys import Described, key_of
from pancan.runs.records import Record, load_record, save_record, stage_name


class Stage(Generic[Record]):
    """A result that is saved already, or is made when it is first asked for."""

    def __init__(self, kind: type[Record], folder: Path, build: Callable[[], None] | None) -> None:
        self.folder, self.is_saved = folder, build is None
        self._kind, self._build, self._lock = kind, build, Lock()
        self._record: Record | None = None

    def result(self) -> Record:
        """Always as read from the folder, so that a first run and a rerun go on from the same values."""
        with self._lock:
            if self._record is None:
                if self._build:
                    self._build()
                    self._build = None
                    release_freed_memory()
                self._record = load_record(self._kind, self.folder)
            return self._record

    def unload(self) -> None:
        """Frees the memory of a result that no later stage needs."""
        self._record = None
        release_freed_memory()

    @property
    def awaited(self) -> Described:
        """As the argument of a stage that can begin without it: the call that waits for the result."""
        return Described(self.result, self.folder.name)


class StageCache:
    """Use only while holding the run folder's lock."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.used: dict[str, str] = {}
        self.seconds: dict[str, float] = {}
        self.reused: list[str] = []
        self._needed: set[Path] = set()
        root.mkdir(exist_ok=True)
        for leftover in root.glob("partial-*"):
            shutil.rmtree(leftover, ignore_errors=True)
        for leftover in root.glob(".partial-*"):
            leftover.unlink()

    def add(
        self, make: Callable[..., Record], *arguments: Any, part: str = "", rebuild: bool = False
    ) -> Stage[Record]:
        """The stage whose result is `make(*arguments)`. Its key covers that call and the code behind it.

        make: a function of `pancan.runs.stages`. If it has a `folder`, it is given one for further files.
        arguments: an earlier stage stands for its result, and a `Described` for its value.
        part: what to call it, where it is one of several that a later stage joins.
        rebuild: make it even if it is saved.
        """
        signature = inspect.signature(make)
        kind, name = signature.return_annotation, stage_name(signature.return_annotation)
        described = [each.folder.name if isinstance(each, Stage) else each for each in arguments]
        saving = stage_format(name), code_digest("pancan.runs.records")
        given = key_of(described)
        folder = self.root / f"{name}-{key_of(given, function_digest(make), saving)}"

        def build() -> None:
            values = [_value_of(each) for each in arguments]
            with self.timed(part or name), self.scratch() as partial:
                place = {"folder": partial} if "folder" in signature.parameters else {}
                save_record(make(*values, **place), partial)
                if key_of(described) != given:  # or the new content's result would pass for the old one's
                    raise InputError("A clinical table or gene-set file changed during the run. Run again.")
                write_inventory(partial)
                shutil.rmtree(folder, ignore_errors=True)
                partial.rename(folder)

        stage = Stage(kind, folder, build if rebuild or not is_whole(folder) else None)
        self._needed.add(folder)
        if not part:
            self.used[name] = folder.name
        if stage.is_saved:
            self.note_reuse(part or name)
            self.reused += [] if part else [name]
        return stage

    def note_reuse(self, name: str) -> None:
        self.seconds[name] = 0.0
        console.print(f"{name:<18} reused")

    @contextmanager
    def timed(self, name: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds[name] = round(time.perf_counter() - start, 2)
        console.print(f"{name:<18} {self.seconds[name]:.1f} s")

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        folder = self.root / f"partial-{uuid4().hex[:8]}"
        folder.mkdir()
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def drop_unused(self) -> None:
        for name in self.used:
            for folder in set(self.root.glob(f"{name}-{'[0-9a-f]' * 16}")) - self._needed:
                shutil.rmtree(folder)


def _value_of(argument: Any) -> Any:
    if isinstance(argument, Stage):
        return argument.result()
    return argument.value if isinstance(argument, Described) else argument
