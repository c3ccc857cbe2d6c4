"""GO over-representation for each gene list, and ranked enrichment for each scope."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd

from pancan.enrich import go_table, ranked
from pancan.enrich.gene_sets import GeneSets, read_gmt
from pancan.enrich.lists import DISTINCTIVE
from pancan.enrich.ontology import load_ontology
from pancan.enrich.result import Enrichment, GeneList, RankedEnrichment
from pancan.enrich.settings import EnrichSettings
from pancan.reference.tables import read_parquet, read_tsv

_GO_COLUMNS = ["scope", "gene_list", *go_table.COLUMNS]


def enrich_rankings(
    rankings: Mapping[str, pd.Series], settings: EnrichSettings, *, seed: int, threads: int = 1
) -> RankedEnrichment:
    """`rankings` holds, by scope, the effect size of every detected gene."""
    collections = _ranked_collections(settings)

    def enriched(scope: str) -> pd.DataFrame:
        return ranked.ranked_enrichment(rankings[scope], collections, seed=seed).assign(scope=scope)

    with ThreadPoolExecutor(threads) as pool:  # gseapy lets other threads run while it works
        tables = list(pool.map(enriched, rankings))
    return RankedEnrichment(
        _stack(tables, ["scope", *ranked.COLUMNS]), _describe_ranked(settings, collections)
    )


def go_terms(lists: Sequence[GeneList], settings: EnrichSettings) -> pd.DataFrame:
    sets = load_ontology(settings).sets
    tables = [
        go_table.go_table(sets, each.genes, each.background, settings).assign(
            scope=each.scope, gene_list=each.name
        )
        for each in lists
    ]
    return _stack(tables, _GO_COLUMNS)


def gather_enrichment(
    tables: list[pd.DataFrame], scopes: pd.Index, by_rank: RankedEnrichment, settings: EnrichSettings
) -> Enrichment:
    """Puts `tables` of GO terms in the order of the `scopes`, beside the ranked enrichment."""
    ontology = load_ontology(settings)
    terms = _stack(tables, _GO_COLUMNS).sort_values("scope", key=scopes.get_indexer, kind="stable")
    is_distinctive = terms["gene_list"] == DISTINCTIVE
    return Enrichment(
        go=terms[~is_distinctive].reset_index(drop=True),
        distinctive=terms[is_distinctive & (terms["direction"] == "enriched")].reset_index(drop=True),
        gsea=by_rank.gsea,
        gene_terms=ontology.gene_terms,
        versions=ontology.versions,
        description=f"{_describe_go(settings, ontology.versions)} {by_rank.description}",
    )


def _ranked_collections(settings: EnrichSettings) -> dict[str, GeneSets]:
    go = load_ontology(settings).sets
    if settings.ranked_go == "compact":
        go = go.subset(np.flatnonzero(go.terms.index.isin(read_tsv("go_compact").index)))
    collections = {"Hallmark": GeneSets.from_table(read_parquet("hallmark")), "GO": go}
    for path in settings.gmt:
        collections[str(path) if path.name in collections else path.name] = read_gmt(path)
    return collections


def _stack(tables: list[pd.DataFrame], columns: list[str]) -> pd.DataFrame:
    filled = [table[columns] for table in tables if len(table)]
    return (
        pd.concat(filled, ignore_index=True)
        if filled
        else pd.DataFrame(columns=columns).astype({"fdr": float})
    )


def _describe_go(settings: EnrichSettings, versions: dict[str, str]) -> str:
    return (
        f"Gene Ontology terms ({versions['Gene Ontology']}) and human annotations "
        f"({versions['GO annotations']}) were propagated over is_a and part_of with goatools. Each gene list "
        "was compared with the genes that it was drawn from, counting in each namespace only annotated "
        f"genes. Terms with {settings.min_term_size:,} to {settings.max_term_size:,} background genes were "
        "tested for enrichment and for depletion by one-sided hypergeometric tests, each direction with "
        "Benjamini-Hochberg correction over all tested terms. Terms that owe their result to much the same "
        "genes were grouped. With several cancers, the genes in one cancer's top and in under half of the "
        "others' were also compared with the genes in any cancer's top."
    )


def _describe_ranked(settings: EnrichSettings, collections: dict[str, GeneSets]) -> str:
    counted = ", ".join(f"{name} ({len(sets.terms):,} sets)" for name, sets in collections.items())
    choice = " The GO sets were a fixed, model-labelled selection." if settings.ranked_go == "compact" else ""
    return (
        "For ranked enrichment, genes were ordered by effect size and weighted by the normal score of their "
        f"rank. The sets with {ranked.MIN_SIZE} to {ranked.MAX_SIZE} ranked genes in {counted} were tested "
        f"with gseapy's multilevel fgsea method and {ranked.PERMUTATIONS:,} gene permutations, with "
        f"Benjamini-Hochberg correction within each collection.{choice}"
    )
