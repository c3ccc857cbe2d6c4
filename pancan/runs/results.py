"""A finished analysis, as the report and the exports read it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import pandas as pd

from pancan.confirm.result import Outside
from pancan.core.wording import some_in_words
from pancan.enrich.result import Enrichment
from pancan.markers.result import CANDIDATE, Markers
from pancan.questions.result import Answers
from pancan.runs.annotated import AnnotatedCells

if TYPE_CHECKING:
    from pancan.confirm.confirmation import Confirmation

_SCOPES_SHOWN = 6


@dataclass(frozen=True, repr=False, eq=False)
class Results(AnnotatedCells):
    """`provenance` is run.json: `format_version pancan_version created simulated settings inputs
    packages references stage_seconds stages`."""

    markers: Markers
    enrichment: Enrichment
    questions: Answers
    outside: Outside = field(default_factory=Outside)

    @cached_property
    def confirmation(self) -> "Confirmation":
        from pancan.confirm.confirmation import Confirmation  # loading a run should not wait for this

        return Confirmation(self.markers, self.outside)

    @cached_property
    def targets(self) -> pd.DataFrame:
        from pancan.confirm.targets import surface_targets

        return surface_targets(
            self.markers, self.profiles, self.provenance["settings"]["markers"]["min_cells"]
        )

    def _summary(self) -> list[str]:
        reported = self.markers.reported
        candidates = reported[reported["fate"] == CANDIDATE].groupby("scope", sort=False, observed=True)[
            "gene"
        ]
        lines = [f"candidates, {scope}: {some_in_words(list(genes))}" for scope, genes in candidates]
        if len(lines) > _SCOPES_SHOWN:
            lines[_SCOPES_SHOWN - 1 :] = [f"candidates in {len(lines) - _SCOPES_SHOWN + 1} more scopes"]
        asked = list(self.questions.designs["question"].unique())
        return [
            *super()._summary(),
            *(lines or ["candidates: none"]),
            *([f"questions: {some_in_words(asked)}"] if asked else []),
            *(["outdated: run it again; `outdated` says why"] if self.outdated else []),
            "tables: cells, markers.reported, markers.evidence, enrichment.go, questions.genes and more",
        ]
