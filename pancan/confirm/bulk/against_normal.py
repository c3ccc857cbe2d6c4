"""Bulk tumours against normal tissue, by the design and the model of every other comparison."""

import numpy as np
import pandas as pd

from pancan.cohort.result import TUMOUR
from pancan.confirm import verdicts
from pancan.contrast.design import MIN_PATIENTS, choose_design
from pancan.contrast.model import BlockedModel
from pancan.core.fdr import benjamini_hochberg
from pancan.core.grouping import ratio


class Untestable(Exception):
    """The cohort is sound, but cannot answer this question. The message says why."""


def against_normal(levels: pd.DataFrame, samples: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """The figures and verdict by gene, and the design in words.

    levels: samples x genes, log2.
    samples: the `patient` and `tissue` of each.
    """
    is_tumour = (samples["tissue"] == TUMOUR).to_numpy()
    tumours, normals, pairs = is_tumour.sum(), (~is_tumour).sum(), samples["patient"].duplicated().sum()
    # A few pairs are not worth losing most of the normal samples for.
    blocks = [("study", "patient"), ()] if 2 * pairs >= min(tumours, normals) else [()]
    design = choose_design(samples.assign(study=""), is_tumour, blocks)
    if not design.tested:
        raise Untestable(
            f"Tumours were not compared with normal tissue: there are {tumours} tumours and {normals} normal "
            f"samples, and a test needs {MIN_PATIENTS} patients on each side."
            + " If some samples are normal, name the column that says so with --tissue-column."
            * (not normals)
        )
    matching = design.matching
    log2, is_case = levels.to_numpy(float)[matching.matched], is_tumour[matching.matched]
    model = BlockedModel(log2, np.zeros(log2.shape), matching.blocks[matching.matched])
    # Between patients, on-or-off genes line up by chance more often than moderation allows for.
    estimate = model.fit(is_case, borrow_freedom=design.paired)
    cases, references = model.patients(is_case)
    is_tested = np.minimum(cases, references) >= MIN_PATIENTS
    low, high = estimate.interval
    table = pd.DataFrame(
        {
            "estimate": np.where(is_tested, estimate.effect, np.nan),
            "low": low,
            "high": high,
            "p": estimate.p,
            "fdr": benjamini_hochberg(estimate.p),
            "samples": cases + references,
            "statistic": ratio(estimate.effect, estimate.error),
            "note": np.where(is_tested, "", "measured in too few patients"),
        },
        levels.columns,
    )
    description = (
        f"{matching.cases} tumours, each against the same patient's normal tissue"
        if design.paired
        else f"{matching.cases} tumours against {matching.references} normal samples of other patients"
    )
    return table.assign(verdict=verdicts.by_fold_change(table)), description
