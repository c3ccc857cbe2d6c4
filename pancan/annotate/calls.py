"""Turns copy number, lineage and patient specificity into malignant calls."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from pancan.annotate import thresholds
from pancan.annotate.copy_number import CopyNumber
from pancan.cohort.result import MALIGNANT, NORMAL, UNKNOWN
from pancan.reference.lineages import IMMUNE


def call_cells(pools: pd.DataFrame, pool_of_cell: np.ndarray, copy_number: CopyNumber) -> np.ndarray:
    """Each cell takes its pool's call, unless its own genes speak against a malignant one."""
    calls = call_pools(pools, copy_number).astype(object)[pool_of_cell]
    samples = pools["sample"].to_numpy()[pool_of_cell]
    for rows in pd.Series(samples).groupby(samples).indices.values():
        malignant, normal = rows[calls[rows] == MALIGNANT], rows[calls[rows] == NORMAL]
        if len(malignant) and len(normal) >= thresholds.MIN_NORMAL_CELLS:
            clone = copy_number.shift[pool_of_cell[malignant]].mean(axis=0)
            strays = _look_diploid(copy_number.activity[malignant], copy_number.activity[normal], clone)
            calls[malignant[strays]] = UNKNOWN
    return calls


def call_pools(pools: pd.DataFrame, copy_number: CopyNumber) -> np.ndarray:
    """`pools` has `sample compartment cells` and the flags of `add_expectations`."""
    trusted, possible_origin = pools["trusted"].to_numpy(), pools["possible_origin"].to_numpy()
    is_blood = (pools["compartment"] == IMMUNE).to_numpy()

    # Clusters of antibody and HLA genes give blood cells some pattern of their own.
    is_likely = possible_origin & ~is_blood
    patterned = (
        copy_number.reaches(thresholds.CLEAR)
        | copy_number.reaches(thresholds.CLEAR_THOUGH_SMALL)
        | (copy_number.reaches(thresholds.SUGGESTIVE) & pools["private"].to_numpy())
    )
    convincing = np.where(is_likely, patterned, copy_number.reaches(thresholds.CLEAR_THOUGH_UNLIKELY))
    aneuploid = convincing & ~trusted

    share, error = _clone_share(pools, copy_number, aneuploid)
    in_clone = ~trusted & (share >= thresholds.CLONE_SHARE) & (share >= thresholds.CLONE_Z * error)
    outside_clone = (share < thresholds.CLONE_SHARE) & (1 - share >= thresholds.CLONE_Z * error)

    # Cells that the cancer could arise from may be a near-diploid cancer, unless the tumour has a clone
    # that they are not part of. Blood cancers often keep a diploid ancestor beside such a clone.
    cleared_by_clone = outside_clone & ~(is_blood & possible_origin)
    cleared_by_flat_genome = ~possible_origin & ~patterned
    normal = trusted | cleared_by_clone | cleared_by_flat_genome
    return np.select([aneuploid | in_clone, normal], [MALIGNANT, NORMAL], UNKNOWN)


def _clone_share(
    pools: pd.DataFrame, copy_number: CopyNumber, aneuploid: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The slope of each pool's shifts on those of its sample's aneuploid cells, and its standard error."""
    share, error = np.full((2, len(pools)), np.nan)
    for rows in pools.groupby("sample").indices.values():
        if len(members := rows[aneuploid[rows]]):
            clone = np.average(copy_number.shift[members], axis=0, weights=pools["cells"].iloc[members])
            weighted_clone = clone / copy_number.error[rows] ** 2
            precision = weighted_clone @ clone
            share[rows] = (weighted_clone * copy_number.shift[rows]).sum(axis=1) / precision
            error[rows] = 1 / np.sqrt(precision)
    return share, error


def _look_diploid(suspects: np.ndarray, normals: np.ndarray, clone: np.ndarray) -> np.ndarray:
    """Whether each suspect fits the normal cells far better than it fits the other suspects.

    suspects, normals: their `CopyNumber.activity`.
    """
    dosage, depth = _dosage(suspects, clone)
    from_aneuploid = dosage - np.median(dosage)
    from_diploid = dosage - np.median(_dosage(normals, clone)[0])
    # Both are taken to be Gaussian, with a variance that falls with a cell's depth.
    variance = _robust_spread(from_aneuploid * np.sqrt(depth)) ** 2 / depth
    return (from_aneuploid**2 - from_diploid**2) / 2 > np.log(thresholds.DIPLOID_ODDS) * variance


def _robust_spread(values: np.ndarray) -> float:
    """The median absolute deviation, scaled to equal the standard deviation of a Gaussian."""
    return np.median(np.abs(values - np.median(values))) / ndtri(0.75)


def _dosage(activity: np.ndarray, clone: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The clone's mean shift over the genes that each cell expresses, and how much it expresses."""
    activity = activity.astype(np.float32)
    depth = activity.sum(axis=1) + 1e-6
    return activity @ clone / depth, depth
