"""The whole job on the real tumours."""

import pytest

import pancan


@pytest.fixture(scope="module")
def results(shared_data, tmp_path_factory):
    return pancan.run(shared_data / "tumours" / "cohort.yaml", tmp_path_factory.mktemp("real"))


def test_olfactory_terms_are_not_enriched(results):
    go = results.enrichment.go.query("direction == 'enriched' and fdr <= 0.05")
    assert set(go["namespace"]) == {"MF", "CC", "BP"}
    assert not go["term"].str.contains("olfact|smell").any()


def test_colorectal_claims_drop_a_tier_for_their_design(results):
    design = results.markers.comparisons.set_index(["scope", "comparison"])["confounded"]
    assert design["colorectal", "normal_tissue"]
    assert not design["aml", "normal_tissue"]
    colorectal = results.markers.reported.query("scope == 'colorectal'")
    assert set(colorectal["tier"]) == {"weak"}
    assert colorectal["design_note"].str.contains("study or platform").any()


def test_supplied_calls_win(results):
    cells = results.cells.dropna(subset="supplied_call")
    assert cells["malignant"].tolist() == cells["supplied_call"].tolist()


def test_tumours_without_labels_or_reference_cells_are_called(results):
    malignant = (
        (results.cells["malignant"] == "malignant").groupby(results.cells["dataset"], observed=True).mean()
    )
    assert malignant[["colorectal_crc04", "colorectal_crc10"]].min() > 0.9
    assert malignant["colon_normal"] == 0


def test_a_gene_that_a_cancer_did_not_measure_has_no_row_there(results):
    cohort, genes = results.cohort, results.markers.genes
    in_bian = cohort.measured[cohort.datasets.index.str.startswith("colorectal")].any(axis=0)
    listed = set(genes.query("scope == 'colorectal'")["gene"])
    assert listed == {gene for gene, measured in zip(cohort.genes, in_bian, strict=True) if measured}
    assert len(listed) < len(genes.query("scope == 'brain'")) / 2
