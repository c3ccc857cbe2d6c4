"""Tests whether a population makes up more of the cells in one group of patients than in the other."""

import numpy as np
import pandas as pd

from pancan.contrast.comparison import Comparison, pseudobulks
from pancan.contrast.design import choose_design
from pancan.contrast.model import BlockedModel
from pancan.contrast.profile import Profile
from pancan.contrast.testing import covariate_columns
from pancan.core.fdr import benjamini_hochberg

LEAST_CELLS = 20  # of a population, over both groups


def count_populations(
    groups: pd.DataFrame, codes: np.ndarray, populations: pd.Series
) -> tuple[Profile, pd.Index]:
    """A profile whose columns are populations, and whose values are their shares of each group's cells."""
    kinds, names = pd.factorize(populations, sort=True)
    counts = np.zeros((len(groups), len(names)))
    np.add.at(counts, (codes[codes >= 0], kinds[codes >= 0]), 1)
    shares = counts / groups[["cells"]].to_numpy()
    return Profile(groups, shares, shares), pd.Index(names).astype(str)


def compare_shares(
    comparison: Comparison, kinds: dict[str, tuple[Profile, pd.Index]], min_cells: int
) -> pd.DataFrame:
    """Lineages and clusters answer one question, so they share one false discovery rate."""
    tables = [_compare(comparison, *counted, min_cells).assign(kind=kind) for kind, counted in kinds.items()]
    if not (filled := [table for table in tables if len(table)]):
        return pd.DataFrame()
    table = pd.concat(filled)
    return table.assign(fdr=benjamini_hochberg(table["p"].to_numpy()))


def _compare(comparison: Comparison, profile: Profile, names: pd.Index, min_cells: int) -> pd.DataFrame:
    """By patient, in the design that genes get. Shares are tested on the arcsine scale, as in propeller.

    On that scale a share varies about as much whether it is small or large, and a population that is
    absent reads the same in a small sample as in a large one.
    """
    cases, references = (
        pseudobulks(profile, side, min_cells, comparison.labels)
        for side in (comparison.case, comparison.reference)
    )
    if not (len(cases) and len(references)):
        return pd.DataFrame()
    patients = Profile.join([cases, references])
    design = choose_design(patients.groups, np.arange(len(patients)) < len(cases), comparison.blocks)
    rows, is_case = design.matching.matched, design.is_case[design.matching.matched]
    cells = patients.groups["cells"].to_numpy()[rows]
    common = (cells @ patients.mean[rows] >= LEAST_CELLS) & (cells @ (1 - patients.mean[rows]) >= LEAST_CELLS)
    shares = patients.mean[rows][:, common]
    covariates = covariate_columns(patients.groups.loc[rows, list(comparison.covariates)])
    model = BlockedModel(
        np.arcsin(np.sqrt(shares.clip(0, 1))),
        np.zeros(shares.shape),
        design.matching.blocks[rows],
        covariates,
    )
    p = model.least_squares(is_case)[0].p
    return pd.DataFrame(
        {
            "population": names[common],
            "case_percent": 100 * shares[is_case].mean(axis=0),
            "reference_percent": 100 * shares[~is_case].mean(axis=0),
            "p": p,
        }
    ).sort_values("p", kind="stable")
