"""Names a run's cells uniquely, and finds them again in a user's AnnData."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from pancan.cohort.labels import as_labels
from pancan.cohort.metadata import CHANCE_SHARE
from pancan.cohort.result import Cohort
from pancan.core.wording import some_in_words
from pancan.errors import InputError, suggest

_ID = "cell id"
_BARE_BARCODE = r"[ACGT]{8,}(?:-1)?"  # as any 10x sample names its cells


def unique_names(cells: pd.DataFrame) -> pd.Index:
    """The input's ids. If any recurs, all are written `id-dataset`, as `anndata.concat` writes them."""
    ids = _texts(cells["cell"])
    names = ids if ids.is_unique else _with_dataset(cells)
    if names.is_unique:
        return names
    from anndata.utils import make_index_unique  # slow to import

    return make_index_unique(names)


def match_cells(
    cohort: Cohort, obs: pd.DataFrame, datasets: pd.Series | None, sample_columns: Iterable[str]
) -> np.ndarray:
    """For each row of `obs`, its cell's position in `cohort.cells`, or -1 where the run does not hold it.

    datasets: each row's dataset, where the user has said.
    sample_columns: annotations that name patients or samples. They tell cells apart where ids do not.
    """
    if not len(obs):
        raise InputError("adata: holds no cells.")
    entries = cohort.cells["dataset"].map(cohort.datasets["entry"])
    theirs = pd.DataFrame({_ID: _texts(obs.index)}, dtype=object)
    ours = pd.DataFrame({_ID: _spelt_like(theirs[_ID], cohort.cells.assign(dataset=entries))}, dtype=object)
    if datasets is not None:
        theirs["dataset name"], ours["dataset name"] = _labels(datasets), _texts(entries)
        _require_known(theirs["dataset name"], entries.unique())
    files = cohort.cells["dataset"].map(cohort.datasets["sha256"]).to_numpy()

    pairs = _pair(theirs, ours)
    if _doubt(pairs, ours, files):
        saved = cohort.annotations([name for name in sample_columns if name in obs])
        for name in saved:
            theirs[name], ours[name] = _labels(obs[name]), _labels(saved[name])
        pairs = _pair(theirs, ours)
    if doubt := _doubt(pairs, ours, files):
        several = entries.nunique() > 1 and datasets is None
        names = some_in_words(list(entries.unique()), "or", most=20)
        advice = (
            f"Say which dataset it holds with `dataset` or `dataset_column`: {names}."
            if several
            else "Call `obs_names_make_unique()` on it, and analyse it again."
        )
        raise InputError(f"adata: {doubt} {advice}")
    _require_more_than_chance(pairs, theirs, ours, entries)
    rows = np.full(len(obs), -1)
    rows[pairs["theirs"]] = pairs["ours"]
    return rows


def _spelt_like(given: pd.Series, cells: pd.DataFrame) -> pd.Index:
    """The run's ids, alone or with their datasets, whichever the user's have more of."""
    plain = _texts(cells["cell"])
    if (found := given.isin(plain).sum()) > len(given) / 2:
        return plain
    joined = _with_dataset(cells)
    return joined if given.isin(joined).sum() > found else plain


def _pair(theirs: pd.DataFrame, ours: pd.DataFrame) -> pd.DataFrame:
    """Rows that agree in every column. Two of a kind are enough to show a doubt, and bound the size."""
    keys = list(ours)
    left, right = (table.groupby(keys, sort=False).head(2) for table in (theirs, ours))
    return left.assign(theirs=left.index).merge(right.assign(ours=right.index), on=keys)


def _doubt(pairs: pd.DataFrame, ours: pd.DataFrame, files: np.ndarray) -> str:
    """Why the pairs may join different cells; empty if they cannot."""
    if len(repeated := pairs[_ID][pairs["theirs"].duplicated() | pairs["ours"].duplicated()]):
        return f"the id '{repeated.iloc[0]}' fits more than one cell."
    # A cell that failed QC in its own sample has no row, and would take that of its namesake in another.
    samples = pairs.drop(columns=[_ID, "theirs", "ours"]).assign(every="")
    sources = pd.Series(files[pairs["ours"]]).groupby([samples[name] for name in samples]).nunique()
    if (sources > 1).any() and (not ours[_ID].is_unique or pairs[_ID].str.fullmatch(_BARE_BARCODE).all()):
        return "its ids are found in several datasets, and may recur between them."
    return ""


def _require_known(given: pd.Series, datasets: Iterable[str]) -> None:
    """Some may be unknown: an atlas can hold more than was analysed."""
    if not given.isin(datasets).any():
        raise InputError(
            f"The run has no dataset called '{given.iloc[0]}'. {suggest(given.iloc[0], datasets)}"
        )


def _require_more_than_chance(
    pairs: pd.DataFrame, theirs: pd.DataFrame, ours: pd.DataFrame, entries: pd.Series
) -> None:
    touched = entries.isin(entries.iloc[pairs["ours"]].unique()).sum()
    if len(pairs) <= CHANCE_SHARE * min(len(theirs), touched):
        raise InputError(
            f"adata: only {len(pairs):,} of its {len(theirs):,} cells are in the run. "
            f"Its ids look like '{theirs[_ID].iloc[0]}', and the run's like '{ours[_ID].iloc[0]}'."
        )


def _with_dataset(cells: pd.DataFrame) -> pd.Index:
    return _texts(cells["cell"].to_numpy(object) + "-" + cells["dataset"].to_numpy(object))


def _labels(column: pd.Series) -> pd.Index:
    return _texts(as_labels(column, missing=()).astype(object)).fillna("")


def _texts(values: Iterable[object]) -> pd.Index:
    return pd.Index(np.asarray(values, object), dtype=object)
