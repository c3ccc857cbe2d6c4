"""Gives each study, cancer, patient and batch one spelling across the cohort."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from pancan.cohort.columns import names_studies
from pancan.cohort.entry import Dataset
from pancan.cohort.labels import as_labels, relabel
from pancan.cohort.vocabulary import usual_spellings
from pancan.errors import InputError
from pancan.reference.organs import organ_of

_SAMPLE = ["dataset", "study", "cancer", "patient", "batch", "platform"]


def settle_names(cells: pd.DataFrame, entries: Sequence[Dataset], checksums: Sequence[str]) -> pd.DataFrame:
    """`cells` with a study for each, `organ` added, and the other labels made consistent.

    checksums: of each entry's matrix and annotations.
    """
    groups = cells.groupby(_SAMPLE, observed=True, sort=False, dropna=False).ngroup().to_numpy()
    samples = (
        cells[_SAMPLE].iloc[np.unique(groups, return_index=True)[1]].astype(object).reset_index(drop=True)
    )
    given = (
        pd.DataFrame([dict(entry) for entry in entries], dtype=object)
        .set_index("name")
        .loc[samples["dataset"]]
    )
    given = given.reset_index(drop=True)
    for role in ("cancer", "patient", "batch", "platform"):
        samples[role] = samples[role].map(usual_spellings(samples[role]))
    namers = {entry.name: _namer(entry, sha256) for entry, sha256 in zip(entries, checksums, strict=True)}
    samples["study"] = _studies(samples, samples["dataset"].map(namers))
    samples["organ"] = _organs(samples["cancer"], given["organ"])
    # A batch that the manifest names is meant across studies; the 1, 2, 3 of two files' columns are not.
    samples["batch"] = told_apart(
        samples["batch"], samples[["study"]].where(given["batch"].isna(), "", axis=0)
    )
    settled = {
        role: as_labels(samples[role], missing=()).take(groups) for role in samples.columns.drop("dataset")
    }
    cell_types = cells["cell_type"].array
    return cells.assign(**settled, cell_type=relabel(cell_types, usual_spellings(cell_types.categories).get))


def _namer(entry: Dataset, checksum: str) -> str | None:
    """Who named its patients: the manifest, or one column of one file, unless that is divided by study."""
    if entry.patient:
        return "manifest"
    if entry.patient_column and not names_studies(entry.keep_column):
        return f"{checksum} {entry.member} {entry.patient_column}"
    return None


def _studies(samples: pd.DataFrame, namers: pd.Series) -> pd.Series:
    """A dataset with no study is a study of its own, shared with those in which one namer names its patient.

    So a tumour and a normal sample are not taken to be comparable unless the user has linked them, or they
    are parts of one file. A name in two files' own columns links nothing: many studies have a P1.
    """
    is_given = samples["study"].notna()
    studies = (
        samples["study"]
        .map(usual_spellings(samples["study"].dropna()))
        .astype(object)
        .where(is_given, samples["dataset"])
    )
    linked = samples.assign(namer=namers)[~is_given & namers.notna()]
    if len(linked):
        datasets, names = pd.factorize(linked["dataset"])
        patients = linked.groupby(["namer", "cancer", "patient"]).ngroup()
        holds = sparse.csr_array((np.ones(len(linked)), (datasets, patients)))
        groups = connected_components(holds @ holds.T)[1]
        studies[linked.index] = names[np.unique(groups, return_index=True)[1][groups[datasets]]]
    return studies


def _organs(cancers: pd.Series, given: pd.Series) -> pd.Series:
    """An organ that one dataset gives holds for all of that cancer."""
    named = given.dropna().groupby(cancers).unique()
    for cancer, organs in named.items():
        if len(organs) > 1:
            raise InputError(f"The cancer '{cancer}' is given several organs: {', '.join(organs)}.")
    return cancers.map(
        {cancer: named[cancer][0] if cancer in named else organ_of(cancer) for cancer in cancers.unique()}
    )


def told_apart(names: pd.Series, scopes: pd.DataFrame) -> pd.Series:
    """Where one name occurs in several scopes, what differs between them is added in brackets."""
    differing = scopes.where(scopes.groupby(names).transform("nunique") > 1, "")
    brackets = [", ".join(filter(None, row)) for row in differing.itertuples(index=False)]
    return pd.Series(
        [f"{name} ({scope})" if scope else name for name, scope in zip(names, brackets, strict=True)],
        names.index,
    )
