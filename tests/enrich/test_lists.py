from types import SimpleNamespace

import pandas as pd
import pytest
from scipy.stats import hypergeom

from pancan.enrich.lists import top_lists
from pancan.enrich.programs import program_table


def markers_of(fates):
    rows = [(scope, gene, fate) for scope, genes in fates.items() for gene, fate in genes.items()]
    table = pd.DataFrame(rows, columns=["scope", "gene", "fate"])
    return SimpleNamespace(genes=table, evidence=table, scopes=pd.DataFrame(index=["pan-cancer", *fates]))


def test_a_gene_sets_a_cancer_apart_only_where_the_others_measured_it_lower():
    in_order = {
        "lung": "ACTB SFTPC KRT8 ONLY_HERE GFAP LOW",
        "brain": "ACTB GFAP B2M GAPDH SFTPC KRT8 LOW",
        "breast": "ACTB KRT8 B2M GAPDH SFTPC GFAP LOW",
    }
    rows = [(scope, gene, float(gene != "LOW")) for scope in in_order for gene in in_order[scope].split()]
    expression = pd.DataFrame(rows, columns=["scope", "gene", "expression"])
    lung_top, _, _, *lists = top_lists(expression, 4)
    assert (lung_top.genes[-1], lung_top.background[-1]) == ("ONLY_HERE", "GFAP")
    assert {each.scope: each.genes for each in lists} == {"lung": ["SFTPC"], "brain": ["GFAP"], "breast": []}
    assert lists[0].background == ["ACTB", "GFAP", "KRT8", "SFTPC"]
    assert [each.name for each in top_lists(expression.query("scope == 'lung'"), 4)] == ["top_expressed"]


def test_programs_are_tested_among_the_genes_that_could_be_candidates():
    fates = {f"G{n}": "candidate" if n < 10 else "not_selected" if n < 100 else "known" for n in range(120)}
    members = {"hypoxia": [0, 1, 2, 50, 110], "cilia": [60, 61]}
    members = pd.DataFrame(
        [(name, f"G{n}") for name in members for n in members[name]], columns=["program", "gene"]
    )
    (row,) = program_table(markers_of({"lung": fates}), members).to_dict("records")
    assert (row["genes"], row["size"], row["fold"]) == ("G0|G1|G2", 4, 7.5)
    assert row["fdr"] == pytest.approx(2 * hypergeom.sf(2, 100, 4, 10))
