import pytest

from pancan.reference import paper
from pancan.reference.context import gene_context
from pancan.reference.genes import gene_table
from pancan.reference.normal import cell_type_expression, tissue_expression
from pancan.reference.tables import DATA
from pancan.reference.versions import reference_versions


def test_gene_rows_are_sorted_and_fit_sixteen_bits():
    symbols = gene_table().index
    assert symbols.is_unique and symbols.is_monotonic_increasing and len(symbols) < 2**16


@pytest.mark.parametrize(
    ("gene", "arm", "megabase"), [("TP53", "17p", 7), ("EGFR", "7p", 55), ("MYC", "8q", 127)]
)
def test_positions_on_either_strand(gene, arm, megabase):
    row = gene_table().loc[gene]
    assert (row["arm"], row["start"] // 1e6) == (arm, megabase)


def test_normal_expression_peaks_where_it_should():
    tissues, cell_types = tissue_expression(), cell_type_expression()
    assert (tissues.shape[1], cell_types.shape[1]) == (50, 81)  # no tumour columns
    assert tissues.loc[["ALB", "TG"]].idxmax(axis=1).tolist() == ["liver", "thyroid gland"]
    assert cell_types.loc["SFTPC"].idxmax() == "Alveolar cells type 2"
    assert tissues["cerebellum"].isna().any()  # unknown is not zero
    assert tissues.index.union(cell_types.index).isin(gene_table().index).all()


def test_context():
    context = gene_context()
    assert context.index.equals(gene_table().index)
    flags = context.loc[["EPCAM", "TFF3", "MKI67", "GAPDH"], ["surface", "secreted", "cell_cycle"]]
    assert flags.to_numpy().tolist() == [[1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 0, 0]]
    assert "trastuzumab deruxtecan" in context.at["ERBB2", "therapies"]
    assert context.at["F9", "therapies"] == ""  # the target of a bispecific antibody for haemophilia
    assert context.loc[["MYH7", "XIST"], "vital_tissue"].tolist() == ["heart muscle", ""]
    assert context["vital_ntpm"].isna()["XIST"]


def test_the_papers_genes_have_current_symbols():
    assert {gene for genes in paper.CANDIDATES.values() for gene in genes} <= set(gene_table().index)


def test_the_notice_covers_every_table_and_its_release():
    notice = (DATA / "NOTICE.md").read_text(encoding="utf-8")
    assert [path.name for path in DATA.iterdir() if path.suffix != ".md" and path.name not in notice] == []
    for source in ("HGNC", "Gene Ontology", "GO annotations"):
        assert reference_versions()[source] in notice
