"""One cancer from end to end: its comparisons, then its score and claims."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from threading import Semaphore
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from pancan.contrast.comparison import COHORT, Comparison, pseudobulks
from pancan.contrast.engine import Contrast, carry_out, describe_design, figures
from pancan.contrast.profile import Profile, patient_weights
from pancan.core.grouping import mean_rows
from pancan.core.workers import Workers
from pancan.markers.cancers import CASE, OTHER, Cancer
from pancan.markers.claims import cancer_claims
from pancan.markers.limits import design_note
from pancan.markers.result import OTHER_CANCERS
from pancan.markers.score import cancer_scores
from pancan.markers.settings import MarkerSettings
from pancan.markers.tiers import comparison_grades
from pancan.markers.trials import changes_of

Scope = TypeVar("Scope")
Outcome = TypeVar("Outcome")

_SCOPES_AT_ONCE = 3  # each takes 2 MB for every patient that it compares, and more threads gain little


@dataclass(frozen=True)
class Weighed:
    """`claims` and each of `tables` have a row for every gene; `designs` has one for each comparison."""

    cancer: Cancer
    cases: pd.DataFrame
    claims: pd.DataFrame
    tables: dict[str, pd.DataFrame]
    designs: list[dict[str, Any]]
    contrasts: dict[str, Contrast]


@dataclass(frozen=True)
class Weigher:
    """What all cancers are weighed with."""

    sources: Mapping[str, Profile]
    gene_sources: Callable[[Cancer, Profile], pd.DataFrame]
    settings: MarkerSettings
    seed: int

    def weigh(self, cancer: Cancer, comparisons: list[Comparison]) -> Weighed:
        settings = self.settings
        cases, other = (
            pseudobulks(self.sources[COHORT], cancer.side(role), settings.min_cells) for role in (CASE, OTHER)
        )
        made = {each.name: carry_out(each, self.sources, settings.min_cells) for each in comparisons}
        contrasts = {name: contrast for name, contrast in made.items() if contrast}
        tables = {name: figures(contrast) for name, contrast in contrasts.items()}

        weights = patient_weights(cases.groups).to_numpy(np.float32)[None]
        changes = changes_of(contrasts, cases.groups, slice(None))
        (score,) = cancer_scores(changes, weights, cases.mean.shape[1])
        claims = cancer_claims(
            tables,
            score,
            self.gene_sources(cancer, cases),
            patients=len(cases),
            is_sorted=cancer.sorted,
            tissue_matched=cancer.counterpart is not None,
            fdr=settings.fdr,
        ).assign(
            malignant_percent=100 * mean_rows(cases.detected),
            other_percent=100 * mean_rows(other.detected),
            level=_level_among_cancers(contrasts.get(OTHER_CANCERS)),
        )
        for table in tables.values():
            table["grade"] = np.minimum(comparison_grades(table, settings.fdr), claims["grade"])
        designs = [self._describe(cancer, name, contrast) for name, contrast in made.items()]
        return Weighed(cancer, cases.groups, claims, tables, designs, contrasts)

    def _describe(self, cancer: Cancer, name: str, contrast: Contrast | None) -> dict[str, Any]:
        design = describe_design(
            contrast, shuffles=self.settings.shuffles, fdr=self.settings.fdr, seed=self.seed
        )
        return (
            {"scope": cancer.name, "comparison": name}
            | design
            | {"note": design_note(name, cancer, contrast.design if contrast else None)}
        )


def for_each_scope(
    task: Callable[[Scope], Outcome], scopes: Iterable[Scope], workers: Workers
) -> Iterator[Outcome]:
    """The outcome for each cancer or scope, in order. Only a few are worked on at a time."""
    turn = Semaphore(_SCOPES_AT_ONCE)

    def in_turn(scope: Scope) -> Outcome:
        with turn:
            return task(scope)

    return workers.in_threads(in_turn, scopes)


def _level_among_cancers(contrast: Contrast | None) -> np.ndarray | float:
    """In log2. Every cancer's comparison with the others holds the same patients, and so has one scale."""
    return mean_rows(contrast.levels.log2[contrast.design.is_case]) if contrast else np.nan
