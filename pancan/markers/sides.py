"""Each patient's pseudobulk on the two sides of every comparison, on one log scale."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pancan.cohort.result import MALIGNANT, NORMAL, UNKNOWN
from pancan.grouping import mean_rows
from pancan.markers.design import SOURCE, Design, Patients, choose_design
from pancan.markers.profiles import in_tumours, pool, select
from pancan.markers.result import ATLAS, NORMAL_TISSUE, OTHER_CANCERS, OTHER_CELLS, Profile, Profiles
from pancan.reference.normal import cell_type_expression, tissue_expression
from pancan.reference.organs import matching_cell_types, matching_tissues

PSEUDOCOUNT = 0.2  # per 10,000: a gene that is off on one side gets a finite, sober fold change
ANCHOR_GENES = 2000


@dataclass(frozen=True)
class Scale:
    """Puts profiles on the scale of the cohort's well expressed genes.

    Shares of 10,000 alone would make every gene look low in cells that spend half of their RNA on
    antibodies or haemoglobin.
    """

    anchors: np.ndarray
    typical: np.ndarray

    @classmethod
    def of(cls, levels: np.ndarray) -> "Scale":
        breadth = np.nan_to_num(np.log1p(levels / 0.5).clip(max=1.5)).mean(axis=0)
        anchors = np.argsort(-breadth, kind="stable")[: min(ANCHOR_GENES, np.count_nonzero(breadth))]
        return cls(anchors, mean_rows(levels[:, anchors]))

    def log2(self, levels: np.ndarray) -> np.ndarray:
        ratios = (levels[:, self.anchors] / self.typical).T
        sizes = mean_rows(np.minimum(ratios, 3 * mean_rows(ratios)))
        return np.log2(levels / np.where(sizes > 0, sizes, 1)[:, None] + PSEUDOCOUNT)


@dataclass(frozen=True)
class Cancer:
    """`sorted` is False where no patient had enough malignant cells, and uncalled tumour cells stand in."""

    name: str
    organ: str | None
    sorted: bool
    tumour: Profile
    other: Profile
    designs: dict[str, Design]


def gather_cancers(profiles: Profiles, organs: dict[str, str | None], min_cells: int) -> list[Cancer]:
    tumours = in_tumours(profiles.by_patient)
    scale = Scale.of(tumours.mean)

    def patients(profile: Profile) -> Patients:
        return Patients(profile.groups, scale.log2(profile.mean))

    names = list(tumours.groups["cancer"].unique())
    sides = {
        name: _tumour_sides(select(tumours, tumours.groups["cancer"] == name), min_cells) for name in names
    }
    cases = {name: patients(tumour) for name, (_, tumour, _) in sides.items()}
    cancers = []
    for name, (is_sorted, tumour, other) in sides.items():
        alike = [
            cancer for cancer, organ in organs.items() if cancer == name or (organ and organ == organs[name])
        ]
        normal = select(profiles.counterparts, profiles.counterparts.groups["cancer"].isin(alike))
        references = {
            OTHER_CELLS: patients(other),
            NORMAL_TISSUE: patients(_one_per_patient(normal, min_cells)),
            ATLAS: _atlas(organs[name], profiles.genes, scale),
            OTHER_CANCERS: Patients.join([cases[other] for other in names if other != name]),
        }
        designs = {key: choose_design(cases[name], side) for key, side in references.items() if side}
        cancers.append(Cancer(name, organs[name], is_sorted, tumour, other, designs))
    return cancers


def _tumour_sides(tumours: Profile, min_cells: int) -> tuple[bool, Profile, Profile]:
    def called(call: str) -> Profile:
        return _one_per_patient(select(tumours, tumours.groups["malignant"] == call), min_cells)

    for call in (MALIGNANT, UNKNOWN):
        if len((tumour := called(call)).groups):
            return call == MALIGNANT, tumour, called(NORMAL)
    return False, _one_per_patient(tumours, 1), _one_per_patient(tumours, np.inf)


def _one_per_patient(profile: Profile, min_cells: float) -> Profile:
    """A patient measured on two platforms is still one replicate: the larger sample stands for them."""
    merged = pool(profile, [*SOURCE, "patient"])
    largest = ~merged.groups.sort_values("cells", ascending=False, kind="stable").duplicated("patient")
    return select(merged, largest.sort_index() & (merged.groups["cells"] >= min_cells))


def _atlas(organ: str | None, genes: list[str], scale: Scale) -> Patients | None:
    """One profile: each gene's highest level in the organ's matching cell types and its whole tissue."""
    if organ is None:
        return None
    atlas = cell_type_expression()[matching_cell_types(organ)].join(
        tissue_expression()[matching_tissues(organ)]
    )
    if atlas.empty:
        return None
    levels = scale.log2(atlas.reindex(genes).to_numpy(np.float32).T)
    table = pd.DataFrame({"study": "\0atlas", "platform": "atlas", "patient": "\0atlas", "cells": [0]})
    return Patients(table, np.fmax.reduce(levels, axis=0, keepdims=True))
