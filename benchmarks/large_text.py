"""Time and peak memory to read a gzipped text matrix of 50,000 cells by 25,000 genes.

Usage: python benchmarks/large_text.py
"""

import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from isal import igzip

from pancan.reference.genes import gene_table

CELLS, GENES, DISTINCT_CELLS = 50_000, 25_000, 500


def write_matrix(path: Path) -> None:
    """Poisson counts, most of them zero."""
    rng = np.random.default_rng(0)
    with igzip.open(path, "wt", compresslevel=1) as file:
        file.write("gene" + "".join(f"\tcell{number}" for number in range(CELLS)) + "\n")
        for gene in gene_table().index[:GENES]:
            counts = rng.poisson(rng.lognormal(-4, 1.8), DISTINCT_CELLS).tolist()
            file.write(gene + "".join(f"\t{count}" for count in counts) * (CELLS // DISTINCT_CELLS) + "\n")


def main() -> None:
    with TemporaryDirectory() as scratch:
        path = Path(scratch) / "matrix.tsv.gz"
        write_matrix(path)
        start = time.perf_counter()
        subprocess.run([sys.executable, "-m", "pancan", "inspect", path], check=True)
        elapsed = time.perf_counter() - start
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"{elapsed:.0f} s, {usage.ru_utime + usage.ru_stime:.0f} s of CPU, {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
