import pytest

from pancan.reference.normal import cell_type_expression, tissue_expression
from pancan.reference.organs import matching_cell_types, matching_tissues, organ_names, organ_of
from pancan.reference.tables import read_tsv

TCGA_CODES = (
    "ACC BLCA BRCA CESC CHOL COAD DLBC ESCA GBM HNSC KICH KIRC KIRP LAML LGG LIHC LUAD LUSC MESO OV PAAD "
    "PCPG PRAD READ SARC SKCM STAD TGCT THCA THYM UCEC UCS UVM"
)


@pytest.mark.parametrize(
    ("name", "organ"),
    [
        ("aml", "bone marrow"),
        (" Lung_Adenocarcinoma ", "lung"),
        ("non-small-cell lung cancer", "lung"),
        ("colorectal", "colon"),
        ("TCGA-BRCA", "breast"),
        ("High-grade serous ovarian carcinoma", "ovary"),
        ("melanoma", "skin"),
        ("uveal melanoma", "eye"),
        ("Head & neck squamous cell carcinoma", "head and neck"),
        ("lung metastasis", None),
        ("metastatic brain tumour", None),
        ("gastric lymphoma", None),
        ("squamous cell carcinoma", None),
        ("cancer A", None),
        ("", None),
    ],
)
def test_organ_of(name, organ):
    assert organ_of(name) == organ


def test_every_tcga_code_has_an_organ():
    assert [code for code in TCGA_CODES.split() if organ_of(code) is None] == []


def test_no_name_is_claimed_by_two_organs():
    for organ, names in read_tsv("organs")["names"].items():
        assert {organ_of(name) for name in [organ, *names.split("|")]} == {organ}


def test_matches_are_columns_of_the_atlas():
    for organ in organ_names():
        assert set(matching_tissues(organ)) <= set(tissue_expression().columns)
        assert set(matching_cell_types(organ)) <= set(cell_type_expression().columns)
    assert matching_cell_types("thyroid") == []
