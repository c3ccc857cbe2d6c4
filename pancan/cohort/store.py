"""Converted datasets, each in a folder named after all that decided its conversion.

So a dataset is converted once, wherever it stands in the manifest and whichever others stand beside it.
"""

import json
import shutil
from hashlib import sha256
from pathlib import Path
from typing import Any

from pancan.cohort.checksums import Checksums
from pancan.cohort.notes import without_notes
from pancan.cohort.settings import QCSettings
from pancan.core.inventory import is_whole

_ACROSS_DATASETS = {"min_shared_genes", "merge_same_tumour"}  # settings that change no conversion
_KEY_LENGTH = 24


class DatasetStore:
    """Is written to only while the run folder's lock is held.

    root: its folder, which need not exist.
    code: changes with the code and the reference data that convert a dataset.
    """

    def __init__(self, root: Path, code: str = "") -> None:
        self.root = root.absolute()
        self.checksums = Checksums(self.root / "checksums.json")
        self._code = code

    def folders(self, fingerprint: dict[str, Any], settings: QCSettings) -> dict[str, Path]:
        """Where each dataset belongs, by its name. No name of a dataset can steer a path."""
        shared = [settings.model_dump(exclude=_ACROSS_DATASETS), self._code]
        return {
            entry["name"]: self.root / _key([entry, *shared])
            for entry in without_notes(fingerprint)["datasets"]
        }

    def holds(self, fingerprint: dict[str, Any], settings: QCSettings) -> bool:
        return all(map(is_whole, self.folders(fingerprint, settings).values()))

    def keep_only(self, fingerprint: dict[str, Any], settings: QCSettings) -> None:
        """Drops all other datasets and checksums. For when no finished run points to them any more."""
        self.checksums.save()
        in_use = set(self.folders(fingerprint, settings).values())
        for folder in set(self.root.glob("[0-9a-f]" * _KEY_LENGTH)) - in_use:
            shutil.rmtree(folder)


def _key(parts: object) -> str:
    return sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:_KEY_LENGTH]
