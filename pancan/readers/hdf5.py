"""What h5ad, 10x and loom files share."""

from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pyarrow as pa
from h5py._objects import phil
from isal import isal_zlib

from pancan.errors import InputError
from pancan.readers.limits import MAX_HDF5_EXPANSION, check_expansion


@dataclass(frozen=True)
class H5Array:
    """An HDF5 dataset by name, so that another process can read it."""

    path: Path
    key: str
    shape: tuple[int, ...]
    chunks: tuple[int, ...] | None

    @classmethod
    def of(cls, dataset: h5py.Dataset) -> "H5Array":
        return cls(Path(dataset.file.filename).absolute(), dataset.name, dataset.shape, dataset.chunks)

    def __getitem__(self, rows: slice) -> np.ndarray:
        with h5py.File(self.path) as file:
            dataset = file[self.key]
            return (
                _inflate(dataset, *rows.indices(self.shape[0])[:2]) if _is_gzipped(dataset) else dataset[rows]
            )


def check_sizes(file: h5py.File) -> None:
    """HDF5 lets a tiny file claim a vast array, or point at any other file."""
    stored = Path(file.filename).stat().st_size

    def check(name: str, link: object) -> str | None:
        if isinstance(link, h5py.ExternalLink):
            return name
        if isinstance(node := file[name], h5py.Dataset):
            unknown_filters.update(_unknown_filters(node))
            sizes.append(node.nbytes if node.shape else 0)
            return name if node.external or node.is_virtual else None
        return None

    sizes, unknown_filters = [0], set[int]()
    if outside := file.visititems_links(check):
        raise InputError(f"keeps '{outside}' in another file. Save it as one whole file.")
    if unknown_filters:
        raise InputError(
            f"needs the HDF5 plugin number {min(unknown_filters)}. Save it with gzip, or uncompressed."
        )
    check_expansion(max(sizes), stored, MAX_HDF5_EXPANSION)


def read_column(dataset: h5py.Dataset) -> pd.Series:
    """Text is held in Arrow form: an unfiltered matrix names millions of droplets."""
    values = dataset[:].reshape(-1)
    if values.dtype.kind not in "SO":
        return pd.Series(values)
    try:
        return pd.Series(pa.array(values, pa.large_binary()).cast(pa.large_string()), dtype="string[pyarrow]")
    except pa.ArrowInvalid:  # not UTF-8, as R on Windows used to write
        return pd.Series([value.decode("cp1252", "replace") for value in values], dtype="string[pyarrow]")


def _unknown_filters(dataset: h5py.Dataset) -> list[int]:
    properties = dataset.id.get_create_plist()
    codes = (properties.get_filter(number)[0] for number in range(properties.get_nfilters()))
    return [code for code in codes if not h5py.h5z.filter_avail(code)]


def _is_gzipped(dataset: h5py.Dataset) -> bool:
    if dataset.ndim != 1 or dataset.compression != "gzip" or not dataset.size:
        return False
    plain = dataset.id.get_create_plist().get_nfilters() == 1 + dataset.shuffle
    return plain and dataset.id.get_num_chunks() * dataset.chunks[0] >= dataset.size


def _inflate(dataset: h5py.Dataset, start: int, stop: int) -> np.ndarray:
    """Over twice as fast as h5py, which also decompresses under one global lock."""
    (step,), dtype, shuffled = dataset.chunks, dataset.dtype, dataset.shuffle
    offsets = range(start // step * step, stop, step)
    chunks = np.empty((len(offsets), step, dtype.itemsize), np.uint8)
    for chunk, offset in zip(chunks, offsets, strict=True):
        # HDF5 is not thread-safe, and no h5py that TensorFlow allows locks this call. The public way round
        # it, get_chunk_info_by_coord, walks the file's whole index for every chunk.
        with phil:
            skipped_filters, packed = dataset.id.read_direct_chunk((offset,))
        if skipped_filters:
            return dataset[start:stop]
        content = np.frombuffer(isal_zlib.decompress(packed, bufsize=chunk.nbytes), np.uint8)
        if shuffled:
            for position, plane in enumerate(content.reshape(dtype.itemsize, step)):
                chunk[:, position] = plane
        else:
            chunk.ravel()[:] = content
    return chunks.reshape(-1).view(dtype)[start % step :][: stop - start]
