"""Turns copy number, lineage and patient specificity into malignant calls."""

import numpy as np
import pandas as pd

from pancan.annotate.copy_number import CopyNumber
from pancan.cohort.result import MALIGNANT, NORMAL, UNKNOWN
from pancan.reference.lineages import PARENCHYMAL

# (amplitude, excess) that a pool must reach. Cells that cancers seldom arise from need more.
CLEAR, CLEAR_THOUGH_SMALL, CLEAR_IN_STROMA = (0.12, 3.0), (0.2, 2.2), (0.15, 4.0)
SUGGESTIVE = (0.1, 2.0)  # enough for cells that cluster with no other patient's
CLONE_SHARE = 0.5  # of the clone's gains and losses, that its members show
CLONE_Z = 3.0
MIN_NORMAL_CELLS = 20
DIPLOID_ODDS = 5.0  # that outweigh a single cell's being in a malignant pool


def call_cells(pools: pd.DataFrame, pool_of_cell: np.ndarray, copy_number: CopyNumber) -> np.ndarray:
    """Each cell takes its pool's call, unless its own genes speak against a malignant one."""
    calls = call_pools(pools, copy_number).astype(object)[pool_of_cell]
    samples = pools["sample"].to_numpy()[pool_of_cell]
    for rows in pd.Series(samples).groupby(samples).indices.values():
        malignant, normal = rows[calls[rows] == MALIGNANT], rows[calls[rows] == NORMAL]
        if len(malignant) and len(normal) >= MIN_NORMAL_CELLS:
            clone = copy_number.shift[pool_of_cell[malignant]].mean(axis=0)
            strays = _look_diploid(copy_number.activity[malignant], copy_number.activity[normal], clone)
            calls[malignant[strays]] = UNKNOWN
    return calls


def call_pools(pools: pd.DataFrame, copy_number: CopyNumber) -> np.ndarray:
    """`pools` has `sample compartment trusted may_be_diploid_cancer private cells`."""
    amplitude, excess = copy_number.amplitude, copy_number.excess

    def reaches(bar: tuple[float, float]) -> np.ndarray:
        return (amplitude >= bar[0]) & (excess >= bar[1])

    suspect = ~pools["trusted"].to_numpy()
    parenchymal = (pools["compartment"] == PARENCHYMAL).to_numpy()
    clear = reaches(CLEAR) | reaches(CLEAR_THOUGH_SMALL) | (reaches(SUGGESTIVE) & pools["private"].to_numpy())
    aneuploid = suspect & np.where(parenchymal, clear, reaches(CLEAR_IN_STROMA))
    share, error = _clone_share(pools, copy_number, aneuploid)
    in_clone = suspect & (share >= CLONE_SHARE) & (share >= CLONE_Z * error)
    outside_clone = (share < CLONE_SHARE) & (1 - share >= CLONE_Z * error)
    # A flat genome clears stroma. The organ's own cells could be a near-diploid cancer, unless the
    # tumour has a clone that they are not part of; blood cells in a blood cancer could be even then.
    cleared = (outside_clone | (~parenchymal & ~clear)) & ~pools["may_be_diploid_cancer"].to_numpy()
    return np.select([aneuploid | in_clone, ~suspect | cleared], [MALIGNANT, NORMAL], UNKNOWN)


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


def _look_diploid(suspects: np.ndarray, normals: np.ndarray, clone: np.ndarray) -> np.ndarray:
    """Compares two Gaussians on the mean shift, in the clone, of the genes that a cell expresses."""
    activity = np.concatenate([suspects, normals]).astype(np.float32)
    depth = activity.sum(axis=1) + 1e-6
    position, count = activity @ clone / depth, len(suspects)
    aneuploid, diploid = np.median(position[:count]), np.median(position[count:])
    offset, scale = position[:count] - aneuploid, np.sqrt(depth[:count])
    spread = 1.48 * np.median(np.abs(offset * scale)) / scale  # shallow cells scatter more
    return offset**2 - (position[:count] - diploid) ** 2 > 2 * np.log(DIPLOID_ODDS) * spread**2
