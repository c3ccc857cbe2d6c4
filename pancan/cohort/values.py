"""Which of a file's matrices to use, and its values on a linear scale."""

import re
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from pancan.cohort.kinds import (
    SAMPLE_CELLS,
    are_counts,
    check_values,
    detect_kind,
    find_fault,
    rich_rows,
    to_linear,
)
from pancan.cohort.scaling import is_scaled, require_unscaled, spread_sample
from pancan.cohort.settings import value_kind
from pancan.errors import InputError, suggest
from pancan.readers.blocks import Slab
from pancan.readers.source import MAIN, Matrix

if TYPE_CHECKING:
    from anndata import AnnData

_COUNT_LAYER = re.compile(r"^(layers/)?raw$|(?<![a-z])umis?(?![a-z])|counts?", re.IGNORECASE)
_UNFIT_LAYER = re.compile(r"scale|spliced|ambiguous|spanning|nascent|mature|velocity|^M[su]$", re.IGNORECASE)


def linear_matrix(
    adata: "AnnData", *, layer: str | None = None, values: str | None = None
) -> sparse.csr_array:
    """Counts, or failing that values with their logarithm undone: float32, in the shape of `adata`."""
    from pancan.readers.annotated import from_anndata, stored_matrices

    stored = {
        name: (matrix, var.index)
        for name, (matrix, var) in stored_matrices(adata).items()
        if var.index.equals(adata.var_names)
        or (var.index.is_unique and adata.var_names.isin(var.index).all())
    }
    described = from_anndata(adata).matrices
    matrix, genes = stored[choose_matrix({name: described[name] for name in stored}, layer, most_genes=False)]
    matrix = sparse.csr_array(matrix, dtype=np.float32)
    if not (matrix.has_canonical_format and matrix.data.all()):
        matrix = matrix.copy()  # the arrays may be the caller's
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
    check_values(matrix.data)
    rich = rich_rows(np.diff(matrix.indptr))
    sample = matrix[rich[:: max(len(rich) // SAMPLE_CELLS, 1)]]
    if not are_counts(sample.data):
        whole = Slab(matrix.indptr, matrix.indices, matrix.data, matrix.shape[1])
        require_unscaled(spread_sample([whole], *matrix.shape))
    matrix = to_linear(matrix, detect_kind(sample, values and value_kind(values))[0])
    return (
        matrix
        if genes.equals(adata.var_names)
        else matrix[:, genes.get_indexer(adata.var_names)].sorted_indices()
    )


def choose_matrix(matrices: Mapping[str, Matrix], layer: str | None, *, most_genes: bool = True) -> str:
    """The layer asked for; otherwise counts, unless they cover under half the genes of another matrix."""
    if not matrices:
        raise InputError("holds no expression matrix.")
    if layer is not None:
        name = {name.casefold(): name for name in matrices}.get(
            layer.casefold().strip(".").removesuffix(".x")
        )
        if name is None:
            raise InputError(f"has no layer '{layer}'. {suggest(layer, matrices)}")
    else:
        name = _best_matrix(
            {name: each for name, each in matrices.items() if not each.on_request}, most_genes
        )
    check_values(matrices[name].peek)
    return name


def _best_matrix(matrices: Mapping[str, Matrix], most_genes: bool) -> str:
    fit = [name for name in matrices if not _UNFIT_LAYER.search(name) and not find_fault(matrices[name].peek)]
    while len(fit) > 1:
        if not _is_scaled(matrices[best := _preferred(matrices, fit, most_genes)]):
            return best
        fit.remove(best)
    return (fit or list(matrices))[0]


def _preferred(matrices: Mapping[str, Matrix], fit: list[str], most_genes: bool) -> str:
    # A layer of unknown meaning may hold anything, so it is never chosen over a usable X.
    usable = [name for name in fit if name == MAIN or _COUNT_LAYER.search(name)] or fit
    widths = {name: len(matrices[name].features) if most_genes else 0 for name in usable}
    wide = [name for name in usable if widths[name] >= max(widths.values()) / 2]
    return max(wide, key=lambda name: (are_counts(matrices[name].peek), widths[name], name == "counts"))


def _is_scaled(matrix: Matrix) -> bool:
    """Judged on the matrix's first part, which holds either whole cells or whole genes."""
    if are_counts(matrix.peek):
        return False
    with TemporaryDirectory(prefix="pancan-") as scratch:
        slabs = matrix.parts[0](Path(scratch) / "sample")
        return is_scaled(spread_sample(slabs, max(slab.end for slab in slabs), len(matrix.features)))
