import anndata
import gseapy
import numpy as np
import pandas as pd
import pytest
from goatools.go_enrichment import GOEnrichmentStudy
from goatools.obo_parser import GODag
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats

from pancan.enrich.gene_list import enrich_genes
from pancan.enrich.gene_sets import GeneSets, gene_rows
from pancan.enrich.go_table import go_table
from pancan.enrich.grouping import representatives
from pancan.enrich.ontology import load_ontology, read_gaf
from pancan.enrich.overrepresentation import hypergeometric_tails
from pancan.enrich.settings import EnrichSettings
from pancan.reference.symbols import current_symbols

EVERY_TERM = EnrichSettings(fdr=1, max_terms=None, min_term_size=1, max_term_size=10**6)
OLFACTORY = "GO:0004984"


@given(st.data())
def test_tails_equal_fishers_test(data):
    total = data.draw(st.integers(2, 20_000))
    drawn, size = data.draw(st.integers(1, total - 1)), data.draw(st.integers(1, total))
    overlap = data.draw(st.integers(max(0, size + drawn - total), min(size, drawn)))
    counts = [[overlap, drawn - overlap], [size - overlap, total - size - drawn + overlap]]
    expected = [stats.fisher_exact(counts, alternative=side).pvalue for side in ("greater", "less")]
    tails = hypergeometric_tails(np.array([overlap]), np.array([size]), drawn, total)
    assert np.ravel(tails) == pytest.approx(expected, rel=1e-8, abs=1e-300)


def test_a_case_worked_by_hand(coding):
    genes = coding[:10]
    members = {"root": genes, "hit": genes[:3], "missed": genes[3:], "idle": genes[8:]}
    table = pd.DataFrame({"namespace": "BP", "term": "", "genes": pd.Series(members).map(gene_rows)})
    found = go_table(GeneSets.from_table(table), genes[:3], genes, EVERY_TERM).set_index("go_id")
    # One of the 120 ways to draw 3 of 10 genes is this extreme, and all 4 terms count toward the FDR.
    columns = ["direction", "overlap", "term_size", "fold", "p", "fdr"]
    assert found.loc["hit", columns].tolist() == pytest.approx(["enriched", 3, 3, 10 / 3, 1 / 120, 4 / 120])
    assert found.loc["missed", columns].tolist() == pytest.approx(["depleted", 0, 7, 0, 1 / 120, 4 / 120])
    assert found.loc[["hit", "missed"], "genes"].tolist() == ["|".join(genes[:3]), ""]


def test_unannotated_genes_move_nothing(go_sets, coding):
    unannotated = [f"LINC0{number}" for number in range(2100, 2110)]
    assert not go_sets.members[:, gene_rows(unannotated)].nnz
    plain = go_table(go_sets, coding[:200], coding, EnrichSettings())
    padded = go_table(go_sets, coding[:200] + unannotated[:5], coding + unannotated, EnrichSettings())
    pd.testing.assert_frame_equal(plain, padded)


def test_p_values_equal_gseapys(go_sets, genes_of, coding):
    background = sorted(set(genes_of(go_sets, "GO:0005575")) & set(coding))
    ours = go_table(go_sets, background[:300], background, EnrichSettings())
    ours = ours.query("namespace == 'CC' and direction == 'enriched'").set_index("go_id")
    sets = {go_id: genes_of(go_sets, go_id) for go_id in ours.index}
    theirs = gseapy.enrich(background[:300], sets, background=background).results.set_index("Term")
    assert len(ours) >= 10
    np.testing.assert_allclose(ours["p"], theirs["P-value"][ours.index], rtol=1e-8)


def test_terms_and_counts_equal_goatools(shared_data):
    obo, gaf = (shared_data / "gene_lists" / name for name in ("goslim_generic.obo", "human_sample.gaf"))
    dag = GODag(str(obo), optional_attrs={"relationship"}, prt=None)
    components = [go_id for go_id, term in dag.items() if term.namespace == "cellular_component"]
    annotations = read_gaf(gaf).query("evidence != 'ND'")
    terms_of = annotations[annotations["go_id"].isin(components)].groupby("gene")["go_id"].agg(set).to_dict()
    genes = sorted(terms_of)
    study = GOEnrichmentStudy(genes, terms_of, dag, relationships={"part_of"}, log=None)
    theirs = {
        found.GO: [found.study_count, found.pop_count] for found in study.run_study(genes[:8], prt=None)
    }
    sets = load_ontology(EnrichSettings(obo=obo, gaf=gaf)).sets
    ours = go_table(sets, genes[:8], genes, EVERY_TERM).query("namespace == 'CC'")
    assert len(theirs) > 5
    assert dict(zip(ours["go_id"], ours[["overlap", "term_size"]].to_numpy().tolist(), strict=True)) == theirs


def test_random_lists_find_nothing_but_show_their_best(go_sets, coding):
    rng = np.random.default_rng(0)
    tables = [go_table(go_sets, rng.choice(coding, 300), coding, EnrichSettings()) for _ in range(10)]
    assert sum((table["fdr"] <= 0.05).any() for table in tables) <= 2
    assert tables[0].query("direction == 'enriched'")["namespace"].value_counts().tolist() == [10, 10, 10]


def test_olfactory_receptors_are_depleted_in_a_real_tumour(shared_data):
    tumour = anndata.read_h5ad(shared_data / "tumours/breast_wu2021.h5ad")
    totals = pd.Series(np.ravel(tumour.X.sum(axis=0)), index=tumour.var_names)
    totals = totals.groupby(current_symbols(totals.index, "tumour")).sum()
    top = totals.nlargest(3000).index
    against_all = enrich_genes(top).set_index("go_id")
    assert against_all.at[OLFACTORY, "direction"] == "depleted" and against_all.at[OLFACTORY, "fdr"] < 1e-15
    enriched = enrich_genes(top, totals.index[totals > 0]).query("direction == 'enriched'")["term"]
    assert "cytoplasmic translation" in enriched.tolist()
    assert not enriched.str.contains("olfact|smell").any()


def test_a_term_joins_the_best_representative_that_it_resembles():
    genes = np.zeros((5, 20), dtype=int)
    for row, (start, stop) in enumerate([(0, 8), (10, 18), (0, 2), (4, 14), (0, 1)]):
        genes[row, start:stop] = 1
    # Similarities to the first term: 0, 2/4, 4/sqrt(80), 1/sqrt(8). The last resembles only a mere member.
    assert representatives(sparse.csr_array(genes)).tolist() == [0, 1, 0, 3, 4]
