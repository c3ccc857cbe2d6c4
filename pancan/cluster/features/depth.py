"""A cell's depth, measured so that a few dominant genes cannot decide it.

Haemoglobin, immunoglobulin or insulin can be most of a cell's molecules. Dividing by the plain total would
then lower every other gene in step, and the cells would be clustered by that one share.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from pancan.core.normalising import CELL_TOTAL

GENE_SHARE = 0.01  # housekeeping genes reach about this much of a cell
TIMES_THE_MEAN = 3  # in a small gene panel every gene is over 1%, so this much is always allowed
ROUNDS = 3  # capping lowers the depth, and so the cap; three rounds come close to where that ends
LOWEST_CAP = 0.2  # of the first round's, so that later rounds look at a few values only


def capped_depths(values: sparse.csr_array, gene_share: float = GENE_SHARE) -> np.ndarray:
    """Each cell's total, with no gene counted for more than `gene_share` of it."""
    totals, detected = values.sum(axis=1), np.diff(values.indptr)
    if gene_share >= 1:
        return totals
    share = np.maximum(gene_share, TIMES_THE_MEAN / detected.clip(1)).astype(np.float32)
    lowest = LOWEST_CAP * share * totals
    high = np.flatnonzero(values.data > np.repeat(lowest, detected))
    owners = np.repeat(np.arange(len(totals)), np.diff(np.searchsorted(high, values.indptr)))
    amounts = values.data[high]
    depths = totals
    for _ in range(ROUNDS):
        excess = (amounts - np.maximum(share * depths, lowest)[owners]).clip(0)
        depths = totals - np.bincount(owners, excess, len(totals))
    return depths.astype(np.float32)


def typical_depth(depths: Sequence[np.ndarray]) -> float:
    """Scaling shallow cells up to 10,000 would magnify the step from no count to one."""
    return float(min(np.median(np.concatenate(depths)), CELL_TOTAL))


def log_at_depth(values: sparse.csr_array, depths: np.ndarray, total: float) -> sparse.csr_array:
    """ln(1 + value), with each cell scaled from its depth to `total`."""
    factors = np.divide(total, depths, out=np.zeros_like(depths), where=depths > 0)
    logs = np.log1p(values.data * np.repeat(factors, np.diff(values.indptr)))
    return sparse.csr_array((logs, values.indices, values.indptr), values.shape)
