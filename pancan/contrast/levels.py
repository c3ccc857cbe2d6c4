"""Turns pseudobulks into log levels that can be compared, whatever their size, depth and make-up."""

from dataclasses import dataclass

import numpy as np

from pancan.contrast.design import Design
from pancan.contrast.profile import Profile, patient_weights
from pancan.contrast.sampling import PSEUDOCOUNT, Noise, molecule_sizes, variance_per_level
from pancan.core.grouping import mean_rows, weighted_mean

ANCHOR_GENES = 2000
ANCHOR_LEVEL = 1.75  # per 10,000: a gene this high is a sound anchor, and a higher one no better
MOST_RATIO = 3  # an anchor this far above the others, and by over as many molecules, truly differs
WELL_SAMPLED_CELLS = 200  # more cells than this hardly improve a mean
BORROWED_CELLS = 30  # from all patients, where the closest have too few molecules to show a level


@dataclass(frozen=True)
class Levels:
    """Patients x genes."""

    log2: np.ndarray
    sampling_variance: np.ndarray  # of `log2`, from having only so many cells


def log_levels(patients: Profile, design: Design) -> Levels:
    """log2(level + pseudocount), raised by as much as a sample of this size and depth reads low.

    That shortfall has one sign in every patient, so a test would take it for a rise on the larger or
    deeper side. It is worked out as if the sides did not differ, from the patients closest to each.
    """
    scaled = patients.mean / size_factors(patients)[:, None]
    plain = np.log2(scaled + PSEUDOCOUNT)
    cells = patients.groups[["cells"]].to_numpy(np.float32)
    noise = Noise(variance_per_level(scaled, patients.detected, cells) / cells)
    weights = cells[:, 0].clip(max=WELL_SAMPLED_CELLS)
    peers, own = np.unique(design.neighbours(np.ones(len(patients), bool)), axis=0, return_inverse=True)
    peers = (peers + BORROWED_CELLS / weights.sum()) * weights

    level = weighted_mean(peers, scaled)
    # One tumour with a gene switched on lifts a plain mean far above the level of the others.
    typical = np.exp2(weighted_mean(peers, plain + noise.shortfall(level, own))) - PSEUDOCOUNT
    log2 = plain + noise.shortfall(np.minimum(typical, level), own)
    # From all patients, or one who reads high by chance would also get another weight.
    overall = np.exp2(weighted_mean(weights, log2)) - PSEUDOCOUNT
    return Levels(log2, noise.log_variance(overall[None], np.zeros_like(own)))


def size_factors(patients: Profile) -> np.ndarray:
    """How high each pseudobulk reads on the genes that are well expressed in all of them.

    Shares of 10,000 alone would make every gene look low in cells that spend half of their RNA on
    antibodies or haemoglobin.
    """
    weights = patient_weights(patients.groups).to_numpy(np.float32)
    breadth = weights @ np.log1p(2 * np.nan_to_num(patients.mean).clip(max=ANCHOR_LEVEL))
    anchors = np.argsort(-breadth, kind="stable")[: min(ANCHOR_GENES, np.count_nonzero(breadth))]
    typical = weighted_mean(weights, patients.mean[:, anchors])
    ratios = (patients.mean[:, anchors] / typical).T
    one_molecule = molecule_sizes(patients.mean, patients.detected) / patients.groups[["cells"]].to_numpy(
        np.float32
    )
    limit = MOST_RATIO * (mean_rows(ratios) + (one_molecule / typical).T)
    sizes = mean_rows(np.minimum(ratios, limit))
    return np.where(sizes > 0, sizes, 1)
