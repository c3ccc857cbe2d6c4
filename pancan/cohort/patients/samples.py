"""The samples of a cohort, as its manifest and columns describe them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pancan.cohort.conversion.stored import StoredDataset
from pancan.cohort.result import Cohort

_LABELS = ["dataset", "study", "cancer", "patient", "tissue"]


@dataclass(frozen=True)
class Samples:
    """A sample is one tissue of one patient in one dataset.

    table: in the order of the cells. Their labels, `organ`, `entry` and `cells`; a `name` for messages;
        `file`, one number for matrices with one checksum; `patient_given` and `study_given`; and
        `own_patient`, the name that the manifest gives the patient, or a column, even one left unnamed.
    of_cell: each cell's row of `table`.
    """

    table: pd.DataFrame
    of_cell: np.ndarray


def find_samples(cohort: Cohort, sources: Sequence[StoredDataset]) -> Samples:
    of_cell = cohort.cells.groupby(_LABELS, observed=True, sort=False).ngroup().to_numpy()
    _, firsts, sizes = np.unique(of_cell, return_index=True, return_counts=True)
    table = cohort.cells[[*_LABELS, "organ"]].iloc[firsts].astype(object).reset_index(drop=True)
    datasets = cohort.datasets.loc[table["dataset"]]
    own = [sources[number] for number in datasets["source"]]
    entries = [source.entry for source in own]
    matrices = [
        f"{sha256} {entry.member} {entry.genome}"
        for sha256, entry in zip(datasets["sha256"], entries, strict=True)
    ]
    table["cells"] = sizes
    table["entry"] = datasets["entry"].tolist()
    table["file"] = pd.factorize(np.array(matrices))[0]
    table["patient_given"] = [bool(entry.patient or entry.patient_column) for entry in entries]
    table["study_given"] = [bool(entry.study or entry.study_column) for entry in entries]
    table["own_patient"] = table["patient"].where(
        table["patient_given"], [source.own_patient for source in own]
    )
    is_alone = table.groupby("dataset")["patient"].transform("nunique") == 1
    table["name"] = table["dataset"].where(is_alone, table["patient"] + " of " + table["dataset"])
    return Samples(table, of_cell)
