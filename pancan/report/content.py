"""What a report shows of a run: the genes that get a card, and the cells that are drawn."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from pancan.cohort.result import PAN_CANCER
from pancan.confirm.result import NOT_MEASURED
from pancan.contrast.profile import Profile
from pancan.core.workers import Workers
from pancan.markers.result import CANDIDATE
from pancan.report.colours import CALL_COLOURS, OUTLIER_COLOURS, colours_for, expression_levels
from pancan.report.thinning import thin
from pancan.report.tissue import Tissue, gather_tissue
from pancan.runs.annotated import AnnotatedCells
from pancan.runs.expression import read_expression
from pancan.runs.results import Results

# These bound the page's size: a drawn value takes at most two thirds of a byte.
MAX_CELLS, MAX_VALUES = 12_000, 12_000_000


@dataclass(frozen=True)
class Content:
    """
    requested, unmeasured: the reader's own genes. `genes` holds the former, and all reported genes.
    cells: the drawn cells. `x y` from 0 to 1, `entropy`, and a column of names for each key of `colours`.
    levels: drawn cells x `genes`, as positions in the colour ramp.
    """

    results: Results
    requested: list[str]
    unmeasured: list[str]
    genes: pd.Index
    cells: pd.DataFrame
    levels: np.ndarray
    colours: dict[str, dict[str, str]]
    tissue: Tissue | None

    @property
    def scopes(self) -> list[str]:
        return list(self.results.markers.scopes.index)

    @property
    def cancers(self) -> list[str]:
        return [scope for scope in self.scopes if scope != PAN_CANCER]

    @property
    def shown_scopes(self) -> list[str]:
        """With one cancer, the pan-cancer scope would only repeat it, unless its rule found candidates."""
        return self.scopes if len(self.cancers) > 1 or len(self.reported(PAN_CANCER)) else self.cancers

    @cached_property
    def slugs(self) -> dict[str, str]:
        """For each scope, a safe file name or element id; the number keeps similar names apart."""
        return {
            scope: "-".join([str(number), *re.findall("[a-z0-9]+", scope.lower()[:40])])
            for number, scope in enumerate(self.scopes)
        }

    @cached_property
    def cluster_labels(self) -> dict[str, str]:
        return cluster_labels(self.results)

    @cached_property
    def cluster_markers(self) -> dict[str, list[str]]:
        return self.results.profiles.clusters.markers.groupby("cluster")["gene"].agg(list).to_dict()

    def reported(self, scope: str, fate: str = CANDIDATE) -> pd.DataFrame:
        return self._reported.get((scope, fate), self.results.markers.reported.iloc[:0])

    @cached_property
    def _reported(self) -> dict[Any, pd.DataFrame]:
        return dict(iter(self.results.markers.reported.groupby(["scope", "fate"], observed=True)))

    def near_misses(self, scope: str) -> pd.DataFrame:
        table = self.results.markers.near_misses
        return table[table["scope"] == scope]

    @cached_property
    def findings(self) -> pd.DataFrame:
        """What outside data say of `genes`."""
        return self.results.confirmation.table(self.genes)

    @cached_property
    def scopes_with_candidates(self) -> list[str]:
        return [scope for scope in self.shown_scopes if len(self.reported(scope))]

    @cached_property
    def checked_outside(self) -> dict[str, int]:
        """For each scope that outside data can confirm, how many of its candidates they measured."""
        measured, counts = self.findings[self.findings["verdict"] != NOT_MEASURED], {}
        for scope in self.scopes:
            if measure := self.results.confirmation.deciding_measure(scope):
                genes = measured["gene"][(measured["scope"] == scope) & (measured["measure"] == measure)]
                counts[scope] = self.reported(scope)["gene"].isin(genes).sum()
        return counts

    def top_genes(self, scope: str, count: int) -> list[str]:
        return list(self.reported(scope)["gene"].head(count))

    def gene_levels(self, gene: str) -> np.ndarray:
        return self.levels[:, self.genes.get_loc(gene)]

    def profile_columns(self, genes: Sequence[str]) -> np.ndarray:
        return pd.Index(self.results.profiles.genes).get_indexer(genes)

    def log_means(self, profile: Profile, genes: Sequence[str]) -> pd.DataFrame:
        """Genes x the profile's groups, on the scale of the maps."""
        return pd.DataFrame(np.log1p(profile.mean[:, self.profile_columns(genes)]).T, index=genes)

    @property
    def fdr(self) -> float:
        return self.results.provenance["settings"]["markers"]["fdr"]

    @property
    def term_fdr(self) -> float:
        return self.results.provenance["settings"]["enrich"]["fdr"]

    @cached_property
    def terms(self) -> pd.DataFrame:
        """The GO terms that each stand for a group of redundant ones, and whether they are `significant`."""
        go = self.results.enrichment.go
        go = go[go["go_id"].astype(str) == go["group"].astype(str)]
        return go.drop(columns="group").assign(significant=go["fdr"] <= self.term_fdr)


