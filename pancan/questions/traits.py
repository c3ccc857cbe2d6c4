"""What is known of each cell's sample, by column: from the clinical table, the annotations or the cohort."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from pancan.cohort.labels import as_labels, known_names, relabel
from pancan.cohort.result import Cohort
from pancan.cohort.vocabulary import usual_spellings
from pancan.errors import InputError, suggest
from pancan.questions.clinical import Clinical
from pancan.readers.spreadsheets import column_key

_OF_THE_COHORT = ("dataset", "study", "cancer", "organ", "tissue", "batch", "platform", "patient")
# As a slope, batches 1, 2 and 3 would let the middle one differ unchecked.
MOST_CODES = 5
_NAMES_A_CATEGORY = re.compile(
    r"(batch|lane|run|plate|chip|pool|library|site|centre|center|hospital|study|cohort|patient|donor)(id|no|number)?$"
)
MOSTLY_NUMBERS = 0.7  # of a column's distinct values; the rest are then slips, not categories


@dataclass(frozen=True)
class Traits:
    cohort: Cohort
    clinical: Clinical | None

    @cached_property
    def _annotations(self) -> pd.DataFrame:
        return self.cohort.annotations()

    def has(self, column: str) -> bool:
        return column_key(column) in map(column_key, self._names())

    def labels(self, column: str) -> pd.Categorical:
        """A value for each cell. The clinical table comes first, and the cells' annotations fill its gaps."""
        key, found = column_key(column), []
        if self.clinical:
            table = self.clinical.table
            found += [
                _known(table[name]).take(self.clinical.rows, allow_fill=True)
                for name in table
                if column_key(name) == key
            ]
        found += [_known(self._annotations[name]) for name in self._annotations if column_key(name) == key]
        if key in _OF_THE_COHORT:
            found.append(_known(self.cohort.cells[key]))
        if not found:
            hint = "" if self.clinical else " A `clinical` table in the manifest can add columns."
            raise InputError(f"no column is called '{column}'. {suggest(column, self._names())}{hint}")
        values = pd.Series(found[0])
        for further in found[1:]:
            values = values.astype(object).where(values.notna(), np.asarray(further, object))
        labels = as_labels(values)
        return relabel(labels, usual_spellings(labels.categories).get)

    def covariate(self, column: str) -> pd.Series:
        """Numbers where the column measures something, and labels where it names or numbers categories."""
        labels = self.labels(column)
        texts = pd.Series(labels.categories, dtype=object)
        numbers = pd.to_numeric(texts.str.replace(",", "."), errors="coerce").replace(
            [np.inf, -np.inf], np.nan
        )
        are_codes = len(numbers) <= MOST_CODES and (numbers % 1 == 0).all()
        if (
            are_codes
            or _NAMES_A_CATEGORY.search(column_key(column))
            or not numbers.notna().mean() >= MOSTLY_NUMBERS
        ):
            return pd.Series(labels)
        if numbers.isna().any():
            raise InputError(
                f"the covariate '{column}' holds numbers, but also '{texts[numbers.isna()].iloc[0]}'. "
                "Correct that value, or leave it empty."
            )
        return pd.Series(np.append(numbers.to_numpy(float), np.nan)[labels.codes])

    def _names(self) -> list[str]:
        return [*(self.clinical.table if self.clinical else ()), *self._annotations, *_OF_THE_COHORT]


def _known(column: pd.Series) -> pd.Categorical:
    return known_names(as_labels(column))
