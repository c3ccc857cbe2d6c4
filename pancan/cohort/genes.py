"""Carries a dataset's features into the reference's gene namespace."""

import re
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from threading import Lock

import numpy as np
import pandas as pd
from scipy import sparse

from pancan.errors import InputError
from pancan.readers.source import matching, usable_features
from pancan.reference.genes import gene_table
from pancan.reference.identity import UNMAPPED, dates_among, resolve_genes

FEWEST_GENES = 10
LOWEST_MAPPING_RATE = 0.1
_SPARE_COLUMNS = 4
_UNKNOWN, _UNKNOWN_MITO, _FOREIGN, _NO_GENE = range(_SPARE_COLUMNS)
_ONE_AT_A_TIME = Lock()  # or two threads would both work out the same answer
_MITOCHONDRIAL = r"(?i)(^|[_|])MT[-._][A-Z]"
_OTHER_SPECIES = r"ENS[A-Z]{3,4}G\d|^(mm\d+|GRCm\d+)[-_]"
_MOUSE_SYMBOL = re.compile(r"(?!C[\dXY]+orf)[A-Z]\d*[a-z]|mt-[A-Z][a-z]")
_MOUSE_ONLY = re.compile(r"\d{4,}[A-Z]\d\dRIK|GM\d{4,}|ZFP\d{3}|OLFR\d+", re.IGNORECASE)


@dataclass(frozen=True)
class MappedCells:
    """values: cells by the reference's genes, sorted, with the features of one gene summed.

    The others are each cell's sum over: human genes that the reference lacks; mitochondrial genes, in the
    reference or not; and genes of another species.
    """

    values: sparse.csr_array
    unknown: np.ndarray
    mito: np.ndarray
    foreign: np.ndarray


@dataclass(frozen=True)
class GeneMap:
    """One value for each stored feature."""

    rows: np.ndarray  # of the gene table, or UNMAPPED
    is_gene: np.ndarray  # not an antibody, a peak or a rejected probe
    is_mito: np.ndarray
    is_foreign: np.ndarray  # of another species, as in a xenograft
    notes: tuple[str, ...]

    @cached_property
    def measured(self) -> np.ndarray:
        return np.bincount(self.rows[self.rows != UNMAPPED], minlength=len(gene_table())) > 0

    @property
    def mapping_rate(self) -> float:
        return float(np.mean(self.rows[self.is_gene & ~self.is_foreign] != UNMAPPED))

    def to_genes(self, cells: sparse.csr_array) -> MappedCells:
        """`cells` is by feature. Turning it over and back sorts it, faster than sorting each cell does."""
        genes = len(gene_table())
        arrays = cells.data, self._columns.take(cells.indices), cells.indptr
        by_column = sparse.csr_array(arrays, (cells.shape[0], genes + _SPARE_COLUMNS)).tocsc()

        def sum_of(*columns: int) -> np.ndarray:
            return by_column[:, list(columns)].sum(axis=1)

        unknown = sum_of(genes + _UNKNOWN, genes + _UNKNOWN_MITO)
        mito = sum_of(*np.flatnonzero(_mitochondrial_genes()), genes + _UNKNOWN_MITO)
        foreign = sum_of(genes + _FOREIGN)
        by_column.resize(cells.shape[0], genes)
        values = by_column.tocsr()
        values.has_sorted_indices = True
        values.sum_duplicates()
        if not values.data.all():
            values.eliminate_zeros()
        return MappedCells(values, unknown, mito, foreign)

    @cached_property
    def _columns(self) -> np.ndarray:
        """Each feature's gene, or else one of the spare columns after the genes."""
        spare = np.select(
            [~self.is_gene, self.is_foreign, self.is_mito], [_NO_GENE, _FOREIGN, _UNKNOWN_MITO], _UNKNOWN
        )
        return np.where(self.rows == UNMAPPED, len(gene_table()) + spare, self.rows).astype(np.int32)


def map_features(features: pd.DataFrame) -> GeneMap:
    """Samples of one study share their features, so the last few answers are kept."""
    names, ids = ("\0".join(features[column].tolist()) for column in ("name", "id"))
    with _ONE_AT_A_TIME:
        return _map_features(names, ids, usable_features(features).tobytes())


