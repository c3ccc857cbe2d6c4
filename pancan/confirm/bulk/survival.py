"""Whether each gene's level in the tumour bears on survival."""

import numpy as np
import pandas as pd
from scipy import special

from pancan.cohort.vocabulary import fold
from pancan.confirm import verdicts
from pancan.confirm.bulk.against_normal import Untestable
from pancan.confirm.bulk.cox import fit_cox
from pancan.confirm.bulk.fields import as_numbers
from pancan.core.fdr import benjamini_hochberg
from pancan.errors import InputError

FEWEST_EVENTS = 10
EVENTS_PER_TERM = 5  # with fewer, a Cox model's intervals are too narrow
EXPRESSING_SHARE = 0.2  # below this, a handful of patients would decide a gene's hazard ratio
NOT_PROPORTIONAL = 0.01  # p
MOST_CATEGORIES = 20
Z_95 = special.ndtri(0.975)


def survival(
    levels: pd.DataFrame, follow_up: pd.DataFrame, covariates: pd.DataFrame, floor: float = -np.inf
) -> pd.DataFrame:
    """By gene, the ln hazard ratio for one standard deviation of its level, with its test and verdict.

    levels: patients x genes, log2, NaN where not measured.
    follow_up: their `time` and `event`.
    covariates: their further terms, from `covariate_terms`.
    floor: a level up to this counts as not expressed.
    """
    time, event = follow_up["time"].to_numpy(float), follow_up["event"].to_numpy(bool)
    needed = max(FEWEST_EVENTS, EVENTS_PER_TERM * (1 + covariates.shape[1]))
    if event.sum() < needed:
        raise Untestable(
            f"Survival was not tested: {event.sum()} of {len(event)} patients had an event, and this model "
            f"needs {needed} events."
        )
    measured, spread = levels.notna(), levels.std()
    has_events = measured[event].sum() >= needed
    is_expressed = (levels > np.maximum(levels.min(), floor)).sum() >= EXPRESSING_SHARE * measured.sum()
    tested = levels.loc[:, has_events & is_expressed]
    standardised = (tested - tested.mean()) / spread[tested.columns]
    fit = fit_cox(standardised.to_numpy(), time, event, covariates.to_numpy(float))
    z = fit.estimate / fit.error
    # Each test says too much of some skewed genes, so the larger p-value stands.
    p = np.maximum(2 * special.ndtr(-np.abs(z)), special.chdtrc(1, fit.likelihood_ratio))
    table = pd.DataFrame(
        {
            "estimate": fit.estimate,
            "low": fit.estimate - Z_95 * fit.error,
            "high": fit.estimate + Z_95 * fit.error,
            "p": p,
            "fdr": benjamini_hochberg(p),
            "statistic": z,
            "proportional_p": fit.proportional_p,
        },
        tested.columns,
    ).reindex(levels.columns)
    notes = {
        "too few events among the patients in whom it was measured": ~has_events,
        "expressed in too few tumours to test": ~is_expressed,
        "the model has no finite estimate": table["estimate"].isna(),
        "hazards are not proportional: the ratio is an average over time": (
            table.pop("proportional_p") < NOT_PROPORTIONAL
        ),
    }
    return table.assign(
        samples=measured.sum(),
        verdict=verdicts.by_hazard(table),
        note=np.select(list(notes.values()), list(notes), ""),
    )


def covariate_terms(texts: pd.DataFrame) -> pd.DataFrame:
    """Numbers in standard deviations, and a column of 0 and 1 for each category but the first.

    texts: patients x covariates, with no gaps.
    """
    terms = [pd.DataFrame(index=texts.index)]
    for name, column in texts.items():
        # A few odd values among many numbers, such as an age of ">89", are a fault and not a category.
        is_number = column.str.fullmatch(r"[-+−]?[\d.,]+([eE][-+]?\d+)?")
        if is_number.all() or column[is_number].nunique() > MOST_CATEGORIES / 2:
            numbers = as_numbers(column)
            terms.append((numbers - numbers.mean()) / numbers.std() if numbers.nunique() > 1 else terms[0])
        elif (count := column.map(fold).nunique()) > MOST_CATEGORIES:
            raise InputError(
                f"The covariate '{name}' has {count} categories; the limit is {MOST_CATEGORIES}."
            )
        else:
            terms.append(pd.get_dummies(column.map(fold), prefix=name, drop_first=True, dtype=float))
    return pd.concat(terms, axis=1)
