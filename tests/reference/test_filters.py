import json

import pytest

from pancan.errors import InputError
from pancan.reference.filters import REASONS, exclusions, known_genes
from pancan.reference.genes import gene_table
from pancan.reference.identity import find_gene
from pancan.reference.settings import FilterSettings

BOTH = "oncogene and tumour suppressor"


def settings(**given):
    return FilterSettings.parse(given, source="settings")


def roles_in(path, **given):
    return known_genes(settings(known={"shipped": False, "files": path}, **given))["role"].to_dict()


def test_each_list_holds_its_genes():
    expected = {
        "mitochondrial": ["MT-CO1", "MT-RNR2", "MTRNR2L12"],
        "ribosomal": ["RPL13A", "RPS4X", "RPLP0", "RPSA", "RPL21P28"],
        "haemoglobin": ["HBB", "HBA1"],
        "immune_receptor": ["IGKC", "IGHV3-23", "TRBC1", "TRAV12-1"],
        "histone": ["H4C3", "H2AZ1", "H1-2"],
        "sex": ["XIST", "DDX3Y"],
        "stress": ["FOS", "HSPA1A", "CCN1"],
        "metabolic": ["ATPAF1", "ECHDC1"],
        "housekeeping": ["ACTB", "GAPDH", "VPS29"],
    }
    lists = exclusions(settings())["list"]
    assert {name: set(lists[genes]) for name, genes in expected.items()} == {
        name: {name} for name in expected
    }
    assert set(lists) <= set(REASONS)


@pytest.mark.parametrize(
    "gene",
    ["RPS6KB1", "MT1X", "MTHFD2", "HBEGF", "IGHMBP2", "TRAF4", "H19", "MAGEA4", "CTAG1B", "AR", "DONSON"],
)
def test_namesakes_and_x_genes_are_not_excluded(gene):
    assert gene not in exclusions(settings()).index


def test_shipped_lists_use_current_symbols():
    assert exclusions(settings()).index.union(known_genes(settings()).index).isin(gene_table().index).all()


def test_add_replace_and_switch_off(tmp_path):
    mine = tmp_path / "mine.csv"
    mine.write_bytes("\ufeffMy genes;\r\nGene;score\r\n epcam ;1,5\r\n;\r\nSEPT2;2\r\n".encode())
    lists = exclusions(
        settings(
            stress=["p53"], haemoglobin={"shipped": False, "genes": "HBZ"}, sex="off", custom={"files": mine}
        )
    )["list"]
    assert lists[["TP53", "FOS", "EPCAM", "SEPTIN2"]].tolist() == ["stress", "stress", "custom", "custom"]
    assert lists.index[lists == "haemoglobin"].tolist() == ["HBZ"]
    assert "XIST" not in lists.index
    assert known_genes(settings(known=False)).empty


def test_the_papers_lists():
    assert exclusions(settings(lists="paper")).index.tolist() == ["ATPAF1", "ECHDC1"]
    assert known_genes(settings(lists="paper")).index.tolist() == ["CHD6", "FLII", "RGL2", "TP53INP2"]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"custom": ["EPCAMM"]}, "'custom' list.*Did you mean 'EPCAM'"),
        ({"custom": "EPCAMM"}, "'custom' list.*Did you mean 'EPCAM'"),
        ({"hemoglobin": False}, "Did you mean 'haemoglobin'"),
        ({"stress": {"files": "absent.txt"}}, "absent.txt: no such file"),
    ],
)
def test_mistakes_are_named(given, message):
    with pytest.raises(InputError, match=message):
        exclusions(settings(**given))


def test_known_roles_and_sources():
    known = known_genes(settings(known=["EPCAM", "KRAS"]))
    assert known.loc[["MDM2", "SMAD4", "NOTCH1"], "role"].tolist() == ["oncogene", "tumour suppressor", BOTH]
    assert known.loc["KRAS"].tolist() == ["oncogene", "Bailey 2018; model-labelled; your settings"]
    assert known.loc["EPCAM"].tolist() == ["cancer gene", "your settings"]


