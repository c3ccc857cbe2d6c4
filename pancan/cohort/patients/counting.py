"""Counts each cell and each patient once."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from pancan.cohort.conversion.stored import StoredDataset
from pancan.cohort.labels import as_labels
from pancan.cohort.manifest import raise_all
from pancan.cohort.patients import wording
from pancan.cohort.patients.barcodes import cells_of_one_file, cells_of_one_id
from pancan.cohort.patients.copies import Copy, copies_by_id, renamed_copies
from pancan.cohort.patients.halves import Halves, group_halves
from pancan.cohort.patients.names import told_apart
from pancan.cohort.patients.samples import Samples, find_samples
from pancan.cohort.patients.sketches import sketch_samples
from pancan.cohort.result import TUMOUR, Cohort
from pancan.core.workers import Workers

Link = tuple[int, int]


def count_once(
    cohort: Cohort, sources: Sequence[StoredDataset], workers: Workers, *, merge_halves: bool
) -> Cohort:
    """The cohort without copied cells, with one name for each patient, and with what that assumed."""
    samples = find_samples(cohort, sources)
    halves, copies = _compare(cohort, samples, workers, merge_halves)
    raise_all(wording.contradictions(samples.table, copies))
    is_kept = np.ones(len(cohort.cells), bool)
    for found in copies:
        is_kept[found.rows] = False
    links = _main_originals(copies) + (list(enumerate(halves.firsts)) if merge_halves else [])
    table = _join(samples.table, links)
    table["kept"] = np.bincount(samples.of_cell[is_kept], minlength=len(table))
    remaining = table[table["kept"] > 0]
    raise_all(wording.doubtful_names(remaining))

    founders = table.loc[remaining["founder"].unique()]
    names = told_apart(founders["patient"], founders[["study", "cancer"]])
    table["patient"] = table["founder"].map(names)
    labels = {
        role: as_labels(table[role], missing=()).take(samples.of_cell)
        for role in ("patient", "study", "cancer", "organ")
    }
    assumptions = [
        *wording.on_copies(table, copies),
        *wording.on_halves(samples.table[table["kept"] > 0], halves.firsts, merged=merge_halves),
        *wording.on_doubts(table, halves.doubts),
        *wording.on_names(table[table["kept"] > 0]),
    ]
    named = replace(cohort, cells=cohort.cells.assign(**labels), assumptions=assumptions + cohort.assumptions)
    return named if is_kept.all() else named.take(np.flatnonzero(is_kept))


def _compare(
    cohort: Cohort, samples: Samples, workers: Workers, merge_halves: bool
) -> tuple[Halves, list[Copy]]:
    apart = samples.table.index.to_series()
    if len(apart) == 1:
        return Halves(apart, []), []
    table, of_cell = samples.table, samples.of_cell
    by_id = cells_of_one_id(cohort, of_cell, workers)
    by_file = cells_of_one_file(cohort, of_cell, table["file"].to_numpy()[of_cell])
    sketches = sketch_samples(cohort, of_cell, workers)
    # A pool of two patients' cells is like each of them, so plain copies stay out of this comparison.
    plain = [found.copy for found in copies_by_id(table, by_id, by_file, apart)]
    halves = group_halves(table, sketches, skipped=plain)
    specimens = halves.firsts if merge_halves else apart
    copies = copies_by_id(table, by_id, by_file, specimens)
    if merge_halves:  # twins can settle what too few cells left in doubt
        specimens = pd.Series(
            _firsts([*enumerate(halves.firsts), *halves.doubts], np.zeros(len(table), bool))
        )
    return halves, copies + renamed_copies(samples, copies, sketches, specimens, workers)


def _main_originals(copies: list[Copy]) -> list[Link]:
    """A pool of several patients' cells is linked to one of them, so that it does not join them all."""
    by_size = sorted(copies, key=lambda found: len(found.rows))
    return list({found.copy: found.original for found in by_size}.items())


def _join(table: pd.DataFrame, links: list[Link]) -> pd.DataFrame:
    """Adds `founder`, the sample that a patient is named after.

    Linked samples are one specimen, and so of one study and cancer: those of the one that links to no other.
    """
    follows = np.isin(table.index, [later for later, first in links if later != first])
    specimens = _firsts(links, follows)
    numbers = table.index.to_series()
    namesakes = numbers.groupby([table["study"], _cancers_compared(table), table["patient"]]).transform(
        "first"
    )
    shared = {role: table[role].to_numpy()[specimens] for role in ("study", "cancer", "organ")}
    return table.assign(founder=_firsts([*links, *enumerate(namesakes)], follows), **shared)


def _cancers_compared(table: pd.DataFrame) -> pd.Series:
    """Normal tissue named for its organ alone, as `lung` beside LUAD and LUSC, is of its patient's cancer."""
    person, tumours = ["study", "organ", "patient"], table[table["tissue"] == TUMOUR]
    sole = (
        tumours.dropna(subset="organ")
        .drop_duplicates([*person, "cancer"])
        .drop_duplicates(person, keep=False)
    )
    of_tumour = table[person].merge(sole[[*person, "cancer"]], how="left")["cancer"]
    has_tumours = table["tissue"].eq(TUMOUR).groupby([table["study"], table["cancer"]]).transform("any")
    return table["cancer"].where(has_tumours | of_tumour.isna(), of_tumour)


def _firsts(links: list[Link], follows: np.ndarray) -> np.ndarray:
    """For each sample, the first that it is linked to, directly or not; one that `follows` comes last."""
    ones, others = np.array(links, int).reshape(-1, 2).T
    graph = sparse.coo_array((np.ones(len(ones)), (ones, others)), (len(follows), len(follows)))
    groups = connected_components(graph, directed=False)[1]
    order = np.argsort(follows, kind="stable")
    return order[np.unique(groups[order], return_index=True)[1]][groups]
