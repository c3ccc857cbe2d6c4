"""Ranked enrichment (GSEA) with gseapy, offline."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.special import ndtri

from pancan.core.fdr import benjamini_hochberg
from pancan.enrich.gene_sets import GeneSets, gene_mask, row_members
from pancan.reference.genes import gene_table

COLUMNS = ["collection", "set_id", "term", "size", "es", "nes", "p", "fdr", "leading_edge"]
MIN_SIZE, MAX_SIZE = 15, 500
PERMUTATIONS = 1000
# fgsea refines the p-values that the permutations cannot resolve. This sample does so to a factor of about 3.
TAIL_SAMPLE = 11
# Refining stops once a set would have this FDR even if no other set were enriched.
RESOLVED_FDR = 0.01


def ranked_enrichment(ranking: pd.Series, collections: Mapping[str, GeneSets], *, seed: int) -> pd.DataFrame:
    """Which sets gather at either end of `ranking`. The FDR is Benjamini-Hochberg's, within a collection."""
    ranking = ranking[np.isfinite(ranking)]
    sets = _testable_sets(ranking, collections)
    if sets.empty or ranking.nunique() < 2:
        return pd.DataFrame(columns=COLUMNS)
    table = sets.join(_run_fgsea(normal_scores(ranking, seed), sets, seed))
    fdr = table.groupby("collection")["p"].transform(benjamini_hochberg)
    table = table.assign(fdr=fdr, weakness=-table["nes"].abs())
    return table.sort_values(["collection", "p", "weakness", "set_id"], ignore_index=True)[COLUMNS]


def normal_scores(ranking: pd.Series, seed: int) -> pd.Series:
    """The genes, highest first, weighted by the normal quantile of their place.

    Raw effect sizes are lopsided, which leaves sets on the lighter side with no null scores of their sign,
    and so with no p-value. Ties are shuffled: in alphabetical order, gene families would seem enriched.
    """
    shuffled = ranking.sort_index().sample(frac=1, random_state=seed)
    genes = shuffled.sort_values(ascending=False, kind="stable").index
    return pd.Series(-ndtri((np.arange(len(genes)) + 0.5) / len(genes)), index=genes)


def _testable_sets(ranking: pd.Series, collections: Mapping[str, GeneSets]) -> pd.DataFrame:
    ranked, symbols = gene_mask(ranking.index), gene_table().index.to_numpy()
    rows = []
    for name, sets in collections.items():
        for (set_id, term), members in zip(
            sets.terms["term"].items(), row_members(sets.members), strict=True
        ):
            genes = symbols[members[ranked[members]]].tolist()
            if MIN_SIZE <= len(genes) <= min(MAX_SIZE, len(ranking) - 1):
                rows.append((name, set_id, term, len(genes), genes))
    return pd.DataFrame(rows, columns=["collection", "set_id", "term", "size", "genes"])


def _run_fgsea(ranking: pd.Series, sets: pd.DataFrame, seed: int) -> pd.DataFrame:
    # The engine of `gseapy.prerank(method="multilevel")`, whose wrapper doubles the time by copying every
    # set's running sum into Python. One call serves all collections, which share the permutations.
    from gseapy.gse import fgsea_rs

    found = fgsea_rs(
        genes=ranking.index.tolist(),
        metric=ranking.tolist(),
        gene_sets={str(row): genes for row, genes in sets["genes"].items()},
        weight=1.0,
        min_size=MIN_SIZE,
        max_size=MAX_SIZE,
        sample_size=TAIL_SAMPLE,
        nperm=PERMUTATIONS,
        eps=RESOLVED_FDR / sets["collection"].value_counts().max(),
        threads=1,
        seed=seed,
    )
    rows = {
        int(each.term): (each.es, each.nes, each.pval, _leading_edge(ranking, np.array(each.hits), each.es))
        for each in found.summaries
    }
    return pd.DataFrame.from_dict(rows, orient="index", columns=["es", "nes", "p", "leading_edge"])


def _leading_edge(ranking: pd.Series, hits: np.ndarray, score: float) -> str:
    """The set's genes from the enriched end of the ranking to the peak of the running sum."""
    depths = hits if score >= 0 else len(ranking) - 1 - hits[::-1]
    hits = hits if score >= 0 else hits[::-1]
    gained = np.abs(ranking.to_numpy()[hits]).cumsum()
    missed = (depths - np.arange(len(hits))) / (len(ranking) - len(hits))
    return "|".join(ranking.index[hits[: np.argmax(gained - gained[-1] * missed) + 1]])
