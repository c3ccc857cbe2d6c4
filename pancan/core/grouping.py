"""Sums and means over groups of rows, where NaN means "not measured"."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse


def group_codes(frame: pd.DataFrame, keys: Sequence[str]) -> tuple[np.ndarray, pd.DataFrame]:
    """Each row's group number, and the table of groups in the order of their keys."""
    codes = frame.groupby(list(keys), observed=True, dropna=False).ngroup().to_numpy()
    examples = np.empty(codes.max(initial=-1) + 1, np.intp)
    examples[codes] = np.arange(len(codes))
    return codes, frame[list(keys)].iloc[examples].reset_index(drop=True)


def sum_cells(matrix: sparse.csr_array, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The groups that occur in `codes`, and the dense sum of each one's rows; -1 leaves a row out."""
    present, local = np.unique(codes, return_inverse=True)
    if present[-1] < 0:
        return present[:0], np.zeros((0, matrix.shape[1]), matrix.dtype)
    rows = np.repeat(local.astype(np.int32), np.diff(matrix.indptr))
    # Densifying adds up entries that share a place, several times faster than a sparse product.
    stacked = sparse.coo_array((matrix.data, (rows, matrix.indices)), (len(present), matrix.shape[1]))
    return present[present >= 0], stacked.toarray()[int(present[0] < 0) :]


def membership(codes: np.ndarray, weights: np.ndarray | None = None, *, groups: int = 0) -> sparse.csr_array:
    """Groups x rows."""
    entries = np.ones(len(codes), np.float32) if weights is None else weights.astype(np.float32)
    return sparse.csr_array(
        (entries, (codes.astype(np.int32), np.arange(len(codes), dtype=np.int32))),
        (groups or codes.max(initial=-1) + 1, len(codes)),
    )


def weighted_mean(weights: np.ndarray | sparse.csr_array, values: np.ndarray) -> np.ndarray:
    """`weights @ values` over the sum of the weights, in each column over its measured rows only."""
    measured = ~np.isnan(values)
    if measured.all():
        return ratio(weights @ values, weights @ np.ones((len(values), 1), values.dtype))
    return ratio(weights @ np.where(measured, values, 0), weights @ measured.astype(values.dtype))


def cautious_mean(weights: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Where a column was not measured, its lowest value stands in, times the share that did measure it.

    So a gene that one panel lacks keeps its place, and a gene seen in few datasets gains nothing by it.
    """
    coverage = ratio(weights @ ~np.isnan(values), weights.sum(axis=1, keepdims=True))
    return coverage * (weighted_mean(weights, values) + (1 - coverage) * np.fmin.reduce(values, axis=0))


def mean_by(codes: np.ndarray, values: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    return weighted_mean(membership(codes, weights), values)


def mean_rows(values: np.ndarray) -> np.ndarray:
    return weighted_mean(np.ones(len(values), values.dtype), values)


def ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    """NaN where there is nothing to divide by."""
    return above / np.where(below > 0, below, np.nan)
