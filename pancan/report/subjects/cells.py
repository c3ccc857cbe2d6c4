"""The subjects of the figures of cells."""

import numpy as np
import pandas as pd

from pancan.report.colours import MUTED
from pancan.report.content import Content, cluster_colours, cluster_labels
from pancan.report.copy_number import FEWEST_CELLS, copy_number_map
from pancan.report.subjects.maps import mapped_cells
from pancan.report.subjects.subject import Subject
from pancan.report.tissue import Tissue
from pancan.report.wording import MAX_CLUSTERS
from pancan.runs.annotated import AnnotatedCells

MAX_SECTIONS = 6
_MAX_DATASETS, _QUANTILES, _ENTROPY_BINS = 40, [0.05, 0.25, 0.5, 0.75, 0.95], 40


def cell_subjects(content: Content) -> dict[str, Subject]:
    origin = "cancer" if len(content.cancers) > 1 else "patient"
    mapped = mapped_cells(content, ["cluster", origin, "lineage", "malignant"])
    subjects = {"quality": _quality(content), "cluster-maps": Subject("cluster maps", mapped=mapped)}
    if content.tissue:
        subjects["tissue"] = _tissue(content, content.tissue)
    return subjects | check_subjects(content.results)


def check_subjects(cells: AnnotatedCells) -> dict[str, Subject]:
    """The checks on the clusters and the calls, which do not depend on any candidate."""
    subjects = {"clustering-diagnostics": _diagnostics(cells)}
    if len(cells.profiles.clusters.lineage_markers):
        subjects["lineage-markers"] = _lineage_markers(cells)
    dosage = copy_number_map(cells.annotation.copy_number)
    if (dosage.groups["cells"] >= FEWEST_CELLS).any():
        subjects["copy-number"] = Subject("copy number", data=dosage)
    return subjects


def _quality(content: Content) -> Subject:
    """By dataset, or by cancer where there are too many datasets to label."""
    cohort = content.results.cohort
    cells = cohort.cells[["dataset", "cancer", "genes_detected", "mito_share"]]
    # No real cells all lack mitochondrial genes: in such a dataset they were left out or zeroed.
    has_mito = cells.groupby("dataset", observed=True)["mito_share"].transform("max") > 0
    cells = cells.assign(mito_share=100 * cells["mito_share"].where(has_mito))
    groups = cells.groupby("dataset" if len(cohort.datasets) <= _MAX_DATASETS else "cancer", observed=True)
    cancers = groups["cancer"].first().astype(str).where(groups["cancer"].nunique() == 1)
    quantiles = {
        column: groups[column].quantile(_QUANTILES).unstack().to_numpy(float)
        for column in ("genes_detected", "mito_share")
    }
    colours = {name: content.colours["cancer"].get(cancer, MUTED) for name, cancer in cancers.items()}
    return Subject("quality", quantiles=quantiles, colours=colours)


def _diagnostics(cells: AnnotatedCells) -> Subject:
    clustering = cells.clustering
    entropy = clustering.cells["entropy"]
    has_batches = cells.cohort.cells["batch"].nunique() > 1
    return Subject(
        "diagnostics",
        history=clustering.history,
        grid=clustering.grid,
        grid_points=clustering.grid_points,
        entropy=np.histogram(entropy, _ENTROPY_BINS) if entropy.max() > 0 else None,
        clusters=clustering.clusters.head(MAX_CLUSTERS)[["cells", *["batch_mixing"] * has_batches]],
        colours=cluster_colours(cells),
    )


def _lineage_markers(cells: AnnotatedCells) -> Subject:
    """Clusters stand in the order of their lineages' columns."""
    guide, labels = cells.profiles.clusters, cluster_labels(cells)
    names = guide.names[guide.names["parent"] == ""].head(MAX_CLUSTERS)
    column_of_lineage = pd.Index(guide.lineage_markers["lineage"].unique()).get_indexer(names["lineage"])
    clusters = names.index[np.argsort(column_of_lineage, kind="stable")]
    dots = guide.lineage_markers[guide.lineage_markers["cluster"].isin(clusters)]
    return Subject("lineages", dots=dots, names={each: labels[each] for each in clusters})


def _tissue(content: Content, tissue: Tissue) -> Subject:
    """Each section shows its cancer's best candidate, if it has one."""
    sections = tissue.sections.head(MAX_SECTIONS)
    sections = sections.assign(gene=["".join(content.top_genes(cancer, 1)) for cancer in sections["cancer"]])
    points = tissue.points[tissue.points["section"].isin(sections.index)]
    levels = {
        name: tissue.levels[points.index[points["section"] == name], content.genes.get_loc(gene)]
        for name, gene in sections["gene"].items()
        if gene
    }
    return Subject(
        "tissue",
        sections=sections,
        total=tissue.total,
        points=points.assign(cluster=points["cluster"].astype(str).map(content.cluster_labels)),
        levels=levels,
        colours={name: content.colours[name] for name in ("cluster", "malignant")},
    )
