import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from pancan.cohort.qc import judge_cells
from pancan.cohort.settings import QCSettings
from pancan.errors import InputError


def kept_shares(groups, genes_measured=20_000, **settings):
    """Each group is (cells, total, genes, mitochondrial share), with 15% of scatter about those."""
    rng = np.random.default_rng(0)
    names = np.repeat(list(groups), [group[0] for group in groups.values()])
    measures = np.array([groups[name][1:] for name in names]) * rng.uniform(0.85, 1.15, (len(names), 3))
    cells = pd.DataFrame(measures, columns=["total", "genes_detected", "mito_share"]).assign(is_foreign=False)
    return (
        pd.Series(judge_cells(cells, QCSettings(**settings), genes_measured).kept)
        .groupby(names)
        .mean()
        .to_dict()
    )


def test_small_lymphocytes_stay_beside_large_tumour_cells():
    groups = {"tumour": (900, 40_000, 7_000, 0.08), "T": (80, 700, 350, 0.03), "debris": (20, 150, 90, 0.03)}
    assert kept_shares(groups) == {"tumour": 1, "T": 1, "debris": 0}


def test_mitochondria_alone_do_not_condemn_a_tumour_cell():
    groups = {
        "immune": (700, 4_000, 1_500, 0.04),
        "tumour": (200, 6_000, 1_500, 0.4),
        "leaking": (50, 900, 400, 0.4),
        "dead": (50, 9_000, 1_500, 0.8),
    }
    assert kept_shares(groups) == {"immune": 1, "tumour": 1, "leaking": 0, "dead": 0}
    assert kept_shares(groups, max_mito_share=0.2)["tumour"] == 0


def test_plates_keep_their_deep_cells_and_lose_failed_wells():
    groups = {
        "cell": (300, 900_000, 6_000, 0.55),
        "T": (40, 400_000, 1_500, 0.2),
        "failed": (30, 5_000, 300, 0.1),
    }
    assert kept_shares(groups) == {"cell": 1, "T": 1, "failed": 0}


def test_shallow_data_and_small_panels_are_not_held_to_200_genes():
    assert kept_shares({"cell": (100, 200, 150, 0.02)}) == {"cell": 1}
    assert kept_shares({"cell": (100, 100, 40, 0.0)}, genes_measured=300) == {"cell": 1}


def test_rich_ambient_rna_does_not_pass_for_cells():
    groups = {
        "cell": (2_000, 8_000, 2_500, 0.05),
        "soup": (20_000, 300, 250, 0.05),
        "noise": (30_000, 2, 2, 0),
    }
    assert kept_shares(groups) == {"cell": 1, "soup": 0, "noise": 0}


def test_a_million_empty_droplets_are_dropped_and_not_stored(kit, tmp_path):
    cells, rng, droplets = kit.counts(200, 1_000), np.random.default_rng(0), 1_000_000
    empty = sparse.csr_matrix(
        (np.ones(droplets), rng.integers(0, 1_000, droplets), np.arange(droplets + 1)), (droplets, 1_000)
    )
    adata = anndata.AnnData(sparse.vstack([empty[:500_000], cells.X, empty[500_000:]]), var=cells.var)
    cohort = kit.integrate({"path": kit.write(adata, "tenx.h5")})
    np.testing.assert_array_equal(kit.values(cohort), cells.to_df())
    assert "1,000,000 empty droplets were dropped" in cohort.datasets.at["d0", "notes"]
    assert sum(shard.path.stat().st_size for shard in cohort.shards) < 5 * cells.X.nnz


def test_the_mitochondrial_share_counts_names_that_hgnc_lacks(kit):
    adata = kit.counts(genes=["MT-CO1", "MT-CYTB", "MT-XYZ", "RP11-1A1.1", "MTOR", *kit.genes(200)])
    counts = adata.X.toarray()
    cells = kit.integrate({"data": adata}).cells
    np.testing.assert_allclose(cells["mito_share"], counts[:, :3].sum(axis=1) / counts.sum(axis=1), rtol=1e-6)


def test_a_dataset_that_loses_every_cell_is_named(kit):
    with pytest.raises(InputError, match="d0: none of its 30 cells passes QC"):
        kit.integrate({"data": kit.counts()}, min_genes=1_000)
