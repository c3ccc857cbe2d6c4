import socket

import gseapy
import numpy as np
import pandas as pd
import pytest
from scipy.stats import false_discovery_control

from pancan.enrich import ranked
from pancan.enrich.result import Enrichment, GeneList
from pancan.enrich.settings import EnrichSettings
from pancan.enrich.stage import enrich_rankings, gather_enrichment, go_terms
from pancan.runs.records import load_record, save_record

REPLICATION, RESPIRATION = "GO:0006260", "GO:0006119"


def run(lists=(), rankings=None, **given):
    settings = EnrichSettings(**given)
    scopes = pd.Index([each.scope for each in lists]).unique()
    by_rank = enrich_rankings(rankings, settings, seed=0)
    return gather_enrichment([go_terms(lists, settings)], scopes, by_rank, settings)


@pytest.fixture
def planted(noise, go_sets, genes_of):
    up, down = (noise.index.isin(genes_of(go_sets, go_id)) for go_id in (REPLICATION, RESPIRATION))
    return noise + 2.0 * up - 2.0 * down


def test_planted_terms_are_found_offline(planted, monkeypatch, tmp_path):
    attempts = []
    monkeypatch.setattr(socket.socket, "connect", lambda _, address: attempts.append(address))
    monkeypatch.setattr(socket, "getaddrinfo", lambda *address: attempts.append(address))
    top = GeneList("lung", "candidates", planted.nlargest(100).index, planted.index)
    save_record(run([top], {"lung": planted}), tmp_path)
    result = load_record(Enrichment, tmp_path)
    assert attempts == []
    go, gsea = result.go.set_index("go_id"), result.gsea.set_index("set_id")
    assert go.loc[REPLICATION, ["scope", "gene_list", "direction"]].tolist() == [
        "lung",
        "candidates",
        "enriched",
    ]
    assert go["group"].isin(go.index).all() and go["group"].nunique() < len(go) / 2
    assert gsea.at[REPLICATION, "nes"] > 2 and gsea.at[RESPIRATION, "nes"] < -2
    assert gsea.loc[[REPLICATION, RESPIRATION], "fdr"].max() <= ranked.RESOLVED_FDR
    for _, rows in gsea.groupby("collection"):
        np.testing.assert_allclose(rows["fdr"], false_discovery_control(rows["p"]))


def test_scores_and_leading_edges_equal_classic_prerank(planted, go_sets, genes_of):
    ours = run(rankings={"lung": planted}).gsea.query("collection == 'GO'").set_index("set_id").head(12)
    sets = {go_id: genes_of(go_sets, go_id) for go_id in ours.index}
    theirs = (
        gseapy.prerank(ranked.normal_scores(planted, 0), sets, permutation_num=200, threads=1)
        .res2d.set_index("Term")
        .loc[ours.index]
    )
    np.testing.assert_allclose(ours["es"], theirs["ES"].astype(float), atol=1e-6)
    np.testing.assert_allclose(ours["nes"], theirs["NES"].astype(float), rtol=0.1)
    assert ours["leading_edge"].tolist() == theirs["Lead_genes"].str.replace(";", "|").tolist()


def test_gene_order_changes_nothing(planted):
    tied = planted.round()
    first, second = run(rankings={"a": tied}), run(rankings={"a": tied[::-1]})
    pd.testing.assert_frame_equal(first.gsea, second.gsea)


def test_ties_in_alphabetical_order_are_not_enrichment(coding):
    ranking = pd.Series(1.0, index=coding)
    ranking.iloc[::100] = 1.5
    gsea = run(rankings={"a": ranking}).gsea
    assert len(gsea) > 100 and gsea["fdr"].min() > 0.05


def test_p_values_are_uniform_without_signal(noise):
    rng = np.random.default_rng(1)
    p = run(rankings={str(i): noise.set_axis(rng.permutation(noise.index)) for i in range(5)}).gsea["p"]
    assert 0.02 < (p < 0.05).mean() < 0.08 and 0.45 < p.median() < 0.55


def test_a_lopsided_ranking_loses_no_p_value(planted, capfd):
    lopsided = run(rankings={"a": np.exp(planted)}).gsea
    assert lopsided["p"].notna().all() and capfd.readouterr().err == ""
    pd.testing.assert_frame_equal(lopsided, run(rankings={"a": planted}).gsea)


def test_own_gene_sets_and_the_full_collection(planted, tmp_path):
    ranking = planted[:400]
    (tmp_path / "mine.gmt").write_text("\t".join(["top", "", *ranking.nlargest(20).index]))
    gsea = run(rankings={"a": ranking}, gmt=tmp_path / "mine.gmt", ranked_go="full").gsea.set_index(
        "collection"
    )
    assert gsea.loc["mine.gmt", ["set_id", "size", "es"]].tolist() == ["top", 20, pytest.approx(1)]
    assert len(gsea.loc["GO"]) > 200


def test_nothing_to_test(noise, coding):
    lists = [
        GeneList("a", "none", [], coding),
        GeneList("a", "all", coding, coding),
        GeneList("b", "", [], []),
    ]
    result = run(
        lists, {"short": noise[:5], "flat": noise * 0, "missing": noise * np.nan, "empty": noise[:0]}
    )
    assert result.go.empty and result.gsea.empty
    assert result.go.columns[:3].tolist() == ["scope", "gene_list", "namespace"]