def check_overlap(measured: dict[str, np.ndarray], fewest: int) -> list[str]:
    """Problems with datasets that share few genes with most others. A cohort of one small panel has none."""
    holders = np.sum(list(measured.values()), axis=0)
    sizes = {name: int(mask.sum()) for name, mask in measured.items()}
    needed = min(fewest, max(sizes.values(), default=0) // 2)
    shared = {
        name: np.count_nonzero(2 * (holders[mask] - 1) >= len(measured) - 1)
        for name, mask in measured.items()
    }
    failing = [name for name in measured if shared[name] < needed]
    return [
        f"{name}: shares only {shared[name]:,} genes with the other datasets, and {needed:,} are needed. "
        "Leave it out, or lower qc.min_shared_genes."
        for name in [name for name in failing if sizes[name] < needed] or failing
    ]


@lru_cache(maxsize=16)
def _map_features(joined_names: str, joined_ids: str, gene_flags: bytes) -> GeneMap:
    names, ids = np.array(joined_names.split("\0"), object), np.array(joined_ids.split("\0"), object)
    is_gene = np.frombuffer(gene_flags, bool)
    is_foreign = is_gene & (matching(_OTHER_SPECIES, ids) | matching(_OTHER_SPECIES, names))
    usable = is_gene & ~is_foreign
    _require_human(names[usable], names[is_foreign])
    rows = np.full(len(names), UNMAPPED, np.int32)
    rows[usable] = resolve_genes(names[usable], ids[usable])
    is_mapped = rows != UNMAPPED
    if is_mapped.sum() < max(FEWEST_GENES, LOWEST_MAPPING_RATE * usable.sum()):
        others = ", ".join(names[usable & ~is_mapped][:3]) or "nothing"
        raise InputError(
            f"only {is_mapped.sum():,} of its {usable.sum():,} features are human genes. Others are called "
            f"{others}; symbols, Ensembl ids or Entrez ids are needed."
        )
    is_mito = is_mapped & _mitochondrial_genes()[rows]
    is_mito[usable & ~is_mapped] = matching(_MITOCHONDRIAL, names[usable & ~is_mapped])
    return GeneMap(rows, is_gene, is_mito, is_foreign, _notes(names, rows, is_gene, is_foreign))


@cache
def _mitochondrial_genes() -> np.ndarray:
    return gene_table().index.str.startswith("MT-")


def _require_human(names: np.ndarray, foreign: np.ndarray) -> None:
    """Most mouse symbols differ from the human ones only in letter case, and would map without a sign."""
    some = names[:: max(len(names) // 2_000, 1)]
    mouse_cased, mouse_only = (
        list(filter(_MOUSE_SYMBOL.match, some)),
        list(filter(_MOUSE_ONLY.fullmatch, some)),
    )
    signs = ((list(foreign), 4 * len(names)), (mouse_cased, len(some) / 2), (mouse_only, len(some) / 50))
    for examples, tolerated in signs:
        if len(examples) > tolerated:
            raise InputError(
                f"its genes ({', '.join(examples[:3])}) are not human, but of a mouse or another species. "
                "Marker discovery needs human genes; `pancan cluster` takes any species."
            )


def _notes(
    names: np.ndarray, rows: np.ndarray, is_gene: np.ndarray, is_foreign: np.ndarray
) -> tuple[str, ...]:
    mapped = rows[rows != UNMAPPED]
    dates = {names[position]: rows[position] for position in dates_among(names)}
    repaired = ", ".join(
        f"{name} to {gene_table().index[row]}" for name, row in dates.items() if row != UNMAPPED
    )
    lost = ", ".join(name for name, row in dates.items() if row == UNMAPPED)
    sentences = {
        "Features left out as not gene expression, or as probes marked as filtered: {:,}.": np.count_nonzero(
            ~is_gene
        ),
        "Genes of another species left out: {:,}.": np.count_nonzero(is_foreign),
        "Features summed into another of the same gene: {:,}.": len(mapped)
        - np.count_nonzero(np.bincount(mapped)),
        "Symbols that a spreadsheet had turned into dates were repaired: {}.": repaired,
        "Symbols that a spreadsheet had turned into dates fit no single gene, and were left out: {}.": lost,
    }
    return tuple(sentence.format(value) for sentence, value in sentences.items() if value)
