"""Saves and loads a stage's result as the written format says."""

import json
import re
from pathlib import Path
from typing import Any, TypeVar, get_type_hints

import numpy as np
import pandas as pd

from pancan.core.arrays import save_array
from pancan.runs.format import Entry, columns_of, stage_format

Record = TypeVar("Record")


def stage_name(kind: type) -> str:
    return re.sub("(?<=.)(?=[A-Z])", "_", kind.__name__).lower()


def save_record(record: Any, folder: Path, entries: dict[str, Entry] | None = None) -> None:
    folder.mkdir(exist_ok=True)
    for name, entry in (entries or stage_format(stage_name(type(record)))).items():
        value, path = getattr(record, name), folder / entry["file"]
        if path.suffix == ".parquet":
            # Numbers that seldom repeat gain nothing from a dictionary, and no reader uses the statistics.
            repeating = [str(name) for name, kind in value.dtypes.items() if kind.kind != "f"]
            value.to_parquet(path, use_dictionary=repeating, write_statistics=False)
        elif path.suffix == ".npy":
            save_array(path, value)
        elif path.suffix == ".json":
            path.write_text(json.dumps(value), encoding="utf-8")
        else:
            save_record(value, path, entry["fields"])


def load_record(kind: type[Record], folder: Path, entries: dict[str, Entry] | None = None) -> Record:
    """A field called `folder` is where the record lies, and is not saved."""
    hints = get_type_hints(kind)
    values = {
        name: load_field(entry, folder, hints[name])
        for name, entry in (entries or stage_format(stage_name(kind))).items()
    }
    return kind(**values, **({"folder": folder} if "folder" in hints else {}))


def load_field(entry: Entry, folder: Path, kind: Any = None, **parquet_options: Any) -> Any:
    path = folder / entry["file"]
    if "older" in entry and not path.exists():
        return _stand_in(entry, kind)
    if path.suffix == ".npy":
        return np.load(path, mmap_mode="r", allow_pickle=False)
    if not path.suffix:
        return load_record(kind, path, entry["fields"])
    value = (
        pd.read_parquet(path, **parquet_options)
        if path.suffix == ".parquet"
        else json.loads(path.read_bytes())
    )
    for name, older in entry.get("added", {}).items():
        if name not in value:
            value[name] = older
    for name, original in entry.get("copied", {}).items():
        if name not in value:
            value[name] = value.get(original, getattr(value, "index", None))
    return value


def _stand_in(entry: Entry, kind: Any) -> Any:
    if "fields" in entry:
        hints = get_type_hints(kind)
        return kind(**{name: _stand_in(part, hints[name]) for name, part in entry["fields"].items()})
    empty = {".parquet": pd.DataFrame(columns=columns_of(entry)), ".npy": np.empty((0, 0), np.float32)}
    return empty.get(Path(entry["file"]).suffix, entry.get("older", []))
