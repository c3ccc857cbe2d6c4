"""Each piece of reading that pancan does by itself, timed against the library call that it replaces.

Usage: python benchmarks/reading_stand_ins.py
"""

import gzip
import io
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import h5py
import numpy as np
import pandas as pd
from common import DATA
from h5py._objects import phil
from pyarrow import csv
from scipy import sparse

from pancan.readers.hdf5 import H5Array
from pancan.readers.text.layout import BATCH_CHARACTERS
from pancan.readers.text.numbers import parse_rows

TUMOURS = DATA / "tumours"
GZIPPED = {
    "Cell Ranger": (TUMOURS / "breast_10x_idc/filtered_feature_bc_matrix.h5", "matrix"),
    "anndata": (TUMOURS / "aml_vangalen2019.h5ad", "X"),
}
# The file, its separator, and how many fields of a line are labels.
TEXTS = {
    "UMI counts": (TUMOURS / "brain_yuan2018/GSM2758472_PJ017.filtered.matrix.txt.gz", "\t", 2),
    "decimals": (
        TUMOURS / "brain_tirosh2016/oligodendroglioma_expression_downsampled.counts.matrix.gz",
        "\t",
        1,
    ),
}


def compare(title: str, ways: dict[str, Callable[[], list[np.ndarray]]]) -> None:
    """The best of three. All ways must give what the first does."""
    print(title)
    expected = None
    for name, way in ways.items():
        times = []
        for _ in range(3):
            wall, cpu = time.perf_counter(), time.process_time()
            found = way()
            times.append((time.perf_counter() - wall, time.process_time() - cpu))
        expected = found if expected is None else expected
        np.testing.assert_allclose(np.concatenate(found), np.concatenate(expected), rtol=1e-6)
        print(f"  {name:<24} {min(times)[0]:.4f} s, {min(times)[1]:.4f} s of CPU")


def inflation(title: str, path: Path, group: str) -> None:
    with h5py.File(path) as file:
        arrays = [H5Array.of(file[group][name]) for name in ("data", "indices")]

    def by_h5py(array: H5Array) -> np.ndarray:
        with h5py.File(array.path) as file:
            return file[array.key][:]

    with ThreadPoolExecutor(2) as pool:
        ways = {"pancan": lambda array: array[:], "h5py": by_h5py}
        compare(
            f"Gzipped HDF5 of {title}, {arrays[0].shape[0]:,} values, on two threads",
            {name: lambda read=read: list(pool.map(read, arrays)) for name, read in ways.items()},
        )


def locking(chunks: int = 20_000) -> None:
    """Without h5py's private lock, threads would have to ask where a chunk lies and read it from there."""
    with TemporaryDirectory() as folder, h5py.File(Path(folder) / "large.h5", "w") as file:
        dataset = file.create_dataset("a", data=np.arange(chunks * 16), chunks=(16,), compression="gzip").id
        some = [(16 * chunk,) for chunk in range(0, chunks, 50)]

        def locked(offset: tuple[int]) -> int:
            with phil:
                return len(dataset.read_direct_chunk(offset)[1])

        ways = {
            "pancan": locked,
            "get_chunk_info_by_coord": lambda at: dataset.get_chunk_info_by_coord(at).size,
        }
        compare(
            f"Finding {len(some)} of a file's {chunks:,} chunks",
            {name: lambda find=find: [np.array(list(map(find, some)))] for name, find in ways.items()},
        )


def numbers(title: str, path: Path, separator: str, labels: int) -> None:
    with gzip.open(path, "rt") as file:
        file.readline()
        read = (file.readlines(BATCH_CHARACTERS) for _ in range(5))
        batches = [[line.rstrip().split(separator, labels)[-1] for line in lines] for lines in read if lines]
    width = batches[0][0].count(separator) + 1

    def by_arrow(rows: list[str]) -> np.ndarray:
        names = list(map(str, range(width)))
        table = csv.read_csv(
            io.BytesIO("\n".join(rows).encode()),
            csv.ReadOptions(column_names=names, use_threads=False, block_size=2 * BATCH_CHARACTERS),
            csv.ParseOptions(delimiter=separator),
            csv.ConvertOptions(column_types=dict.fromkeys(names, "float32")),
        )
        return np.column_stack(table.columns)

    ways = {
        "pancan": lambda rows: parse_rows(rows, separator, width, list(range(len(rows)))),
        "numpy.loadtxt": lambda rows: np.loadtxt(rows, np.float32, delimiter=separator),
        "pandas.read_csv": lambda rows: pd.read_csv(
            io.StringIO("\n".join(rows)), sep=separator, header=None, dtype=np.float32
        ).to_numpy(),
        "pyarrow.csv": by_arrow,
    }
    compare(
        f"Text of {title}, {sum(map(len, batches)):,} lines of {width:,} numbers, to a sparse matrix",
        {
            name: lambda parse=parse: [sparse.csr_array(parse(rows)).data for rows in batches]
            for name, parse in ways.items()
        },
    )


def main() -> None:
    for title, (path, group) in GZIPPED.items():
        inflation(title, path, group)
    locking()
    for title, text in TEXTS.items():
        numbers(title, *text)


if __name__ == "__main__":
    main()
