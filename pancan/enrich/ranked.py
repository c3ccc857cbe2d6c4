"""Ranked enrichment (GSEA) with gseapy, offline."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from pancan.enrich.gene_sets import GeneSets, gene_mask, row_members
from pancan.reference.genes import gene_table

COLUMNS = ["collection", "set_id", "term", "size", "es", "nes", "p", "fdr", "leading_edge"]
MIN_SIZE, MAX_SIZE = 15, 500
PERMUTATIONS = 1000
# fgsea refines only the p-values that the permutations cannot resolve; this sample does so to a factor of 3.
TAIL_SAMPLE = 11
# Refining stops once a set would have this FDR even if it alone were enriched.
RESOLVED_FDR = 0.01


def ranked_enrichment(
    ranking: pd.Series, collections: Mapping[str, GeneSets], *, seed: int, threads: int
) -> pd.DataFrame:
    """Which sets gather at either end of `ranking`. The FDR is Benjamini-Hochberg's, within a collection."""
    ranking = _in_order(ranking, seed)
    rows = []
    for name, sets in collections.items():
        rows += [(name, *row) for row in _test_collection(ranking, sets, seed, threads)]
    return pd.DataFrame(rows, columns=COLUMNS)


def _in_order(ranking: pd.Series, seed: int) -> pd.Series:
    """Ties are shuffled: in alphabetical order, gene families would lie together and seem enriched."""
    ranking = ranking[np.isfinite(ranking)].sort_index().sample(frac=1, random_state=seed)
    return ranking.sort_values(ascending=False, kind="stable")


def _test_collection(ranking: pd.Series, sets: GeneSets, seed: int, threads: int) -> list[tuple]:
    # The engine of `gseapy.prerank(method="multilevel")`, whose wrapper copies every running sum to Python.
    from gseapy.gse import fgsea_rs

    ranked = gene_mask(ranking.index)
    sizes = sets.members @ ranked
    sets = sets.subset(np.flatnonzero((sizes >= MIN_SIZE) & (sizes <= min(MAX_SIZE, len(ranking) - 1))))
    if sets.terms.empty or ranking.nunique() < 2:
        return []
    symbols = gene_table().index.to_numpy()
    members = (symbols[rows[ranked[rows]]].tolist() for rows in row_members(sets.members))
    floor = RESOLVED_FDR / len(sets.terms)
    results = fgsea_rs(
        ranking.index.tolist(), ranking.tolist(), dict(zip(sets.terms.index, members, strict=True)),
        1.0, MIN_SIZE, MAX_SIZE, TAIL_SAMPLE, PERMUTATIONS, floor, threads, seed,
    ).summaries  # fmt: skip
    results.sort(key=lambda found: (found.pval, -abs(found.nes), found.term))
    names = sets.terms["term"].to_dict()
    return [
        (found.term, names[found.term], len(found.hits), found.es, found.nes, found.pval, found.fdr,
         _leading_edge(ranking, np.array(found.hits), found.es))
        for found in results
    ]  # fmt: skip


def _leading_edge(ranking: pd.Series, hits: np.ndarray, score: float) -> str:
    """The set's genes from the enriched end of the ranking to the peak of the running sum."""
    depths = hits if score >= 0 else len(ranking) - 1 - hits[::-1]
    hits = hits if score >= 0 else hits[::-1]
    gained = np.abs(ranking.to_numpy()[hits]).cumsum()
    missed = (depths - np.arange(len(hits))) / (len(ranking) - len(hits))
    return "|".join(ranking.index[hits[: np.argmax(gained - gained[-1] * missed) + 1]])
