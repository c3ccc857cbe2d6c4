"""Turns all that a result depends on into one checksum."""

import hashlib
import json
from dataclasses import dataclass, is_dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from pancan.core.files import file_digest
from pancan.core.options import Options, file_checksums
from pancan.core.workers import Workers


@dataclass(frozen=True)
class Described:
    """An argument that a key cannot be made from, with a `description` that decides all its effects."""

    value: Any
    description: Any


def key_of(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=_as_json).encode()).hexdigest()[:16]


def _as_json(value: Any) -> Any:
    if isinstance(value, Described):
        return value.description
    if isinstance(value, Workers):
        return None  # no result depends on who computes it
    if isinstance(value, Options):
        return [value.model_dump(mode="json"), file_checksums(value)]
    if isinstance(value, Path):
        return [value.name, file_digest(value)]
    if isinstance(value, pd.DataFrame):
        return value.to_csv()
    if is_dataclass(value):
        return vars(value)
    raise TypeError(f"No key can be made from {type(value).__name__}.")
