from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from scipy.stats import zscore
from sklearn.decomposition import PCA

from pancan.cluster.annotated import cell_table
from pancan.cluster.features.cells import CellBlock, InMemory
from pancan.cluster.features.components import fit_components, principal_axes
from pancan.cluster.features.depth import capped_depths
from pancan.cluster.features.scaling import fit_scaled_genes
from pancan.cluster.features.sphere import fit_sphere
from pancan.cluster.features.variable_genes import variable_genes


@pytest.fixture
def block(tissue):
    return cell_table(tissue, "batch", None).source().blocks[0]


def test_axes_match_an_exact_analysis():
    values = np.random.default_rng(0).normal(size=(300, 80)) * np.geomspace(10, 0.1, 80)
    values = (values - values.mean(axis=0)).astype(np.float32)
    exact = PCA(5, svd_solver="full").fit(values).components_
    np.testing.assert_allclose(np.abs(exact @ principal_axes(values, 5, seed=0)), np.eye(5), atol=0.01)


def test_variable_genes_mark_types_and_not_batches(workers):
    means = np.full((600, 200), 2.0)
    means[::2, :10] = 12
    means[:300, 10:20] = 12
    counts = sparse.csr_array(np.random.default_rng(0).poisson(means), dtype=np.float32)
    block = CellBlock(InMemory(counts), np.arange(600) // 300, np.ones(200, bool))
    assert variable_genes([block], 10, workers).tolist() == list(range(10))


def test_published_features_are_z_scores_within_each_batch(block):
    counts = block.store.values().toarray()
    logged = np.log1p(1e4 * counts / counts.sum(axis=1, keepdims=True))
    scaled = fit_scaled_genes([block], 100, 2)
    expected = np.vstack(
        [zscore(logged[block.batches == batch][:, scaled.genes], ddof=1) for batch in (0, 1)]
    )
    assert len(scaled.genes) == 100
    np.testing.assert_allclose(scaled.transform(block), np.nan_to_num(expected).clip(-6, 6), atol=1e-3)


def test_an_unmeasured_gene_is_missing_and_not_zero(block, workers):
    measured = np.arange(400) >= 40
    cut = CellBlock(
        InMemory(sparse.csr_array(block.store.values().toarray() * measured)), block.batches, measured
    )
    components, points = fit_components([block, cut], 400, 0, workers)
    whole, _ = fit_components([block], 400, 0, workers)
    np.testing.assert_allclose(components.centre[:40], whole.centre[:40], atol=0.1)

    as_zero = components.transform(replace(cut, measured=block.measured))
    at_mean = as_zero + components.centre[:40] @ components.loadings[:40]
    np.testing.assert_allclose(components.transform(cut), at_mean, atol=1e-4)
    np.testing.assert_allclose(points[len(block) :], at_mean, atol=1e-3)


def test_components_are_those_of_the_dense_scaled_matrix(block, workers):
    components, points = fit_components([block], 400, 0, workers)
    values = block.store.values()
    logged = np.log1p(values.toarray() * components.total / capped_depths(values)[:, None])[
        :, components.genes
    ]
    exact = PCA(3, svd_solver="full").fit_transform(logged / logged.std(axis=0) ** 0.75)
    np.testing.assert_allclose(np.abs(points[:, :3]), np.abs(exact), atol=0.01)
    assert points.dtype == components.loadings.dtype == np.float32


def test_markers_too_rare_for_any_one_batch_are_found(workers):
    counts = np.random.default_rng(0).poisson(np.tile(np.geomspace(0.005, 3, 300), (3000, 1)))
    counts[:, :5] = 0
    counts[::100, :5] = 8
    block = CellBlock(
        InMemory(sparse.csr_array(counts, dtype=np.float32)), np.arange(3000) // 100, np.ones(300, bool)
    )
    assert variable_genes([block], 5, workers).tolist() == list(range(5))


def test_a_dominant_gene_hardly_adds_to_the_depth():
    counts = np.ones((4, 1000), np.float32)
    counts[1, 0], counts[2], counts[3, 20:] = 1001, 0, 0
    # The cap falls from 1% of 2,000 to 1% of 1,019, and then of 1,009.19. A small panel is left as it is.
    assert capped_depths(sparse.csr_array(counts)) == pytest.approx([1000, 1009.092, 0, 20])
    assert capped_depths(sparse.csr_array(7 * counts)) == pytest.approx([7000, 7 * 1009.092, 0, 140])


def test_the_sphere_keeps_doses_of_one_programme_apart():
    points = np.float32([[1, 0], [2, 0], [-3, 0], [0, 0]])
    projected = fit_sphere(points).project(points)
    assert projected[2, 0] < projected[3, 0] < projected[0, 0] < projected[1, 0] < 2 * projected[0, 0]
    assert (projected**2).sum(axis=1).mean() == pytest.approx(1, abs=1e-5)


def test_mitochondrial_genes_are_no_features(tissue, workers):
    cells = tissue.copy()
    cells.var_names = ["MT-CO1", "mt-Nd1", "MT2A", *cells.var_names[3:]]
    source = cell_table(cells, None, None).source()
    assert fit_components(source.blocks, 400, 0, workers, source.mitochondrial)[0].genes[:2].tolist() == [
        2,
        3,
    ]
