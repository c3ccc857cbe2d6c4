"""Label entropy, batch mixing and agreement with known types."""

import numpy as np
from scipy.special import comb, rel_entr

from pancan.cluster.graph.neighbours import nearest

REGION_CELLS = 100
REGIONS = 500


def label_entropy(soft: np.ndarray) -> np.ndarray:
    """−Σ_j s_ij log s_ij for each cell."""
    return -np.einsum("ij,ij->i", soft, np.log(np.where(soft > 0, soft, 1)))


def vote_shares(labels: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    """For each row of neighbours, the share of them that carry each label."""
    cells, count = neighbours.shape
    votes = cross_table(np.arange(cells).repeat(count), labels[neighbours].ravel(), labels.max() + 1)
    return np.divide(votes, count, dtype=np.float32)


def batch_divergence(counts: np.ndarray, overall: np.ndarray) -> np.ndarray:
    """Σ_b p_b log(p_b / q_b) for each row of a regions x batches table of cells; 0 is perfect mixing.

    Each region gains one cell, shared out as the batches are overall, so that no q_b is zero.
    """
    shares = overall / overall.sum()
    smoothed = (counts + shares) / (counts.sum(axis=1, keepdims=True) + 1)
    return rel_entr(shares, smoothed).sum(axis=1)


def cross_table(groups: np.ndarray, kinds: np.ndarray, kind_count: int) -> np.ndarray:
    """The cells of each kind, such as a batch, in each group."""
    cells = np.bincount(groups * kind_count + kinds, minlength=(groups.max() + 1) * kind_count)
    return cells.reshape(-1, kind_count)


def batch_mixing(embedding: np.ndarray, batches: np.ndarray, seed: int) -> float:
    """The mean divergence over regions, each the 100 nearest cells of a cell drawn at random."""
    overall = np.bincount(batches)
    rng = np.random.default_rng(seed)
    pool = np.sort(rng.permutation(len(batches))[:50_000])
    centres = rng.permutation(pool)[:REGIONS]
    members = batches[pool][nearest(embedding[pool], REGION_CELLS, embedding[centres])]
    regions = np.repeat(np.arange(len(members)), members.shape[1])
    return float(batch_divergence(cross_table(regions, members.ravel(), len(overall)), overall).mean())


def adjusted_rand(types: np.ndarray, clusters: np.ndarray) -> float:
    """Over the cells with a type; −1 stands for none. scikit-learn's takes most of a second to import."""
    known = types >= 0
    if known.sum() < 2:
        return 1.0
    counts = cross_table(clusters[known].astype(np.int64), types[known], int(types.max()) + 1)
    both, by_type, by_cluster, pairs = (
        comb(cells, 2).sum() for cells in (counts, counts.sum(axis=0), counts.sum(axis=1), known.sum())
    )
    if both == by_type == by_cluster:
        return 1.0
    by_chance = by_type * by_cluster / pairs
    return float((both - by_chance) / ((by_type + by_cluster) / 2 - by_chance))


def recovery(types: np.ndarray, *levels: np.ndarray) -> float:
    """The mean, over types of 10 cells or more, of the best F1 that a group of any level reaches."""
    known = types >= 0
    counts = np.vstack([cross_table(level[known], types[known], types.max() + 1) for level in levels])
    sizes = np.bincount(types[known])
    f1 = 2 * counts / (counts.sum(axis=1, keepdims=True) + sizes).clip(1)
    return float(f1.max(axis=0)[sizes >= 10].mean())
