"""The GO table of one gene list: the terms worth reading, with their genes and groups."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy import sparse

from pancan.enrich.gene_sets import GeneSets, gene_mask, row_members
from pancan.enrich.grouping import representatives
from pancan.enrich.overrepresentation import overrepresentation
from pancan.enrich.settings import EnrichSettings
from pancan.reference.genes import gene_table

COLUMNS = [
    *("namespace", "go_id", "term", "direction", "overlap", "term_size", "fold", "p", "fdr", "genes"),
    *("group", "list_size", "background_size"),
]
ALWAYS_KEPT = 10  # the best enriched terms of a namespace, so that a null result can be seen as one


def go_table(
    sets: GeneSets, genes: Iterable[str], background: Iterable[str], settings: EnrichSettings
) -> pd.DataFrame:
    """Enriched terms, then depleted ones; by namespace within those, and best first."""
    listed = gene_mask(genes)
    drawn_from = gene_mask(background) | listed
    tests = overrepresentation(
        sets, listed, drawn_from, min_size=settings.min_term_size, max_size=settings.max_term_size
    )
    table = _worth_keeping(tests.assign(namespace=sets.terms["namespace"].to_numpy()[tests.index]), settings)
    kept = sets.subset(table.index.to_numpy())
    table = table.reset_index(drop=True).assign(go_id=kept.terms.index, term=kept.terms["term"].array)
    hits = _only(kept.members, listed)
    # An enriched term owes its result to its genes in the list, a depleted one to those left out.
    causes = {"enriched": hits, "depleted": _only(kept.members, drawn_from & ~listed)}
    leaders = np.arange(len(table))
    for (direction, _), rows in table.groupby(["direction", "namespace"]).indices.items():
        leaders[rows] = rows[representatives(causes[direction][rows])]
    symbols = gene_table().index.to_numpy()
    names = pd.Series(["|".join(symbols[rows]) for rows in row_members(hits)], dtype=str)
    return table.assign(genes=names, group=kept.terms.index[leaders])[COLUMNS]


def _worth_keeping(tests: pd.DataFrame, settings: EnrichSettings) -> pd.DataFrame:
    order = {"direction": False, "namespace": False, "p": True, "term_size": True}
    tests = tests.sort_values(list(order), ascending=list(order.values()))
    place = tests.groupby(["direction", "namespace"]).cumcount()
    among_best = (tests["direction"] == "enriched") & (place < ALWAYS_KEPT)
    return tests[((tests["fdr"] <= settings.fdr) | among_best) & (place < (settings.max_terms or np.inf))]


def _only(members: sparse.csr_array, mask: np.ndarray) -> sparse.csr_array:
    masked = members.copy()
    masked.data *= mask[masked.indices]
    masked.eliminate_zeros()
    return masked
