"""Markers and names for both levels of the clustering, and the lineages' own markers in each cluster."""

from dataclasses import replace

import numpy as np
import pandas as pd

from pancan.contrast.profile import Profile
from pancan.core.workers import Workers
from pancan.markers.clusters.genes import markers_among
from pancan.markers.clusters.naming import name_groups
from pancan.markers.result import ClusterGuide
from pancan.reference.lineages import lineage_table

LINEAGE_CELLS = 10  # a lineage with fewer cells in the cohort gets no place in the dot plot
GENES_PER_LINEAGE = 3
MEASURED_SHARE = 0.25
_MARKER_COLUMNS = ["cluster", "name", "rank", "gene", "log2fc", "percent", "other_percent"]


def describe_clusters(
    cells: pd.DataFrame, by_witness: Profile, genes: list[str], workers: Workers
) -> ClusterGuide:
    """A cluster is set against all others, and a subcluster against the rest of its cluster."""
    parents = cells.groupby("subcluster", observed=True)["cluster"].first().astype(str)
    undivided = parents[~parents.duplicated(keep=False)]
    searches = [(by_witness, "cluster")] + [
        (by_witness.select(by_witness.groups["cluster"] == int(cluster)), "subcluster")
        for cluster in parents[parents.duplicated()].unique()
    ]
    of_clusters, *of_subclusters = workers.in_threads(lambda search: markers_among(*search, genes), searches)
    only_subcluster = dict(zip(undivided, undivided.index, strict=True))
    of_undivided = of_clusters.assign(cluster=of_clusters["cluster"].map(only_subcluster))
    tables = [of_clusters, of_undivided, *of_subclusters]
    markers = pd.concat([table for table in tables if len(table)] or tables, ignore_index=True).dropna(
        subset="cluster"
    )

    best_genes = markers.groupby("cluster")["gene"].agg(list).to_dict()
    clusters = name_groups(cells, "cluster", best_genes).assign(parent="")
    subclusters = name_groups(cells, "subcluster", best_genes).assign(parent=parents.to_numpy())
    subclusters.loc[list(undivided.index), "name"] = undivided.map(clusters["name"]).to_numpy()
    names = pd.concat([clusters, subclusters]).rename_axis("cluster")
    markers = markers.assign(name=markers["cluster"].map(names["name"])).reindex(columns=_MARKER_COLUMNS)
    markers = markers.sort_values("cluster", key=names.index.get_indexer, kind="stable", ignore_index=True)
    return ClusterGuide(names, markers, _lineage_markers(cells, by_witness, genes))


def _lineage_markers(cells: pd.DataFrame, by_witness: Profile, genes: list[str]) -> pd.DataFrame:
    """The first measured markers of each lineage that the cohort holds."""
    sizes = cells["lineage"].value_counts()
    markers = lineage_table()["genes"].explode()
    markers = markers[
        markers.index.isin(sizes.index[sizes >= LINEAGE_CELLS]) & markers.isin(genes)
    ].drop_duplicates()
    markers = markers.groupby(level=0, sort=False).head(GENES_PER_LINEAGE)
    narrowed = by_witness.columns(pd.Index(genes).get_indexer(markers))
    clusters = narrowed.pool(["cluster"])
    # A few stray cells of another dataset must not speak for a gene that the cluster's own did not measure.
    coverage = replace(narrowed, mean=np.isfinite(narrowed.mean).astype(np.float32)).pool(["cluster"]).mean
    levels = np.where(coverage >= MEASURED_SHARE, np.log1p(clusters.mean), np.nan)
    return pd.DataFrame(
        {
            "cluster": np.repeat(clusters.groups["cluster"].astype(str).to_numpy(), len(markers)),
            "lineage": np.tile(markers.index, len(clusters)),
            "gene": np.tile(markers, len(clusters)),
            "level": levels.ravel(),
            "percent": 100 * clusters.detected.ravel(),
        }
    )
