"""Which cells to keep, by thresholds that follow each dataset's own cells.

A dataset mixes large tumour cells with small lymphocytes, so being far from its median is no fault.
The rules remove only what no living cell looks like.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pancan.cohort.settings import QCSettings

USUAL_MIN_GENES = 200
PLATE_DEPTH = 100_000  # reads in a cell; droplets hold far fewer molecules
USUAL_MAX_MITO = 0.25
MOSTLY_MITO = 0.5
HIGHEST_MAX_MITO = 0.8
HIGHEST_AMBIENT = 500
FEWEST_DROPLETS = 10_000


@dataclass(frozen=True)
class Verdict:
    kept: np.ndarray
    figures: dict[str, float]  # the thresholds, and how many cells each removed
    notes: list[str]


def gene_floor(settings: QCSettings, genes_measured: int) -> int:
    """No threshold will be lower, so cells under it need not be stored."""
    return settings.min_genes or max(_usual_min_genes(genes_measured) // 10, 1)


def judge_cells(cells: pd.DataFrame, settings: QCSettings, genes_measured: int) -> Verdict:
    """`cells` has `total`, `genes_detected`, `mito_share` and `is_foreign`."""
    total, genes, mito = (cells[name].to_numpy() for name in ("total", "genes_detected", "mito_share"))
    min_genes = settings.min_genes or max(
        _min_genes(total, genes, genes_measured), gene_floor(settings, genes_measured)
    )
    is_unfiltered = len(cells) >= FEWEST_DROPLETS and np.mean(genes < min_genes / 2) > 1 / 3
    min_total = _above_ambient(total) if is_unfiltered else 0
    empty = is_unfiltered & ((total < min_total) | (genes < min_genes / 2))
    foreign = ~empty & cells["is_foreign"].to_numpy()
    few_genes = ~empty & ~foreign & (genes < min_genes)
    sound = ~(empty | foreign | few_genes)
    max_mito = settings.max_mito_share or _max_mito(mito[sound])
    dying = sound & (mito > max_mito)
    if settings.max_mito_share is None and dying.any():
        # Tumour and gut cells can be rich in mitochondria. A leaking cell has lost other genes too.
        dying &= (genes < np.median(genes[sound]) / 2) | (mito > MOSTLY_MITO)
    removed = {"empty": empty, "other_species": foreign, "few_genes": few_genes, "high_mito": dying}
    figures = {"min_genes": min_genes, "min_total": min_total, "max_mito_share": max_mito}
    figures |= {f"removed_{reason}": int(flags.sum()) for reason, flags in removed.items()}
    notes = [f"The matrix is unfiltered: {empty.sum():,} empty droplets were dropped."] if empty.any() else []
    notes += [f"{foreign.sum():,} cells of another species were dropped."] if foreign.any() else []
    return Verdict(sound & ~dying, figures, notes)


def _usual_min_genes(genes_measured: int) -> int:
    return min(USUAL_MIN_GENES, genes_measured // 20)


def _min_genes(total: np.ndarray, genes: np.ndarray, genes_measured: int) -> int:
    """Lower for shallow data and small panels; higher for plates, where a failed well shows 200 genes."""
    if not total.any():
        return 0
    # Weighting by counts finds a good cell even among a million empty droplets.
    good = np.quantile(genes, 0.75, weights=total.astype(float), method="inverted_cdf")
    usual = min(_usual_min_genes(genes_measured), int(good / 4))
    is_plate = np.median(total) > PLATE_DEPTH
    return max(usual, int(np.median(genes) / 10)) if is_plate else usual


def _above_ambient(total: np.ndarray) -> float:
    """Most real droplets hold only ambient RNA, and about the same amount of it."""
    droplets = total[total >= 10]
    is_plateau = len(droplets) >= FEWEST_DROPLETS and (ambient := np.median(droplets)) <= HIGHEST_AMBIENT
    return 3 * float(ambient) if is_plateau else 0


def _max_mito(shares: np.ndarray) -> float:
    if not len(shares):
        return USUAL_MAX_MITO
    middle = np.median(shares)
    spread = 1.4826 * np.median(np.abs(shares - middle))
    return round(float(np.clip(middle + 3 * spread, USUAL_MAX_MITO, HIGHEST_MAX_MITO)), 3)
