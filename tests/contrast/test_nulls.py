"""Made-up patients drawn from one real tumour: nothing differs between the sides."""

import anndata
import pytest
from made_up_patients import null_figures
from scipy import sparse


@pytest.fixture(scope="module")
def counts(shared_data):
    data = anndata.read_h5ad(shared_data / "tumours" / "aml_vangalen2019.h5ad")
    return sparse.csr_array(
        data[(data.obs["patient"] == "AML707B") & (data.obs["malignant"] == "malignant")].X
    )


@pytest.mark.parametrize(
    ("cells", "depths", "paired"),
    [
        ((100, 10), (1, 1), True),
        ((10, 100), (1, 1), True),
        ((10, 10), (1, 0.3), True),
        ((100, 10), (1, 0.3), True),
        ((300, 300), (0.3, 1), True),
        ((100, 10), (1, 0.3), False),
    ],
)
def test_few_or_shallow_cells_on_one_side_give_no_rise(counts, cells, depths, paired):
    tested = null_figures(counts, cells, depths, paired=paired, seed=1, replace=False)
    assert len(tested) > 5000
    assert (tested["fdr"] <= 0.05).sum() <= 10
    assert abs(tested["log2fc"].mean()) < 0.1
    assert (tested["p"] < 0.01).mean() < 0.025
