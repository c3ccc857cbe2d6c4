"""Turns copy number, lineage and patient specificity into malignant calls for pools of cells."""

import numpy as np
import pandas as pd

from pancan.annotate.copy_number import CopyNumber
from pancan.cohort.result import MALIGNANT, NORMAL, UNKNOWN
from pancan.reference.lineages import PARENCHYMAL

# (amplitude, excess) that a pool must reach. Cells that cancers seldom arise from need more.
CLEAR, SUGGESTIVE = (0.13, 3.0), (0.10, 2.0)
CLEAR_IN_STROMA = (0.17, 5.0)
CLONE_SHARE = 0.5  # of the patient's clone's gains and losses, that its members show
CLONE_Z = 3.0


def call_pools(pools: pd.DataFrame, copy_number: CopyNumber) -> np.ndarray:
    """`pools` has `sample compartment trusted may_be_diploid_cancer private cells`."""
    amplitude, excess = copy_number.amplitude, copy_number.excess

    def reaches(bar: tuple[float, float]) -> np.ndarray:
        return (amplitude >= bar[0]) & (excess >= bar[1])

    suspect = ~pools["trusted"].to_numpy()
    parenchymal = (pools["compartment"] == PARENCHYMAL).to_numpy()
    aneuploid = suspect & np.where(
        parenchymal, reaches(CLEAR) | (reaches(SUGGESTIVE) & pools["private"]), reaches(CLEAR_IN_STROMA)
    )
    share, error = _clone_share(pools, copy_number, aneuploid)
    in_clone = suspect & (share >= CLONE_SHARE) & (share >= CLONE_Z * error)
    outside_clone = (share < CLONE_SHARE) & (1 - share >= CLONE_Z * error)
    # A flat genome clears stroma, but not the cells that a near-diploid cancer would consist of.
    quiet = ~parenchymal & ~pools["may_be_diploid_cancer"].to_numpy() & ~reaches(CLEAR)
    return np.select([aneuploid | in_clone, ~suspect | outside_clone | quiet], [MALIGNANT, NORMAL], UNKNOWN)


def _clone_share(
    pools: pd.DataFrame, copy_number: CopyNumber, aneuploid: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The slope of each pool's shifts on those of its sample's aneuploid cells, and its standard error."""
    share, error = np.full((2, len(pools)), np.nan)
    for rows in pools.groupby("sample").indices.values():
        if len(members := rows[aneuploid[rows]]):
            clone = np.average(copy_number.shift[members], axis=0, weights=pools["cells"].iloc[members])
            weighted = clone / copy_number.error[rows] ** 2
            share[rows] = (weighted * copy_number.shift[rows]).sum(axis=1) / (weighted @ clone)
            error[rows] = (weighted @ clone) ** -0.5
    return share, error
