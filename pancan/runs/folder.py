"""A finished run's folder, and the record that says what it holds."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pancan.core.folders import OutputFolder
from pancan.errors import InputError
from pancan.runs.format import FORMAT_VERSION

RUN_FILE, REPORT_FILE = "run.json", "report.html"


class RunFolder(OutputFolder):
    def publish_run(
        self, staged: Path, provenance: dict[str, Any] | None = None, added_to: Sequence[str] = ()
    ) -> dict[str, str]:
        """run.json arrives last, so that it is there only beside a whole run."""
        if provenance is not None:
            (staged / RUN_FILE).write_text(json.dumps(provenance, indent=1), encoding="utf-8")
        return self.publish(staged, last=(REPORT_FILE, RUN_FILE), added_to=added_to)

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
        if found not in range(1, FORMAT_VERSION + 1):
            raise InputError(
                f"{file} has format {found}; this pancan reads 1 to {FORMAT_VERSION}. Upgrade pancan."
            )
        return content

    def stage(self, name: str) -> Path:
        """Where the finished run keeps a stage's result. A stage that it did not have has no files there."""
        return self.store / Path(self.provenance()["stages"].get(name, name)).name

    @contextmanager
    def reading(self) -> Iterator[None]:
        try:
            yield
        except InputError:  # a ValueError too, but about what was asked, not about the folder
            raise
        except (OSError, ValueError, KeyError) as error:
            raise InputError(
                f"{self.path} is damaged or incomplete ({error}). Run pancan on it again."
            ) from None
