"""Each cell's cancer, patient, tissue and authors' labels, from the manifest and the dataset's columns."""

from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np
import pandas as pd
import pyarrow as pa

from pancan.cohort.entry import Dataset
from pancan.cohort.manifest import raise_all
from pancan.cohort.result import MALIGNANT, NORMAL, TUMOUR, UNKNOWN
from pancan.cohort.vocabulary import MISSING, cancer_name, fold, is_not_known, tissues_of
from pancan.errors import InputError, suggest
from pancan.readers.spreadsheets import column_key

DESIGN = ("study", "cancer", "patient", "tissue", "batch")  # a cell that lacks one cannot be placed


@dataclass(frozen=True)
class Labels:
    table: pd.DataFrame  # categorical; a row for each wanted cell
    annotations: pd.DataFrame  # all that the dataset says of the wanted cells
    wanted: np.ndarray  # a flag for each cell of the file
    calls_seen: list[str]  # the labels of the malignant column
    notes: list[str]


def find_columns(entry: Dataset, available: Iterable[str]) -> dict[str, str]:
    """The column for each role, as it is spelt among the available ones."""
    names = [str(name) for name in available]
    spelling = {column_key(name): name for name in names} | {name: name for name in names}
    found = {
        role: spelling.get(name) or spelling.get(column_key(name)) for role, name in entry.columns.items()
    }
    hint = "" if names else "It has no cell annotations; give a table of them as `metadata`."
    raise_all(
        [
            f"{role}_column: no column is called '{name}'. {hint or suggest(name, filter(None, names))}"
            for role, name in entry.columns.items()
            if found[role] is None
        ]
    )
    return {role: name for role, name in found.items() if name}


def label_cells(entry: Dataset, annotations: pd.DataFrame) -> Labels:
    annotations = annotations.rename(columns=str)
    found = find_columns(entry, annotations)
    columns = {role: as_labels(annotations[name]) for role, name in found.items() if role not in ("x", "y")}
    columns |= {role: known_names(columns[role]) for role in ("study", "patient") if role in columns}
    calls_seen = list(columns["malignant"].categories) if "malignant" in columns else []
    _check_spellings(entry, columns)
    wanted, notes = _wanted_cells(entry, columns, len(annotations))
    for reason, unwanted in _flagged_cells(entry, annotations, wanted).items():
        notes += [f"{count:,} {reason}"] if (count := np.count_nonzero(wanted & unwanted)) else []
        wanted = wanted & ~unwanted
    if not wanted.any():
        raise InputError("none of its spots lies on the tissue.")
    given = {role: column[wanted].remove_unused_categories() for role, column in columns.items()}
    defaults = {
        "study": entry.study,
        "cancer": entry.cancer,
        "patient": entry.patient or entry.name,
        "tissue": entry.tissue or TUMOUR,
    }
    defaults |= {"batch": entry.batch or entry.name, "platform": entry.platform}
    defaults |= {"cell_type": None, "malignant": None}
    labels = {role: given.get(role, constant(value, wanted.sum())) for role, value in defaults.items()}
    labels["cancer"] = relabel(labels["cancer"], cancer_name)
    labels["tissue"] = _tissues(entry, labels["tissue"])
    labels["supplied_call"] = _calls(entry, labels.pop("malignant"))
    return Labels(pd.DataFrame(labels), _storable(annotations[wanted]), wanted, calls_seen, notes)


def _storable(annotations: pd.DataFrame) -> pd.DataFrame:
    """Numbers stay numbers and the rest become labels. A column of lists is neither, and is left out."""
    columns = {}
    for name, column in annotations.items():
        with suppress(InputError):
            columns[name] = column.to_numpy() if column.dtype.kind in "iuf" else as_labels(column)
    return pd.DataFrame(columns)


def as_labels(column: pd.Series, missing: Collection[str] = MISSING) -> pd.Categorical:
    """Trimmed text, whatever types the column mixes; 3.0 and 3 are one label."""

    def text(value: object) -> str | None:
        value = value.decode(errors="replace") if isinstance(value, bytes) else value
        label = " ".join(
            str(int(value) if isinstance(value, float) and value.is_integer() else value).split()
        )
        return None if label.casefold() in missing else label

    try:
        codes, values = pd.factorize(column)
    except TypeError:
        raise InputError(
            f"the column '{column.name}' holds lists or the like, not one label for each cell."
        ) from None
    return labels_from(codes, [text(value) for value in values.tolist()])


def known_names(labels: pd.Categorical) -> pd.Categorical:
    """`unknown` is no name, and must not join all the cells that bear it."""
    return relabel(labels, lambda label: None if is_not_known(label) else label)


def constant(label: str | None, length: int) -> pd.Categorical:
    return labels_from(np.zeros(length, np.int8), [label])


def relabel(labels: pd.Categorical, rename: Callable[[str], str | None]) -> pd.Categorical:
    """Categories that get the same name merge."""
    return labels_from(labels.codes, [rename(label) for label in labels.categories])


