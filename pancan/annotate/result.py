"""What the annotation stage hands on."""

from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class Annotation:
    """Which cells are which.

    cells: in `Cohort.cells` order. Categorical `lineage`, `malignant` (`malignant`, `normal` or
        `unknown`) and `call_source` (`supplied`, `tissue` or `inferred`); `cnv_score`; `doublet`.
    clusters: indexed by cluster. `lineage`, `lineage_share`, `malignant_share`, `doublet_share`,
        `patients`, `top_patient_share`.
    """

    cells: pd.DataFrame
    clusters: pd.DataFrame
