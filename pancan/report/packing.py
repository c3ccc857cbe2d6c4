"""Turns tables and arrays into the compressed blocks that the page decodes."""

import zlib
from base64 import b64encode
from typing import Any

import numpy as np
import pandas as pd
from pydantic_core import to_json

from pancan.core.tables import as_saved

_LEVEL_LETTERS = np.frombuffer(b"0123456789abcdef-", np.uint8)  # level -1, not measured, takes the last


def pack(block: dict[str, Any], strategy: int = zlib.Z_DEFAULT_STRATEGY) -> str:
    """A number that is missing or infinite becomes null."""
    deflater = zlib.compressobj(level=4, strategy=strategy)
    return b64encode(deflater.compress(to_json(block, inf_nan_mode="null")) + deflater.flush()).decode()


def as_columns(table: pd.DataFrame) -> dict[str, list[Any]]:
    return {name: column.to_numpy(object, na_value=None).tolist() for name, column in as_saved(table).items()}


def as_whole(values: np.ndarray) -> list[Any]:
    """Rounded to whole numbers, which are short in JSON; -1 stands for a missing one."""
    return np.nan_to_num(np.rint(values), nan=-1).astype(int).tolist()


def pack_levels(genes: pd.Index, levels: np.ndarray) -> str:
    """For each gene, one hexadecimal digit for each row of `levels`."""
    letters = (_LEVEL_LETTERS[column].tobytes().decode() for column in levels.T)
    # Runs of zeros are all that repeats in expression, and looking for nothing else is much faster.
    return pack(dict(zip(genes, letters, strict=True)), zlib.Z_RLE)
