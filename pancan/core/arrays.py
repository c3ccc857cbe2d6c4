"""Writes NumPy's file format. `np.save` reports a full disk only as two byte counts."""

from pathlib import Path
from typing import BinaryIO

import numpy as np


def save_array(path: Path, array: np.ndarray) -> None:
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, np.lib.format.header_data_from_array_1_0(array))
        file.write(array.ravel("A").data)


def write_joined(file: BinaryIO, vectors: list[np.ndarray]) -> None:
    """As one array, but without a copy of the whole."""
    dtype = np.result_type(*{vector.dtype for vector in vectors})
    header = {"descr": dtype.str, "fortran_order": False, "shape": (sum(map(len, vectors)),)}
    np.lib.format.write_array_header_1_0(file, header)
    file.writelines(vector.astype(dtype, copy=False).data for vector in vectors)
