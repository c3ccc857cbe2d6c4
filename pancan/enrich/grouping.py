"""Groups terms that owe their result to much the same genes."""

from itertools import pairwise

import numpy as np
from scipy import sparse

# Shared genes over the geometric mean of the two sizes: a term is like any quarter of itself.
MIN_SIMILARITY = 0.5


def representatives(genes: sparse.csr_array) -> np.ndarray:
    """For each row of terms x genes, best term first, the row that stands for its group.

    A term joins the best representative that it resembles, or else founds a group.
    """
    shared = genes @ genes.T
    sizes = shared.diagonal()
    chosen = np.full(len(sizes), -1)
    for row, (start, stop) in enumerate(pairwise(shared.indptr)):
        if chosen[row] < 0:
            others, counts = shared.indices[start:stop], shared.data[start:stop]
            similar = others[counts >= MIN_SIMILARITY * np.sqrt(sizes[others] * sizes[row])]
            chosen[[row, *similar[chosen[similar] < 0]]] = row
    return chosen
