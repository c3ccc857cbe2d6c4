"""Ranks genes by how highly tumours express them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from pancan.cohort.result import PAN_CANCER
from pancan.contrast.profile import Profile
from pancan.core.grouping import cautious_mean, mean_rows, weighted_mean
from pancan.markers.profiles import balanced_weights, tumour_patients

RANK_SCALE = 1000


@dataclass(frozen=True)
class ExpressionRanks:
    """Each patient ranks the genes by their mean over tumour-tissue cells.

    A rank scores ln(1 + 1000 / rank), which no depth or unit of measurement changes. Scores are averaged
    with equal weight for patients, studies and cancers, except that a small panel has a small say.
    """

    patients: Profile
    panel_shares: np.ndarray
    scores: np.ndarray

    @classmethod
    def of(cls, by_patient: Profile) -> Self:
        patients = tumour_patients(by_patient)
        shares = _panel_shares(patients.mean)
        return cls(patients, shares, np.stack(list(map(_rank_scores, patients.mean, shares))))

    def table(self, scope: str, genes: list[str]) -> pd.DataFrame:
        """The scope's measured genes in rank order, indexed by their position in `genes`."""
        expression = weighted_mean(self._weights(scope, [[]])[0], self.patients.mean)
        table = pd.DataFrame(
            {"gene": genes, "expression": expression, "expression_rank": self.without(scope, [[]])[0]}
        )
        return table.dropna().sort_values("expression_rank")

    def without(self, scope: str, omissions: Sequence[Collection[str]]) -> np.ndarray:
        """Omissions x genes: the ranks when those patients are left out. Unmeasured genes come last."""
        weights = self._weights(scope, omissions) * self.panel_shares
        members = weights.any(axis=0)
        scores = cautious_mean(weights[:, members], self.scores[members])
        ranks, places = np.empty(scores.shape, np.int32), np.arange(1, scores.shape[1] + 1)
        for own_ranks, own_scores in zip(ranks, scores, strict=True):
            own_ranks[np.argsort(-own_scores, kind="stable")] = places
        return ranks

    def _weights(self, scope: str, omissions: Sequence[Collection[str]]) -> np.ndarray:
        """Omissions x patients."""
        groups = self.patients.groups
        in_scope = ((groups["cancer"] == scope) | (scope == PAN_CANCER)).to_numpy()
        names = groups["patient"].to_numpy(object)
        counting = np.array([in_scope & ~np.isin(names, list(lost)) for lost in omissions])
        return balanced_weights(groups, counting).astype(np.float32)


def _rank_scores(levels: np.ndarray, panel_share: float) -> np.ndarray:
    """Tied genes share their worst rank. An undetected gene scores 0, and an unmeasured one stays NaN."""
    detected = levels > 0
    scores = levels * 0
    _, level_of_gene, ties = np.unique(-levels[detected], return_inverse=True, return_counts=True)
    scores[detected] = np.log1p(RANK_SCALE * panel_share / ties.cumsum())[level_of_gene]
    return scores


def _panel_shares(levels: np.ndarray) -> np.ndarray:
    """How much of the widest panels' top each patient's panel holds: its rank 10 of a tenth is rank 100."""
    measured = ~np.isnan(levels)
    wide = measured.sum(axis=1) >= measured.sum(axis=1).max() / 2
    top = np.argsort(-np.nan_to_num(mean_rows(np.log1p(levels[wide]))), kind="stable")[: 3 * RANK_SCALE]
    return measured[:, top].mean(axis=1).clip(min=1 / len(top))
