"""Large cohorts for timing: real cells, resampled into samples with fresh counting noise."""

from functools import cache
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
import yaml
from common import COHORT, integrated
from scipy import sparse

from pancan.cohort.manifest import read_manifest

SAMPLE_CELLS = 5000
# The UMI datasets, by cancer; samples take the cancers in turn.
SOURCES = {
    "aml": ["aml_vangalen"],
    "breast": ["breast_wu", "breast_idc", "breast_gao"],
    "brain": ["brain_pj017", "brain_pj032"],
}
RARE_SOURCE, RARE_SHARE = "thyroid_gao", 0.001
# Two more rare populations: leukaemia cells with this many markers added, at this many molecules each.
PLANTED = {"faint": (30, 3), "distinct": (50, 10)}
KEPT_MOLECULES = 0.9


@cache
def _real_cells() -> tuple[sparse.csr_array, pd.Series, pd.Index]:
    with integrated(read_manifest(COHORT)) as cohort:
        counts = sparse.vstack([shard.values() for shard in cohort.shards], format="csr")
    expressed = np.flatnonzero(counts.sum(axis=0))
    source = cohort.cells["dataset"].where(cohort.cells["tissue"] == "tumour").astype(object)
    # Of the thyroid sample only the tumour cells, which resemble fibroblasts, make a rare population.
    collagen = counts[:, [cohort.genes.index("COL1A1")]].toarray().ravel()
    source[(source == RARE_SOURCE) & (collagen < 20)] = None
    return counts[:, expressed], source, pd.Index(cohort.genes, dtype=object)[expressed]


def _sample(number: int, cancers: int, cells: int) -> anndata.AnnData:
    counts, source, genes = _real_cells()
    rng = np.random.default_rng(number)
    organ = list(SOURCES)[number % cancers % len(SOURCES)]
    rare = int(RARE_SHARE * cells * (number + 1)) - int(RARE_SHARE * cells * number)
    kinds = dict.fromkeys([*PLANTED, "thyroid"], rare) | {"common": cells - (len(PLANTED) + 1) * rare}
    pools = {"thyroid": [RARE_SOURCE], "common": SOURCES[organ]} | dict.fromkeys(PLANTED, SOURCES["aml"])
    drawn = [rng.choice(np.flatnonzero(source.isin(pools[kind])), size) for kind, size in kinds.items()]
    matrix = counts[np.concatenate(drawn)]
    # Without a capture rate of its own for each gene, every sample would be a piece of the same tumour.
    kept = np.minimum(KEPT_MOLECULES * rng.lognormal(0, 0.25, len(genes)), 1)
    matrix.data = rng.binomial(matrix.data.astype(int), kept[matrix.indices]).astype(np.float32)
    extra = sparse.lil_array(matrix.shape, dtype=np.float32)
    for order, (count, level) in enumerate(PLANTED.values()):
        markers = np.random.default_rng(order).choice(len(genes), count, replace=False)
        extra[order * rare : (order + 1) * rare, markers] = rng.poisson(level, (rare, count))
    matrix += extra.tocsr()
    matrix.eliminate_zeros()
    cancer = organ if cancers <= len(SOURCES) else f"{organ} {number % cancers}"
    labels = {"patient": f"P{number}", "cancer": cancer, "kind": np.repeat(list(kinds), list(kinds.values()))}
    obs = pd.DataFrame(labels, [f"P{number}-{cell}" for cell in range(cells)]).astype("category")
    return anndata.AnnData(matrix, obs, pd.DataFrame(index=genes))


def write_cohort(
    folder: Path,
    cells: int,
    *,
    cancers: int = 3,
    sample_cells: int = SAMPLE_CELLS,
    one_file: bool = False,
    compression: str | None = None,
) -> Path:
    """Returns the manifest. A folder that already has one is left as it is."""
    manifest = folder / "cohort.yaml"
    if manifest.exists():
        return manifest
    folder.mkdir(parents=True, exist_ok=True)
    samples = (_sample(number, cancers, sample_cells) for number in range(cells // sample_cells))
    if one_file:
        _write_joined(samples, folder / "all.h5ad")
    else:
        for number, sample in enumerate(samples):
            sample.write_h5ad(folder / f"sample{number:03}.h5ad", compression=compression)
    columns = {
        "cancer_column": "cancer",
        "patient_column": "patient",
        "batch_column": "patient",
        "cell_type_column": "kind",
    }
    entries = [
        {"name": path.stem, "path": path.name, "study": "resampled", **columns}
        for path in sorted(folder.glob("*.h5ad"))
    ]
    manifest.write_text(yaml.safe_dump({"datasets": entries}), encoding="utf-8")
    return manifest


def _write_joined(samples, path: Path) -> None:
    first = next(samples)
    tables = [first.obs]
    anndata.AnnData(var=first.var).write_h5ad(path)
    with h5py.File(path, "a") as file:
        anndata.io.write_elem(
            file, "X", first.X, dataset_kwargs={"indptr_dtype": np.int64, "chunks": (2**18,)}
        )
        for sample in samples:
            anndata.io.sparse_dataset(file["X"]).append(sample.X)
            tables.append(sample.obs)
        anndata.io.write_elem(file, "obs", pd.concat(tables).astype("category"))
