"""cells.h5ad: a run's cells, laid out as scanpy expects them."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from pancan.core.workers import Workers
from pancan.readers.spatial.annotated import stored_sections
from pancan.readers.spatial.images import POSITION_COLUMNS, TissueImage
from pancan.reference.lineages import lineage_table
from pancan.report.h5ad import new_h5ad, write_element, write_rows
from pancan.runs.annotated import with_text_clusters
from pancan.runs.expression import gene_columns, read_genes
from pancan.runs.matching import unique_names
from pancan.runs.results import Results

# Enough to tell each one on a dot plot. Markers are well expressed, so each adds much to the file.
GENES_PER_LINEAGE, GENES_PER_CLUSTER = 4, 3
SPOT_WIDTH = 0.65  # of the distance between neighbours, as Space Ranger gives it
NARROW_INDEX_LIMIT = 2**31


def write_cells_file(
    results: Results, cells: pd.DataFrame, var: pd.DataFrame, path: Path, workers: Workers
) -> None:
    """X is ln(1 + value per 10,000) of the genes in `var`, from `chosen_genes`. `cells` becomes obs."""
    cohort = results.cohort
    columns = gene_columns(cohort, list(var.index))
    obs, on_map = _annotations(cells), results.cells[["x", "y"]].to_numpy()
    obsm = {"X_latent": results.clustering.embedding, "X_map": on_map, "X_umap": on_map}
    uns = {"title": cohort.title, "datasets": cohort.datasets.index}
    if POSITION_COLUMNS[0] in obs:
        obsm["spatial"], uns["spatial"] = cells[POSITION_COLUMNS].to_numpy(), _sections(results)
    elements = {"obs": obs, "var": var, "obsm": obsm, "uns": uns}
    elements |= {"varm": {"measured": cohort.measured[:, columns].T}, "layers": {}, "obsp": {}, "varp": {}}
    with new_h5ad(path) as file:
        for name, value in elements.items():
            write_element(file, name, value)
        parts = [(shard, None) for shard in cohort.shards]
        blocks = workers.map(partial(read_genes, columns), parts, "Saving cells")
        write_rows(file, "X", blocks, (len(obs), len(var)), _index_type(results, len(var)))


def _annotations(cells: pd.DataFrame) -> pd.DataFrame:
    """scanpy fails on a category that no cell has, and cannot save an empty column."""
    obs = with_text_clusters(cells).astype({"section": "category"}).dropna(axis=1, how="all")
    used = {
        name: column.cat.remove_unused_categories() for name, column in obs.select_dtypes("category").items()
    }
    return obs.assign(**used).set_axis(unique_names(cells))


def chosen_genes(results: Results) -> pd.DataFrame:
    """By gene: whether it is `reported`, and the `lineage` and the `cluster` that it marks, if any."""
    guide, lineages = results.profiles.clusters, lineage_table()["genes"].explode()
    reported = {*results.markers.reported["gene"], *results.markers.near_misses["gene"]}
    lineages = lineages[lineages.isin(results.profiles.genes)].drop_duplicates()
    lineages = lineages.groupby(level=0, sort=False).head(GENES_PER_LINEAGE)
    best = guide.markers[guide.markers["cluster"].isin(guide.names.index[guide.names["parent"] == ""])]
    best = best.groupby("cluster").head(GENES_PER_CLUSTER).sort_values("rank", kind="stable")
    best = best.drop_duplicates("gene")
    genes = pd.Index(sorted({*reported, *lineages, *best["gene"]}), dtype=object)
    marked = {"lineage": (lineages, lineages.index), "cluster": (best["gene"], best["cluster"])}
    var = pd.DataFrame({"reported": genes.isin(reported)}, genes)
    for kind, (markers, groups) in marked.items():
        codes, names = pd.factorize(np.asarray(groups, object))
        labels = pd.Categorical.from_codes(codes, pd.Index(names, dtype=object))
        var[f"{kind}_marker"] = labels.take(pd.Index(markers).get_indexer(genes), allow_fill=True)
    return var.dropna(axis=1, how="all")


def _sections(results: Results) -> dict[str, Any]:
    """For `uns["spatial"]`: the pictures, and the size at which to draw their spots."""
    cells, sections = results.cohort.cells, {}
    for row in results.cohort.images.drop_duplicates("section").to_dict("records"):
        positions = cells.loc[cells["section"] == row["section"], POSITION_COLUMNS].dropna().to_numpy()
        if len(positions) > 1:
            (section,) = stored_sections([TissueImage(**row)]).values()
            spacing = np.median(KDTree(positions).query(positions, k=2)[0][:, 1])
            section["scalefactors"]["spot_diameter_fullres"] = SPOT_WIDTH * spacing
            sections[row["section"].replace("/", "_")] = section  # in HDF5, a slash begins a subgroup
    return sections


def _index_type(results: Results, genes: int) -> type[np.integer]:
    """SciPy needs a matrix's two index arrays to be of one type."""
    most_values = results.cohort.cells["genes_detected"].astype(np.int64).clip(upper=genes).sum()
    return np.int32 if most_values < NARROW_INDEX_LIMIT else np.int64
