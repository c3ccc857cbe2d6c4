import gzip

import pytest

from pancan.enrich.gene_sets import read_gmt
from pancan.enrich.ontology import load_ontology
from pancan.enrich.settings import EnrichSettings
from pancan.errors import InputError

TERMS = {
    "GO:1": "",
    "GO:2": "is_a: GO:1",
    "GO:3": "is_a: GO:1\nrelationship: part_of GO:2\nalt_id: GO:33",
    "GO:4": "is_a: GO:1\nrelationship: regulates GO:2",
    "GO:5": "is_obsolete: true",
}
OBO = "format-version: 1.2\ndata-version: releases/2030-01-01\n\n" + "".join(
    f"[Term]\nid: {go_id}\nname: term {go_id}\nnamespace: biological_process\n{links}".strip() + "\n\n"
    for go_id, links in TERMS.items()
)


def gaf_line(gene, go_id, qualifier="involved_in", evidence="IDA", taxon=9606):
    return f"DB\tX\t{gene}\t{qualifier}\t{go_id}\tREF\t{evidence}\t\tP\t\t\tprotein\ttaxon:{taxon}\t\t\n"


def load(folder, gaf, obo=OBO):
    (folder / "go.obo").write_text(obo)
    (folder / "human.gaf.gz").write_bytes(gzip.compress(f"!gaf-version: 2.2\n{gaf}".encode()))
    return load_ontology(EnrichSettings(obo=folder / "go.obo", gaf=folder / "human.gaf.gz"))


def test_propagation_follows_is_a_and_part_of_only(tmp_path, genes_of):
    lines = [
        gaf_line("TP53", "GO:3"),
        gaf_line("SEPT2", "GO:33"),
        gaf_line("MYC", "GO:4"),
        gaf_line("KRAS", "GO:2", qualifier="NOT|involved_in"),
        gaf_line("EGFR", "GO:5"),
        gaf_line("ALB", "GO:1", evidence="ND"),
        gaf_line("Actb", "GO:2", taxon=10090),
    ]
    ontology = load(tmp_path, "".join(lines))
    assert {go_id: genes_of(ontology.sets, go_id) for go_id in ontology.sets.terms.index} == {
        "GO:1": ["MYC", "SEPTIN2", "TP53"],
        "GO:2": ["SEPTIN2", "TP53"],
        "GO:3": ["SEPTIN2", "TP53"],
        "GO:4": ["MYC"],
    }
    assert ontology.gene_terms.loc["MYC"].tolist() == ["", "", "term GO:4"]
    assert ontology.versions == {"Gene Ontology": "2030-01-01", "GO annotations": "human.gaf.gz"}


@pytest.mark.parametrize(
    ("gaf", "obo", "message"),
    [
        (gaf_line("Trp53", "GO:3", taxon=10090), OBO, "human.gaf.gz: holds no annotations of human genes"),
        ("<html>Not found</html>", OBO, "human.gaf.gz: is not a GAF file"),
        (gaf_line("TP53", "GO:3") + "DB\tX\tMYC", OBO, "human.gaf.gz: .*cut short"),
        (gaf_line("TP53", "GO:3"), "<html>Not found</html>", "go.obo: holds none of the annotated GO terms"),
        (gaf_line("TP53", "GO:3"), OBO.replace("is_a: GO:1", "is_a: GO:9"), "go.obo: cannot be read"),
    ],
)
def test_bad_files_are_named(tmp_path, gaf, obo, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, gaf, obo)


def test_real_obo_and_gaf(shared_data, genes_of):
    folder = shared_data / "gene_lists"
    ontology = load_ontology(
        EnrichSettings(obo=folder / "goslim_generic.obo", gaf=folder / "human_sample.gaf")
    )
    assert "MAPK1" in genes_of(ontology.sets, "GO:0005634")


def test_shipped_ontology(go_sets, genes_of):
    assert "all" not in go_sets.terms.index
    assert go_sets.terms.loc["GO:0006260"].tolist() == ["BP", "DNA replication"]
    assert {"MCM2", "POLA1"} <= set(genes_of(go_sets, "GO:0006260"))
    apoptosis, its_regulators = (set(genes_of(go_sets, go_id)) for go_id in ("GO:0006915", "GO:0042981"))
    assert len(its_regulators - apoptosis) > 500
    assert "keratin filament" in load_ontology(EnrichSettings()).gene_terms.at["KRT18", "CC"]


def test_gmt_names_become_current_symbols(tmp_path, genes_of):
    (tmp_path / "sets.gmt").write_bytes(
        b"\xef\xbb\xbfone\t\tp53\tSEPT2,1.0\t\t\r\n\r\ntwo\turl\tMYC\tnonsense\r\n"
    )
    sets = read_gmt(tmp_path / "sets.gmt")
    assert [genes_of(sets, name) for name in ("one", "two")] == [["SEPTIN2", "TP53"], ["MYC"]]


@pytest.mark.parametrize(
    ("text", "message"), [("one,,TP53,MYC", "line 1 needs"), ("a\t\tTP53\na\t\tMYC", "line 2 repeats")]
)
def test_bad_gmt(tmp_path, text, message):
    (tmp_path / "sets.gmt").write_text(text)
    with pytest.raises(InputError, match=f"sets.gmt: {message}"):
        read_gmt(tmp_path / "sets.gmt")