def listed(values: Iterable[str], labels: Iterable[str]) -> set[str]:
    """Folded. A value with commas is a list typed into one field, unless a label is written that way."""
    known = set(map(fold, labels))
    return {
        fold(item) for value in values for item in ([value] if fold(value) in known else value.split(","))
    }


def labels_from(codes: np.ndarray, names: list[str | None]) -> pd.Categorical:
    """Equal names merge, and a code of -1 or a name of None is missing."""
    merged, categories = pd.factorize(np.array([*names, None], object))
    return pd.Categorical.from_codes(merged[codes], pd.Index(categories, dtype=object))


def arrow_labels(labels: pd.Categorical) -> pa.DictionaryArray:
    """Of one type however many labels there are, so that the tables of all datasets can be stacked."""
    codes = pa.array(labels.codes.astype(np.int32), mask=labels.codes < 0)
    return pa.DictionaryArray.from_arrays(codes, pa.array(labels.categories.tolist(), pa.string()))


def _check_spellings(entry: Dataset, columns: Mapping[str, pd.Categorical]) -> None:
    """A listed value may be absent from one sample, but not if an unlisted label is nearly the same."""
    fields = {"keep": ["keep_values"], "malignant": ["malignant_values", "unknown_values"]}
    problems = []
    for role in sorted(fields.keys() & columns.keys()):
        present = {fold(label): label for label in columns[role].categories}
        values = {name: listed(getattr(entry, name), present) for name in fields[role]}
        unlisted = [label for label in present if not any(label in chosen for chosen in values.values())]
        problems += [
            f"{name}: no cell has the value '{value}'. Did you mean '{present[near[0]]}'?"
            for name, chosen in values.items()
            for value in sorted(chosen - present.keys())
            if (near := get_close_matches(value, unlisted, 1, cutoff=0.85)) and _is_slip(value, near[0])
        ]
    raise_all(problems)


def _is_slip(value: str, label: str) -> bool:
    """`cluster 12` is no slip for `cluster 11`, nor `malignant` for `nonmalignant`."""
    return [*filter(str.isdigit, value)] == [*filter(str.isdigit, label)] and not label.endswith(value)


def _wanted_cells(
    entry: Dataset, columns: Mapping[str, pd.Categorical], count: int
) -> tuple[np.ndarray, list[str]]:
    wanted, notes = np.ones(count, bool), []
    if (keep := columns.get("keep")) is not None:
        values = listed(entry.keep_values, keep.categories)
        wanted = keep.isin([label for label in keep.categories if fold(label) in values])
        if not wanted.any():
            hint = suggest(entry.keep_values[0], keep.categories)
            raise InputError(f"keep_values: no cell has the value '{entry.keep_values[0]}'. {hint}")
        notes.append(f"{count - wanted.sum():,} cells were left out by their {entry.keep_column}.")
    for role in (role for role in DESIGN if role in columns):
        if lacking := np.count_nonzero(wanted & columns[role].isna()):
            wanted = wanted & ~columns[role].isna()
            notes.append(f"{lacking:,} cells were left out because no {role} is given for them.")
        if not wanted.any():
            raise InputError(f"{role}_column: '{entry.columns[role]}' is empty for every cell.")
    return wanted, notes


def _flagged_cells(entry: Dataset, annotations: pd.DataFrame, wanted: np.ndarray) -> dict[str, np.ndarray]:
    """The rows that the file itself marks as not to be used, by the note that says so."""

    def denied(column: str) -> np.ndarray:
        if column not in annotations or column_key(column) == column_key(entry.keep_column):
            return np.zeros(len(annotations), bool)
        flags = as_labels(annotations[column])
        return flags.isin([label for label in flags.categories if fold(label) in ("false", "0")])

    # CELLxGENE marks cells that it also serves elsewhere. A file of nothing else was chosen knowingly.
    repeated = denied("is_primary_data")
    return {
        "spots off the tissue were left out.": denied("in_tissue"),
        "cells were left out as duplicates, by is_primary_data.": repeated & (wanted & ~repeated).any(),
    }


def _tissues(entry: Dataset, labels: pd.Categorical) -> pd.Categorical:
    kinds = dict.fromkeys(listed(entry.tumour_values, labels.categories), TUMOUR)
    kinds |= dict.fromkeys(listed(entry.normal_values, labels.categories), NORMAL)
    usual = zip(labels.categories, tissues_of(list(labels.categories)), strict=True)
    found = {label: kinds.get(fold(label)) or kind for label, kind in usual}
    if unknown := [f"'{label}'" for label, kind in found.items() if kind is None]:
        raise InputError(
            f"tissue_column: is {', '.join(unknown[:10])} tumour or normal tissue? List each under "
            "tumour_values or normal_values, or leave its cells out with keep_column and keep_values."
        )
    return relabel(labels, found.get)


def _calls(entry: Dataset, labels: pd.Categorical) -> pd.Categorical:
    calls = dict.fromkeys(listed(entry.unknown_values, labels.categories), UNKNOWN)
    calls |= dict.fromkeys(listed(entry.malignant_values, labels.categories), MALIGNANT)
    return relabel(labels, lambda label: calls.get(fold(label), None if is_not_known(label) else NORMAL))
