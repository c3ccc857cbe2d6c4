import gzip
from itertools import count
from types import SimpleNamespace

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
import yaml
from scipy import sparse
from scipy.io import mmwrite

from pancan.cohort.fingerprint import fingerprint
from pancan.cohort.manifest import manifest_of, read_manifest
from pancan.cohort.settings import QCSettings
from pancan.cohort.stage import integrate
from pancan.core.workers import start_workers
from pancan.reference.genes import gene_table


def human_genes(number):
    table = gene_table()
    coding = table[table["ensembl"].ne("") & table["locus_group"].str.startswith("protein")]
    coding = coding[~coding.index.str.startswith("MT-") & ~coding["ensembl"].duplicated(keep=False)]
    return coding.index[:: len(coding) // number][:number].tolist()


def make_counts(cells=30, genes=300, seed=0, depth=2.0):
    rng = np.random.default_rng(seed)
    names = human_genes(genes) if isinstance(genes, int) else list(genes)
    means = depth * rng.lognormal(-1, 1.3, len(names)) * rng.lognormal(0, 0.4, (cells, 1))
    barcodes = [
        "".join("ACGT"[number >> 2 * place & 3] for place in range(12)) + "-1" for number in range(cells)
    ]
    values = sparse.csr_matrix(rng.poisson(means).astype(np.float32))
    return anndata.AnnData(values, pd.DataFrame(index=barcodes), pd.DataFrame(index=names))


def write_triplet(adata, folder, prefix="", *, columns=3, zipped=(), features="features"):
    folder.mkdir(exist_ok=True, parents=True)
    ids = adata.var.get("id", gene_table()["ensembl"].reindex(adata.var_names).fillna("none"))
    table = pd.DataFrame({"id": list(ids), "name": adata.var_names})
    table["type"] = list(adata.var.get("type", ["Gene Expression"] * adata.n_vars))
    paths = [folder / f"{prefix}{name}" for name in ("matrix.mtx", f"{features}.tsv", "barcodes.tsv")]
    mmwrite(paths[0], adata.X.T)
    (table[["name"]] if columns == 1 else table.iloc[:, :columns]).to_csv(
        paths[1], sep="\t", header=False, index=False
    )
    paths[2].write_text("\n".join(adata.obs_names) + "\n")
    for path in (paths[position] for position in zipped):
        path.with_name(f"{path.name}.gz").write_bytes(gzip.compress(path.read_bytes()))
        path.unlink()
    return folder


def write_tenx(adata, path):
    with h5py.File(path, "w") as file:
        for name in ("data", "indices", "indptr"):
            values = getattr(adata.X, name).astype(np.int64)
            file.create_dataset(f"matrix/{name}", data=values, compression="gzip", shuffle=True, chunks=True)
        file["matrix/shape"] = adata.shape[::-1]
        file["matrix/barcodes"] = np.array(adata.obs_names, "S")
        file["matrix/features/name"] = np.array(adata.var_names, "S")
        file["matrix/features/id"] = np.array(adata.var.get("id", adata.var_names), "S")
        file["matrix/features/feature_type"] = np.array(
            adata.var.get("type", ["Gene Expression"] * adata.n_vars), "S"
        )


def write_loom(adata, path):
    with h5py.File(path, "w") as file:
        file.create_dataset("matrix", data=adata.X.T.toarray(), compression="gzip")
        file["row_attrs/Gene"] = np.array(adata.var_names, "S")
        file["col_attrs/CellID"] = np.array(adata.obs_names, "S")


def write_long(adata, path):
    table = adata.to_df().rename_axis(index="cell", columns="gene").stack().rename("count")
    table.to_csv(path, sep="\t")


def with_values(adata, values):
    return anndata.AnnData(values, adata.obs, adata.var)


WRITERS = {
    "csr.h5ad": lambda adata, path: adata.write(path),
    "gzip.h5ad": lambda adata, path: adata.write(path, compression="gzip"),
    "csc.h5ad": lambda adata, path: with_values(adata, adata.X.tocsc()).write(path),
    "dense.h5ad": lambda adata, path: with_values(adata, adata.X.toarray()).write(path, compression="gzip"),
    "store.zarr": lambda adata, path: adata.write_zarr(path),
    "tenx.h5": write_tenx,
    "cells.loom": write_loom,
    "triplet": write_triplet,
    "genes_down.tsv.gz": lambda adata, path: adata.to_df().T.to_csv(path, sep="\t", float_format="%g"),
    "cells_down.csv": lambda adata, path: adata.to_df().to_csv(path),
    "long.tsv": write_long,
}


@pytest.fixture(params=WRITERS)
def any_format(request):
    return request.param


@pytest.fixture(scope="session")
def kit(tmp_path_factory):
    """Makes small datasets, writes them in any format and integrates them."""
    root, numbers = tmp_path_factory.mktemp("cohort"), count()

    def folder():
        made = root / str(next(numbers))
        made.mkdir()
        return made

    def write(adata, name):
        path = folder() / name
        WRITERS[name](adata.copy(), path)
        return path

    def manifest(*entries):
        full = [{"name": f"d{number}", "cancer": "lung"} | entry for number, entry in enumerate(entries)]
        if any("data" in entry for entry in full):
            return manifest_of(
                [{key: value for key, value in entry.items() if value is not None} for entry in full]
            )
        path = folder() / "cohort.yaml"
        plain = [
            {key: value if isinstance(value, list) else str(value or "") for key, value in entry.items()}
            for entry in full
        ]
        path.write_text(yaml.safe_dump({"datasets": plain}))
        return read_manifest(path)

    def run(read, threads=2, **qc):
        with start_workers(threads) as workers:
            return integrate(
                read, fingerprint(read, workers), QCSettings(**qc), workers=workers, folder=folder()
            )

    def values(cohort):
        """Cells by measured genes."""
        measured = cohort.measured.any(axis=0)
        matrix = sparse.vstack([shard.values()[:, measured] for shard in cohort.shards])
        return pd.DataFrame(matrix.toarray(), list(cohort.cells["cell"]), np.array(cohort.genes)[measured])

    return SimpleNamespace(
        formats=list(WRITERS),
        genes=human_genes,
        counts=make_counts,
        triplet=write_triplet,
        folder=folder,
        write=write,
        manifest=manifest,
        run=run,
        integrate=lambda *entries, **options: run(manifest(*entries), **options),
        values=values,
    )


@pytest.fixture
def small_blocks(monkeypatch):
    """Makes a small matrix take every path that a large one does."""
    monkeypatch.setattr("pancan.readers.blocks.BLOCK_ENTRIES", 900)
    monkeypatch.setattr("pancan.readers.blocks.PART_ENTRIES", 1_100)
    monkeypatch.setattr("pancan.cohort.conversion.tasks.PIECE_ENTRIES", 500)
    monkeypatch.setattr("pancan.readers.market.CHUNK_BYTES", 5_000)
    monkeypatch.setattr("pancan.readers.text.long.LONG_BATCH_LINES", 1_000)
    monkeypatch.setattr("pancan.readers.text.layout.BATCH_CHARACTERS", 2_000)
