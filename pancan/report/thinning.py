"""Picks the cells to draw, without losing rare groups."""

import numpy as np
import pandas as pd

RESERVED_SHARE = 0.6


def thin(groups: pd.DataFrame, limit: int) -> np.ndarray:
    """Ascending positions of at most `limit` rows; each column of `groups` is one way of grouping them.

    Some places are dealt evenly to the columns, and within each to its groups, so that small groups are
    drawn whole. The rest are filled at random, so that large groups still look large.
    """
    if len(groups) <= limit:
        return np.arange(len(groups))
    order = np.random.default_rng(0).permutation(len(groups))
    shuffled = groups.iloc[order]
    groupings = (shuffled.groupby(name, observed=True, dropna=False) for name in groups)
    turn = np.minimum.reduce([(each.cumcount().to_numpy() + 1) * each.ngroups for each in groupings])
    reserved = np.argsort(turn, kind="stable")[: int(limit * RESERVED_SHARE)]
    rest = np.delete(order, reserved)[: limit - len(reserved)]
    return np.sort(np.concatenate([order[reserved], rest]))
