import pytest
from hypothesis import given
from hypothesis import strategies as st

from pancan.errors import InputError
from pancan.reference.genes import gene_table
from pancan.reference.identity import find_gene, resolve_genes


def resolved(names, ids=None):
    return [gene_table().index[row] if row >= 0 else None for row in resolve_genes(names, ids)]


@pytest.mark.parametrize(
    ("symbol", "names"),
    [
        (
            "TP53",
            ["tp53 ", "ENSG00000141510.17", "GRCh38_TP53", "hg19-TP53", "TP53|7157", "7157", "HGNC:11998"],
        ),
        ("TSPAN6", ["chrX:1-2_TSPAN6_ENSG00000000003.10", "TSPAN6_ENSG99999999999"]),
        ("SEPTIN2", ["SEPT2", "2-Sep", "02-Sep", "Sep-02", "X2.Sep", "2024-09-02 00:00:00"]),
        ("NKX2-1", ["NKX2-1", "NKX2.1", "TITF1"]),
        ("MT-CYB", ["MT-CYTB", "MT.CYB"]),
        (None, ["1-Mar", "RP11-0X0.1", "", "TP53-1", "ERCC-00002"]),
    ],
)
def test_published_forms_of_a_name(symbol, names):
    assert [resolved([name])[0] for name in names] == [symbol] * len(names)


def test_a_current_symbol_always_means_its_own_gene():
    assert resolved(gene_table().index) == list(gene_table().index)


def test_an_id_beats_the_name_beside_it():
    assert resolved(["TP53", "TP53", "KRAS"], ["ENSG00000146648", "", "ENSG99999999999"]) == [
        "EGFR",
        "TP53",
        "KRAS",
    ]


def test_weaker_evidence_does_not_add_to_a_gene_that_is_present():
    assert resolved(["HER2"]) == ["ERBB2"]
    assert resolved(["HER2", "ERBB2"]) == [None, "ERBB2"]
    assert resolved(["TP53", "TP53"], ["ENSG00000141510", "ENSG99999999999"]) == ["TP53", None]


def test_an_ambiguous_name_is_settled_by_its_neighbours():
    assert resolved(["QARS"]) == [None]
    assert resolved(["QARS", "EPRS"]) == ["QARS1", "EPRS1"]
    assert resolved(["1-Mar", "MARC1"]) == ["MARCHF1", "MTARC1"]


@given(st.permutations(["QARS", "EPRS", "HER2", "NEU", "SEPT2", "SEPTIN2", "TBCE", "TBCE-1", "1-Mar", "P53"]))
def test_order_does_not_matter(names):
    assert dict(zip(names, resolved(names), strict=True)) == dict(
        zip(sorted(names), resolved(sorted(names)), strict=True)
    )


@given(st.text(max_size=20))
def test_any_text_is_a_gene_or_an_input_error(query):
    try:
        assert find_gene(query) in gene_table().index
    except InputError as error:
        assert query in str(error)


def test_find_gene_explains_itself():
    assert find_gene("her2") == "ERBB2"
    with pytest.raises(InputError, match="EPRS1, QARS1"):
        find_gene("qars")
    with pytest.raises(InputError, match="Did you mean 'EPCAM'"):
        find_gene("EPCAMM")
