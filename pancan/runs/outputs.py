"""Tells whether a folder's report and tables are what a run would write again."""

import json
from pathlib import Path
from typing import Any

from pancan.core.atomic import atomic_path
from pancan.runs.code import code_digest
from pancan.runs.folder import RUN_FILE, RunFolder
from pancan.runs.keys import key_of

_OF_THE_OCCASION = ("created", "stages_reused", "stage_seconds")


def current_since(run: RunFolder, provenance: dict[str, Any]) -> str | None:
    """When the outputs were created, if they were made from the same, and none is missing or changed."""
    try:
        record = json.loads(_record_file(run).read_bytes())
        is_current = record["key"] == _key(provenance) and all(
            run.checksum(name) == checksum for name, checksum in record["files"].items()
        )
        return record["created"] if is_current else None
    except (OSError, ValueError, KeyError):
        return None


def record_outputs(run: RunFolder, provenance: dict[str, Any], checksums: dict[str, str]) -> None:
    """run.json is left out: every run writes it, to say what it reused."""
    files = {name: checksum for name, checksum in checksums.items() if name != RUN_FILE}
    record = {"key": _key(provenance), "created": provenance["created"], "files": files}
    with atomic_path(_record_file(run)) as partial:
        partial.write_text(json.dumps(record, indent=1), encoding="utf-8")


def _key(provenance: dict[str, Any]) -> str:
    """The provenance names the stages, settings, inputs and outside data; the pipeline reaches all code."""
    lasting = {name: value for name, value in provenance.items() if name not in _OF_THE_OCCASION}
    return key_of(lasting, code_digest("pancan.pipeline"))


def _record_file(run: RunFolder) -> Path:
    return run.store / "outputs.json"
