from contextlib import closing

import pandas as pd
from openpyxl import load_workbook


def test_numbers_equal_those_of_the_tables(demo_run, saved_table):
    columns = ["scope", "rank", "gene", "tier", "score", "log2fc", "fdr", "surface"]
    for sheet, name in (("Candidates", "candidates"), ("Known genes", "known")):
        table = pd.read_excel(demo_run / "candidates.xlsx", sheet)
        pd.testing.assert_frame_equal(table[columns], saved_table(name)[columns], rtol=1e-12, atol=0)


def test_it_is_dated_by_the_run_and_not_by_its_writing(demo_run, results):
    with closing(load_workbook(demo_run / "candidates.xlsx", read_only=True)) as book:
        assert f"{book.properties.created.isoformat()}+00:00" == results.provenance["created"]


def test_symbols_and_formulas_stay_text(awkward_report, awkward_names):
    book = load_workbook(awkward_report / "candidates.xlsx")
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert not any(cell.data_type == "f" for cell in cells)
    for text in ("SEPTIN2", "MARCHF1", awkward_names["sample"]):
        assert {(cell.data_type, cell.number_format) for cell in cells if cell.value == text} == {("s", "@")}


def test_terms_have_their_genes_and_every_sheet_of_the_demo_is_marked(demo_run):
    sheets = pd.read_excel(demo_run / "candidates.xlsx", None)
    terms = sheets["GO"].query("overlap > 0")
    assert len(terms) and terms["genes"].str.split("|").str.len().tolist() == terms["overlap"].tolist()
    assert [name for name, sheet in sheets.items() if set(sheet.get("data", [])) != {"simulated"}] == [
        "About"
    ]
