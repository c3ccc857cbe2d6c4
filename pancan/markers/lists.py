"""The gene lists that go into selection, and those that come out of it for enrichment."""

from dataclasses import dataclass
from typing import Self

import pandas as pd

from pancan.enrich.result import GeneList
from pancan.markers.result import BELOW_TOP, CANDIDATE, NOT_SELECTED, Evidence, Markers
from pancan.reference.filters import exclusions, known_genes
from pancan.reference.settings import FilterSettings


@dataclass(frozen=True)
class GeneLists:
    excluded: pd.DataFrame  # by gene: `list reason`
    known: pd.DataFrame  # by gene: `role source`

    @classmethod
    def load(cls, settings: FilterSettings) -> Self:
        return cls(exclusions(settings), known_genes(settings))


def enrichment_lists(markers: Markers) -> list[GeneList]:
    """Each list with the genes it was drawn from: the detected ones, or those eligible to be candidates."""
    lists = []
    for scope, table in markers.evidence[["scope", "gene", "fate"]].groupby(
        "scope", sort=False, observed=True
    ):
        genes, fate = table["gene"], table["fate"]
        top = fate != BELOW_TOP
        eligible = fate.isin([CANDIDATE, NOT_SELECTED])
        lists.append(GeneList(str(scope), "top_expressed", list(genes[top]), list(genes)))
        lists.append(
            GeneList(str(scope), "candidates", list(genes[fate == CANDIDATE]), list(genes[eligible]))
        )
    return lists


def effect_rankings(evidence: Evidence) -> dict[str, pd.Series]:
    """Each scope's effect sizes over all detected genes."""
    effects = evidence.figures[["scope", "gene", "effect"]].dropna().set_index("gene")
    return {
        str(scope): values for scope, values in effects.groupby("scope", sort=False, observed=True)["effect"]
    }
