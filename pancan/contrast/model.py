"""Weighted least squares on patients' log levels, for all genes at once."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse, special

from pancan.contrast.design import MIN_PATIENTS
from pancan.contrast.moderation import moderate
from pancan.core.fdr import benjamini_hochberg
from pancan.core.grouping import mean_rows, membership, ratio

# log2, squared: a spread of 1.4-fold between patients, which no number of cells reduces. It keeps a
# patient with very many cells from outweighing the others.
PATIENT_VARIANCE = 0.25
_NEGLIGIBLE = 1e-8


@dataclass(frozen=True)
class Estimate:
    """By gene. `error` is NaN where too few patients measured the gene."""

    effect: np.ndarray
    error: np.ndarray
    df: np.ndarray

    @property
    def p(self) -> np.ndarray:
        """Two-sided, against no change."""
        return 2 * special.stdtr(self.df, -np.abs(ratio(self.effect, self.error)))

    def significant(self, fdr: float) -> np.ndarray:
        """Whether `p` passes this false discovery rate.

        No p-value above the rate has a say in that. One that is so even for a Gaussian is not worked out.
        """
        size = np.abs(ratio(self.effect, self.error))
        p = np.where(np.isnan(size), np.nan, 1.0)
        in_reach = size >= special.ndtri(1 - fdr / 2)
        p[in_reach] = 2 * special.stdtr(self.df[in_reach], -size[in_reach])
        return benjamini_hochberg(p) <= fdr

    def p_above(self, effect: float) -> np.ndarray:
        """One-sided, against a change of at most `effect`."""
        return special.stdtr(self.df, ratio(effect - self.effect, self.error))

    @property
    def interval(self) -> tuple[np.ndarray, np.ndarray]:
        """95%."""
        distinct, position = np.unique(self.df, return_inverse=True)
        margin = special.stdtrit(distinct, 0.975)[position] * self.error
        return self.effect - margin, self.effect + margin


class BlockedModel:
    """`level ~ case + block + covariates` for patients x genes. With patients as blocks, this is paired.

    Blocks and covariates are taken out of the levels once, over each gene's measured patients, so that
    fitting shuffled labels costs little (the Frisch-Waugh theorem).
    """

    def __init__(
        self,
        levels: np.ndarray,
        sampling_variance: np.ndarray,
        blocks: np.ndarray,
        covariates: np.ndarray | None = None,
    ) -> None:
        self._blocks, self._level = blocks, mean_rows(levels)
        # Picking genes leaves an array by columns, and each sparse product would then copy it.
        levels, sampling_variance = np.ascontiguousarray(levels), np.ascontiguousarray(sampling_variance)
        self._measured = (~np.isnan(levels)).astype(np.float32)
        self._weights = self._measured / (sampling_variance.astype(float) + PATIENT_VARIANCE)
        self._least_variance = ratio(
            (self._weights * sampling_variance).sum(axis=0), self._measured.sum(axis=0)
        )
        self._block_weights = np.maximum(membership(blocks) @ self._weights, _NEGLIGIBLE)
        self._block_sizes = membership(blocks) @ self._measured
        self._covariates: list[np.ndarray] = []  # of unit length, and at right angles to each other
        self._df = self._block_sizes.sum(axis=0) - (self._block_sizes > 0).sum(axis=0) - 1.0
        for covariate in () if covariates is None else covariates.T:
            rest = self._unexplained(covariate[:, None])
            length = np.sqrt(self._product(rest, rest))
            self._covariates.append(rest / np.where(length > np.sqrt(_NEGLIGIBLE), length, np.inf))
            self._df -= length > np.sqrt(_NEGLIGIBLE)
        rest = self._unexplained(np.nan_to_num(levels))
        self._weighted_rest, self._squares = self._weights * rest, self._product(rest, rest)

    def least_squares(self, is_case: np.ndarray) -> tuple[Estimate, np.ndarray]:
        """The ordinary fit, and each gene's residual variance."""
        case_weights = self._cases(is_case) @ self._weights
        information = (case_weights * (1 - case_weights / self._block_weights)).sum(axis=0)
        for covariate in self._covariates:
            information -= (is_case @ (self._weights * covariate)) ** 2
        information[information < _NEGLIGIBLE] = np.nan
        effect = is_case @ self._weighted_rest / information
        variance = ratio(np.maximum(self._squares - effect**2 * information, 0), self._df)
        variance[np.minimum(*self.patients(is_case)) < MIN_PATIENTS] = np.nan
        return Estimate(effect, np.sqrt(variance / information), self._df), variance

    def fit(self, is_case: np.ndarray, *, borrow_freedom: bool = True) -> Estimate:
        """The fit with each variance drawn towards that of genes at the same level."""
        plain, variance = self.least_squares(is_case)
        usable = variance > _NEGLIGIBLE  # a gene that nobody expresses says nothing about the others
        error, df = np.full((2, len(variance)), np.nan)
        if usable.any():
            own_df = plain.df[usable]
            moderated, prior_df = moderate(variance[usable], own_df, self._level[usable])
            # Small samples that all missed a rare gene agree closely, and prove nothing by it.
            moderated = np.maximum(moderated, self._least_variance[usable])
            error[usable] = plain.error[usable] * np.sqrt(moderated / variance[usable])
            df[usable] = np.minimum(own_df + prior_df, own_df.sum()) if borrow_freedom else own_df
        return Estimate(plain.effect, error, df)

    def patients(self, is_case: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """By gene, the cases and the references whose block measured it on the other side too."""
        cases = self._cases(is_case) @ self._measured
        references = self._block_sizes - cases
        return (cases * (references > 0)).sum(axis=0), (references * (cases > 0)).sum(axis=0)

    def _cases(self, is_case: np.ndarray) -> sparse.csr_array:
        """Blocks x patients, with entries for the cases alone."""
        cases = membership(self._blocks, is_case)
        cases.eliminate_zeros()
        return cases

    def _unexplained(self, values: np.ndarray) -> np.ndarray:
        block_means = membership(self._blocks) @ (self._weights * values) / self._block_weights
        rest = values - block_means[self._blocks]
        for covariate in self._covariates:
            rest -= covariate * self._product(covariate, rest)
        return rest

    def _product(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return np.einsum("pg,pg,pg->g", self._weights, first, second)