def test_the_known_list_covers_vogelsteins_oncogenes(shared_data):
    oncogenes = (shared_data / "gene_lists/vogelstein2013_oncogenes.txt").read_text().split()
    roles = known_genes(settings())["role"].reindex(list(map(find_gene, oncogenes)), fill_value="")
    assert len(oncogenes) == 54 and roles.str.contains("oncogene").sum() >= 50


@pytest.mark.parametrize(
    "text",
    [
        "Hugo Symbol\tIs Oncogene\tIs Tumor Suppressor Gene\n"
        "KRAS\tYes\tNo\nMLL2\tNo\tYes\nWT1\tYes\tYes\nBCR\tNo\tNo",
        "Hugo Symbol\tGene Type\nKRAS\tONCOGENE\nMLL2\tTSG\nWT1\tONCOGENE_AND_TSG\nBCR\tNEITHER",
        'Gene Symbol,Role in Cancer\nKRAS,oncogene\nMLL2,TSG\nWT1,"oncogene, TSG, fusion"\nBCR,fusion',
        "GENE_SYMBOL\tROLE_IN_CANCER\nKRAS\toncogene\nMLL2\tTSG\nWT1\toncogene, TSG\nBCR\t",
        "Our drivers;\r\nGene;Role\r\nkras;Oncogene\r\nMLL2;tumour suppressor\r\nWT1;Act\r\nWT1;LoF\r\nBCR;",
    ],
    ids=["oncokb_2024", "oncokb_newer", "cosmic_legacy", "cosmic_v103", "own_sheet"],
)
def test_downloads_give_the_same_roles(tmp_path, text):
    (tmp_path / "download").write_text(text)
    expected = {"BCR": "cancer gene", "KMT2D": "tumour suppressor", "KRAS": "oncogene", "WT1": BOTH}
    assert roles_in(tmp_path / "download") == expected


@pytest.mark.parametrize("download", ["oncokb_2024", "cosmic_cgc_legacy", "cosmic_cgc_v103"])
def test_full_download_headers(shared_data, tmp_path, download):
    headers = json.loads((shared_data / "gene_lists/user_download_headers.json").read_text())
    columns = headers[download]["columns"]
    values = {
        "Is Oncogene": "Yes",
        "Role in Cancer": "oncogene, fusion",
        "ROLE_IN_CANCER": "oncogene, fusion",
    }
    row = ["ABL1", *(values.get(column, "No") for column in columns[1:])]
    (tmp_path / "download.tsv").write_text("\t".join(columns) + "\n" + "\t".join(row))
    assert roles_in(tmp_path / "download.tsv") == {"ABL1": "oncogene"}


@pytest.mark.parametrize(
    "text",
    ["KRAS\nEGFR\n", "KRAS, EGFR", "KRAS\nKRAS, EGFR, KRAS", "gene\nKRAS\nEGFR", "# mine\nKRAS\nEGFR,\n"],
)
def test_a_plain_list_of_known_genes(tmp_path, text):
    (tmp_path / "known.txt").write_text(text)
    assert roles_in(tmp_path / "known.txt") == {"EGFR": "cancer gene", "KRAS": "cancer gene"}


def test_cancermine_sums_citations_over_cancers(tmp_path):
    rows = [
        "role,gene_normalized,citation_count",
        "Oncogene,MYC,6",
        "Oncogene,MYC,4",
        "Tumor_Suppressor,MYC,9",
    ]
    (tmp_path / "cancermine.csv").write_text("\n".join([*rows, "Oncogene,ALB,1"]))
    assert roles_in(tmp_path / "cancermine.csv") == {"MYC": "oncogene"}
    assert roles_in(tmp_path / "cancermine.csv", cancermine_citations=1) == {"ALB": "oncogene", "MYC": BOTH}


@pytest.mark.parametrize(
    "file", ["cancermine_collated.v47.tsv.gz", "intogen_2023_Compendium_Cancer_Genes.tsv.gz"]
)
def test_real_downloads(shared_data, file):
    roles = roles_in(shared_data / "gene_lists" / file)
    assert "oncogene" in roles["KRAS"] and "suppressor" in roles["RB1"]
    assert 500 < len(roles) < 1500
