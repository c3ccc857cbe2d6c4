"""Tells how a sample was sequenced from its values, where the manifest does not say."""

import numpy as np
import pandas as pd
from scipy import sparse

from pancan.cohort.labels import labels_from
from pancan.cohort.settings import COUNTS
from pancan.cohort.units import NUCLEI, SPOTS

UMI, READS, TPM = "UMI", "full-length reads", "full-length TPM"
# With UMIs a detected gene holds 2 to 15 molecules on average. Without them it holds 50 reads or more.
MOST_MOLECULES_PER_GENE = 30
PLATFORM_LABELS = ["patient", "tissue", "batch", "unit", "platform"]


def smallest_steps(values: sparse.csr_array, kind: str) -> np.ndarray:
    """What one molecule or read is worth in each cell: 1 in counts, and otherwise the cell's lowest value."""
    steps = np.ones(values.shape[0], np.float32)
    if kind != COUNTS and (filled := np.diff(values.indptr) > 0).any():
        steps[filled] = np.minimum.reduceat(values.data, values.indptr[:-1][filled])
    return steps


def infer_platforms(labels: pd.DataFrame, measures: pd.DataFrame, kind: str) -> pd.Categorical:
    """The given platform, or else one for each sample, since a merged file can hold both droplets and plates.

    Scaling and logarithms leave the answer alone, so one experiment saved in two ways is one platform.
    `labels` has the PLATFORM_LABELS, and `measures` has `total step genes_detected` for the same cells.
    """
    per_gene = (measures["total"] / measures["step"] / measures["genes_detected"]).reset_index(drop=True)
    roles = [labels[role].array for role in ("patient", "tissue", "batch")]
    samples = np.ravel_multi_index([role.codes for role in roles], [len(role.categories) for role in roles])
    has_umis = per_gene.groupby(samples).transform("median").to_numpy() <= MOST_MOLECULES_PER_GENE
    # Nuclei and spots hold other transcripts than whole cells do, so each is a platform of its own.
    units, given = labels["unit"].array, labels["platform"].array
    inferred = [
        f"{method} {unit}" if unit in (NUCLEI, SPOTS) else method
        for unit in units.categories
        for method in (READS if kind == COUNTS else TPM, UMI)
    ]
    codes = np.where(
        given.isna(), len(given.categories) + 2 * units.codes.astype(int) + has_umis, given.codes
    )
    return labels_from(codes, [*given.categories, *inferred])
