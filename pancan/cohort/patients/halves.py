"""Finds samples that differ no more than random halves of one sample do.

Cells are compared kind by kind, so that another mix of the same cells is no difference. Not finding a
difference is not enough: the samples must also hold enough cells to have shown that between two patients.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pancan.cohort.patients.differences import compare_cells, together
from pancan.cohort.patients.sketches import Sketch, resemblance
from pancan.cohort.result import MALIGNANT, TUMOUR
from pancan.cohort.vocabulary import fold
from pancan.reference.lineages import PARENCHYMAL

CLEARLY_DIFFERENT = 1.6  # times the difference between halves; tumour cells past it settle the matter
TRIES = 3  # a sample unlike its three nearest is unlike the rest


@dataclass(frozen=True)
class Standard:
    """The fewest cells compared, and the spread of log fold changes that has to be ruled out."""

    tumour_cells: int
    cells_of_all_kinds: int
    spread: float


# Enough to part the tumours of two patients, which spread by 0.2 or more.
LIKELY = Standard(tumour_cells=25, cells_of_all_kinds=40, spread=0.2)
# Enough to part even the blood of donors who shared one lane. Overruling the user's names takes this.
SURE = Standard(tumour_cells=100, cells_of_all_kinds=100, spread=0.17)


@dataclass(frozen=True)
class Halves:
    """firsts: for each sample, the first that is the same specimen; often itself.

    doubts: pairs of samples that are likely one specimen, but not surely, and are named as two patients.
    """

    firsts: pd.Series
    doubts: list[tuple[int, int]]


def group_halves(samples: pd.DataFrame, sketches: dict[int, Sketch], *, skipped: list[int]) -> Halves:
    """Compares the tumours of one organ, and the normal tissue of one cancer, but for those `skipped`.

    Pairs are tried from the most alike down, so the work grows with the samples and not with the pairs.
    """
    firsts, failures, doubts = np.arange(len(samples)), np.zeros(len(samples), int), []
    # A patient who is called after the dataset has not been said to differ from any other.
    is_named = (samples["patient"].map(fold) != samples["entry"].map(fold)).to_numpy()
    large = samples[(samples["cells"] >= LIKELY.tumour_cells) & ~samples.index.isin(skipped)]
    # One tumour may be called breast cancer in one study and TNBC in another.
    origins = large["organ"].where(large["organ"].notna() & (large["tissue"] == TUMOUR), large["cancer"])
    for (_, tissue), numbers in large.groupby([origins, "tissue"]).groups.items():
        for one, other in _nearest_first(numbers.to_numpy(), sketches, failures):
            if firsts[one] == firsts[other] or min(failures[one], failures[other]) >= TRIES:
                continue
            met = standards_met(sketches[one], sketches[other], is_tumour=tissue == TUMOUR)
            if (SURE if is_named[one] and is_named[other] else LIKELY) in met:
                first, later = sorted((firsts[one], firsts[other]))
                firsts[firsts == later] = first
            else:
                failures[[one, other]] += 1
                doubts += [(one, other)] if met else []
    return Halves(pd.Series(firsts), doubts)


def _nearest_first(
    numbers: np.ndarray, sketches: dict[int, Sketch], failures: np.ndarray
) -> Iterator[list[int]]:
    """Pairs of which both have had their TRIES by then, as nearly all have, are passed over in bulk."""
    own, pairs = [sketches[number] for number in numbers], np.triu_indices(len(numbers), 1)
    alike = np.maximum(resemblance(own), resemblance(own, PARENCHYMAL))[pairs]
    ordered = numbers[np.column_stack(pairs)[np.argsort(-alike, kind="stable")]]
    for batch in np.array_split(ordered, len(numbers)):
        yield from batch[(failures[batch] < TRIES).any(axis=1)].tolist()


def standards_met(one: Sketch, other: Sketch, *, is_tumour: bool) -> list[Standard]:
    """The tumour cells decide where there are enough of them, and otherwise all kinds of cell together."""
    measured = one.measured & other.measured
    by_kind = {
        kind: found
        for kind in sorted(one.kinds.keys() & other.kinds.keys())
        if (found := compare_cells(one.kinds[kind], other.kinds[kind], measured))
    }
    tumour = by_kind.pop(MALIGNANT, None) or by_kind.get(PARENCHYMAL)
    if tumour and tumour.ratio > CLEARLY_DIFFERENT:
        return []
    all_kinds = together(list(by_kind.values())) if by_kind else None
    return [
        standard
        for standard in (LIKELY, SURE)
        if (is_tumour and tumour and tumour.is_of_halves(standard.tumour_cells, standard.spread))
        or (all_kinds and all_kinds.is_of_halves(standard.cells_of_all_kinds, standard.spread))
    ]