def gather_content(results: Results, own_genes: Sequence[str], workers: Workers) -> Content:
    measured = set(results.profiles.genes)
    requested = [gene for gene in own_genes if gene in measured]
    unmeasured = [gene for gene in own_genes if gene not in measured]
    carded = results.markers.reported, results.markers.near_misses, results.questions.levels
    genes = pd.Index(
        sorted({*requested, *(gene for table in carded for gene in table["gene"])}), dtype=object
    )
    groups = results.cells[["cluster", "subcluster", "outlier", "cancer", "patient", "lineage", "malignant"]]
    drawn = thin(groups.drop(columns="outlier"), _cell_limit(len(genes)))
    cells = groups.iloc[drawn].astype(str).reset_index(drop=True)
    labels = cluster_labels(results)
    cells["cluster"], cells["subcluster"] = cells["cluster"].map(labels), cells["subcluster"].map(labels)
    cells["outlier"] = np.where(groups["outlier"].iloc[drawn], "outlier", "inlier")
    cells["entropy"] = results.clustering.cells["entropy"].to_numpy()[drawn]
    cells[["x", "y"]] = _fit_unit_square(results.clustering.cells[["x", "y"]].to_numpy(float)[drawn])
    colours = {
        "cluster": cluster_colours(results),
        "subcluster": colours_for(labels[label] for label in groups["subcluster"].cat.categories),
        # Normal tissue may be listed under a name that no tumour has.
        "cancer": colours_for(
            dict.fromkeys([*results.markers.scopes.index.drop(PAN_CANCER), *results.cells["cancer"].unique()])
        ),
        "patient": colours_for(cells["patient"].value_counts().index),
        "lineage": colours_for(cells["lineage"].value_counts().index),
        "malignant": CALL_COLOURS,
        "outlier": OUTLIER_COLOURS,
    }
    levels = expression_levels(read_expression(results.cohort, list(genes), drawn, workers))
    tissue = gather_tissue(results, genes, workers)
    return Content(results, requested, unmeasured, genes, cells, levels, colours, tissue)


def _cell_limit(genes: int) -> int:
    """It falls in steps, so that a few more genes seldom change the maps."""
    cells = MAX_CELLS
    while cells * genes > MAX_VALUES:
        cells = cells * 5 // 6
    return cells


def cluster_colours(cells: AnnotatedCells) -> dict[str, str]:
    labels = cluster_labels(cells)
    return colours_for(labels[str(number)] for number in cells.clustering.clusters.index)


def cluster_labels(cells: AnnotatedCells) -> dict[str, str]:
    """Such as "3 fibroblast (POSTN), breast". Where there is no room for more, a map shows the first word."""
    return {label: f"{label} {name}" for label, name in cells.cluster_names.items()}


def _fit_unit_square(points: np.ndarray) -> np.ndarray:
    span = np.ptp(points, axis=0)
    return (points - points.min(axis=0) - span / 2) / (span.max() or 1) + 0.5
