"""Expression in groups of cells, and the ways to pick and merge groups."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from pancan.core.grouping import group_codes, mean_by

FULL_WEIGHT_CELLS = 50  # a patient with fewer cells counts for proportionally less


@dataclass(frozen=True)
class Profile:
    """Groups x genes, NaN where a gene was not measured."""

    groups: pd.DataFrame  # the labels of each group, and its number of `cells`
    mean: np.ndarray  # per 10,000, on the linear scale
    detected: np.ndarray  # share of cells

    def __len__(self) -> int:
        return len(self.groups)

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(
            pd.concat([part.groups.astype(object) for part in parts], ignore_index=True).infer_objects(),
            np.concatenate([part.mean for part in parts]),
            np.concatenate([part.detected for part in parts]),
        )

    def select(self, wanted: pd.Series | np.ndarray) -> Self:
        """Neighbouring groups share their arrays with this profile, since a copy may take hundreds of MB."""
        rows: np.ndarray | slice = (found := np.flatnonzero(wanted))
        if len(found) and found[-1] - found[0] < len(found):
            rows = slice(found[0], found[-1] + 1)
        return type(self)(self.groups.iloc[rows].reset_index(drop=True), self.mean[rows], self.detected[rows])

    def columns(self, genes: np.ndarray) -> Self:
        return type(self)(self.groups, self.mean.take(genes, axis=1), self.detected.take(genes, axis=1))

    def pool(self, keys: Sequence[str], weights: np.ndarray | None = None) -> Self:
        """Merge the groups that share `keys`; by default each cell counts the same."""
        codes, groups = group_codes(self.groups, keys)
        cells = self.groups["cells"].to_numpy()
        weights = cells if weights is None else weights
        return type(self)(
            groups.assign(cells=np.bincount(codes, cells).astype(int)),
            mean_by(codes, self.mean, weights),
            mean_by(codes, self.detected, weights),
        )


def patient_weights(patients: pd.DataFrame) -> pd.Series:
    return np.minimum(patients["cells"] / FULL_WEIGHT_CELLS, 1)
