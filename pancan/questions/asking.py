"""What every question is asked with, and the parts of an answer that all kinds share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from pancan.annotate.result import Annotation
from pancan.cluster.result import Clustering
from pancan.cohort.result import Cohort
from pancan.contrast.profile import Profile
from pancan.core.workers import Workers
from pancan.enrich.go_table import go_table
from pancan.enrich.ontology import load_ontology
from pancan.enrich.settings import EnrichSettings
from pancan.markers.lists import GeneLists
from pancan.markers.profiles import describe_cells
from pancan.markers.result import CANDIDATE, EXCLUDED, KNOWN, NOT_SELECTED, Profiles
from pancan.markers.settings import MarkerSettings
from pancan.questions.result import UNANSWERED, Answers
from pancan.questions.traits import Traits

SUBJECT = "the population"  # among the cell types


@dataclass(frozen=True)
class Asking:
    cohort: Cohort
    clustering: Clustering
    annotation: Annotation
    profiles: Profiles
    traits: Traits
    lists: GeneLists
    rules: MarkerSettings
    enrich: EnrichSettings
    seed: int
    workers: Workers

    @cached_property
    def cells(self) -> pd.DataFrame:
        return describe_cells(self.cohort, self.clustering, self.annotation)

    def fates(self, genes: pd.Series, chosen: pd.Series | np.ndarray) -> np.ndarray:
        listed = [genes.isin(self.lists.known.index), genes.isin(self.lists.excluded.index), chosen]
        return np.select(listed, [KNOWN, EXCLUDED, CANDIDATE], NOT_SELECTED)

    def enriched(self, table: pd.DataFrame, chosen: dict[str, pd.Series]) -> pd.DataFrame:
        """GO terms for each side's `chosen` rows, against the other tested genes that are not excluded."""
        eligible = table["fate"] != EXCLUDED
        parts = [
            go_table(
                load_ontology(self.enrich).sets,
                table["gene"][rows & eligible],
                table["gene"][eligible],
                self.enrich,
            )
            .query("direction == 'enriched'")
            .assign(higher_in=side)
            for side, rows in chosen.items()
            if (rows & eligible).any()
        ]
        return pd.concat(parts) if parts else pd.DataFrame()

    def levels(self, genes: pd.Series, sides: dict[str, Profile]) -> pd.DataFrame:
        columns = pd.Index(self.profiles.genes).get_indexer(genes)
        tables = [
            pd.DataFrame(np.log1p(patients.mean[:, columns]), columns=list(genes))
            .assign(patient=patients.groups["patient"].to_numpy(object), side=side)
            .melt(["patient", "side"], var_name="gene", value_name="level")
            for side, patients in sides.items()
            if len(patients)
        ]
        return pd.concat(tables).dropna()


def unanswered(reason: str) -> Answers:
    blank = dict.fromkeys(["case", "reference", "caution"], "") | dict.fromkeys(
        ["tested", "paired", "confounded"], False
    )
    return Answers(designs=pd.DataFrame([blank | {"design": f"{UNANSWERED} {reason}"}]))
