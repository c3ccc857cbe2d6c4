"""The tiers, as a table of rules. A gene has the highest tier whose rules it meets, with those below it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pancan.contrast.engine import AGREEING
from pancan.contrast.testing import TWOFOLD

WEAK, MODERATE, STRONG = TIERS = ("weak", "moderate", "strong")
TIER_MEANINGS = {
    STRONG: "Also significant with patients as replicates, and above normal tissue from the same study.",
    MODERATE: "At least twofold above other cells of the cohort and above a normal reference, clearly "
    "higher in every comparison with normal cells, in most patients and at least two, with no sign that it "
    "comes from other cells.",
    WEAK: "Ranked by its score, but this cohort does not establish it.",
}
AGREEING_SHARE = 2 / 3
MEETS_ALL = "It meets every rule."


@dataclass(frozen=True)
class Facts:
    """What the rules look at; each has a value for every gene. Effects are log2, and NaN if not compared."""

    sorted: np.ndarray  # malignant cells were told apart
    in_cohort: np.ndarray  # the headline is a comparison within the cohort
    headline: np.ndarray
    replicated: np.ndarray
    significant: np.ndarray
    confounded: np.ndarray  # the headline is
    smallest: np.ndarray  # of all effects over normal cells
    over_atlas: np.ndarray  # the larger of the effects over its cell types and its tissue
    over_tissue: np.ndarray  # over normal tissue in the cohort
    tissue_confounded: np.ndarray
    tissue_tested: np.ndarray
    tissue_matched: np.ndarray  # its cells are of the kind that the cancer arises from
    from_other_cells: np.ndarray


@dataclass(frozen=True)
class Rule:
    name: str
    tier: str  # that needs it
    needs: str
    otherwise: str  # the reason given to a gene that fails it
    met: Callable[[Facts], np.ndarray]


def is_replicated(agreeing: pd.Series, patients: pd.Series) -> np.ndarray:
    return np.asarray(agreeing >= np.maximum(2, AGREEING_SHARE * patients))


def _above_own_tissue(gene: Facts) -> np.ndarray:
    return (gene.over_tissue >= TWOFOLD) & ~gene.tissue_confounded & gene.tissue_matched


def _sound_design(gene: Facts) -> np.ndarray:
    # The atlas is from other studies too, but unlike a single sample it is enough for the moderate tier.
    sound_reference = _above_own_tissue(gene) | (gene.over_atlas >= TWOFOLD)
    return (sound_reference & ~gene.confounded) | gene.significant


def _tested_against_own_tissue(gene: Facts) -> np.ndarray:
    return _above_own_tissue(gene) & gene.tissue_tested


RULES = (
    Rule(
        "called",
        MODERATE,
        "Malignant cells were told apart from the rest",
        "uncalled tumour cells stand in for malignant ones",
        lambda gene: gene.sorted,
    ),
    Rule(
        "twofold",
        MODERATE,
        "Its headline comparison is with the cohort's own normal cells, and shows a twofold rise",
        "it is not twofold above normal cells of the cohort",
        lambda gene: gene.in_cohort & (gene.headline >= TWOFOLD),
    ),
    Rule(
        "replicated",
        MODERATE,
        "It rises 1.4-fold in at least two patients, and in two thirds of them",
        "too few patients show the rise",
        lambda gene: gene.replicated,
    ),
    Rule(
        "above normal",
        MODERATE,
        "It is twofold above the cohort's normal tissue, or twofold above the atlas",
        "it is not twofold above any normal reference",
        lambda gene: (gene.over_tissue >= TWOFOLD) | (gene.over_atlas >= TWOFOLD),
    ),
    Rule(
        "uncontradicted",
        MODERATE,
        "It is 1.4-fold higher in every comparison with normal cells",
        "one comparison with normal cells shows no clear rise",
        lambda gene: ~(gene.smallest < AGREEING),
    ),
    Rule(
        "sound design",
        MODERATE,
        "If its rise was measured against whole normal tissue, or across studies or platforms, "
        "the rise is significant",
        "its normal reference is whole tissue, or cannot be separated from study or platform",
        _sound_design,
    ),
    Rule(
        "own source",
        MODERATE,
        "If it may come from immune or stromal cells, it is significant over normal tissue of the same study",
        "it may come from immune or stromal cells",
        lambda gene: ~gene.from_other_cells | (gene.significant & _tested_against_own_tissue(gene)),
    ),
    Rule(
        "own tissue",
        STRONG,
        "It is twofold above the matching cells of normal tissue, in a test within studies and platforms",
        "no test shows it twofold above matching normal cells of the same study",
        _tested_against_own_tissue,
    ),
    Rule(
        "significant",
        STRONG,
        "Every tested comparison with normal cells passes the FDR",
        "it is not significant",
        lambda gene: gene.significant,
    ),
    Rule(
        "unflagged",
        STRONG,
        "Nothing suggests that it comes from immune or stromal cells",
        "it may come from immune or stromal cells",
        lambda gene: ~gene.from_other_cells,
    ),
)


def apply_rules(facts: Facts) -> pd.DataFrame:
    """By gene: its `grade` (a position in TIERS), the first rule that it `fails`, and the `tier_reason`."""
    first_failed = np.select([~rule.met(facts) for rule in RULES], range(len(RULES)), len(RULES))
    outcomes = [
        (TIERS.index(rule.tier) - 1, rule.name, f"Not {rule.tier}: {rule.otherwise}.") for rule in RULES
    ]
    outcomes.append((TIERS.index(STRONG), "", MEETS_ALL))
    table = pd.DataFrame(outcomes, columns=["grade", "fails", "tier_reason"], dtype=object).astype(
        {"grade": int}
    )
    return table.iloc[first_failed].reset_index(drop=True)


def comparison_grades(table: pd.DataFrame, fdr: float) -> np.ndarray:
    """How far one comparison's figures carry a gene on their own; -1 where it is not twofold."""
    replicated = is_replicated(table["agreeing"], table["patients"])
    significant = (table["fdr"] <= fdr).to_numpy()
    grades = grade(
        moderate=replicated, strong=replicated & significant, lowered=table["confounded"].to_numpy()
    )
    return np.where(table["log2fc"] >= TWOFOLD, grades, -1)


def grade(*, moderate: np.ndarray, strong: np.ndarray, lowered: np.ndarray | bool) -> np.ndarray:
    """Positions in TIERS, one lower where `lowered`."""
    reached = np.select([strong, moderate], [TIERS.index(STRONG), TIERS.index(MODERATE)], TIERS.index(WEAK))
    return np.maximum(reached - lowered, TIERS.index(WEAK))


def tier_names(grades: np.ndarray | pd.Series) -> pd.Categorical:
    return pd.Categorical.from_codes(np.asarray(grades) + 1, ["", *TIERS])
