"""Cells on the 2-D map, coloured by group or by a gene's expression."""

from collections.abc import Mapping
from math import ceil

import numpy as np
from matplotlib.figure import Figure

from pancan.report.colours import CALL_COLOURS, FAINT, MUTED, RAMP, UNMEASURED
from pancan.report.figures.cloud import Panel, draw_cloud, number_clusters
from pancan.report.figures.keys import BAR_HEIGHT, KEY_LINE, NOT_MEASURED, expression_bar, swatches
from pancan.report.figures.lettering import shorten
from pancan.report.figures.sheet import WIDTH, lay_out, new_figure, split
from pancan.report.subjects.maps import MappedCells, panels_and_columns
from pancan.report.wording import MAX_CLUSTERS

_NAMED_CLUSTERS = 6  # in one cancer's small map


def cluster_maps(mapped: MappedCells) -> Figure:
    """The clusters on a large map, over three small ones."""
    origin = "cancer" if len(mapped.cancers) > 1 else "patient"
    titles = {origin: origin.title(), "lineage": "Lineage", "malignant": "Malignant call"}
    keys = {column: swatches(mapped.colours[column], 0.95) for column in titles}
    cluster_key = swatches(mapped.colours["cluster"], 2.3, MAX_CLUSTERS + 1)
    heights = [
        max(4.2, 0.3 + KEY_LINE * len(cluster_key)),
        2.55 + KEY_LINE * ceil(max(map(len, keys.values())) / 2),
    ]
    figure = new_figure("The cohort on one map", sum(heights))
    upper, lower = split(figure, heights)
    large = Panel(upper.subplots())
    _draw_groups(large, mapped, "cluster", "Cluster")
    large.axes.legend(handles=cluster_key, loc="upper left", bbox_to_anchor=(1, 1))
    for axes, (column, title) in zip(lower.subplots(1, 3), titles.items(), strict=True):
        _draw_groups(Panel(axes), mapped, column, title)
        axes.legend(handles=keys[column], loc="upper left", bbox_to_anchor=(0, 0), ncols=2, columnspacing=0.6)
    lay_out(figure)
    number_clusters(large, mapped.cells, list(mapped.colours["cluster"])[:MAX_CLUSTERS])
    return figure


def genes_in_cancer(mapped: MappedCells, cancer: str, levels: Mapping[str, np.ndarray]) -> Figure:
    """`levels` are by gene, for each of the mapped cells."""
    inside = (mapped.cells["cancer"] == cancer).to_numpy()
    sizes = mapped.cells["cluster"][inside].value_counts()
    present = list(sizes.index[sizes > 0])
    key = swatches({name: mapped.colours["cluster"][name] for name in present}, most=_NAMED_CLUSTERS + 1)
    figure, panels = _grid(f"Genes on the map: {cancer}", len(levels) + 2, 5, 3 * KEY_LINE)
    _draw_groups(panels[0], mapped, "cluster", "Cluster", inside)
    _draw_groups(panels[1], mapped, "malignant", "Malignant call", inside)
    for panel, gene in zip(panels[2:], levels, strict=True):
        _draw_gene(panel, mapped, levels[gene], inside)
        panel.set_title(shorten(gene, 1.15), weight="bold")
    calls = {f"{call} (call)": colour for call, colour in CALL_COLOURS.items()}
    expression_bar(figure.axes[0], swatches(_non_levels(mapped, levels, inside) | calls))
    figure.legend(handles=key, loc="outside lower left", ncols=3)
    lay_out(figure)
    if present:
        number_clusters(panels[0], mapped.cells[inside], present[:_NAMED_CLUSTERS])
    return figure


def genes_across_cancers(mapped: MappedCells, levels: Mapping[str, np.ndarray], total: int) -> Figure:
    """Each gene on the pooled map and then in every cancer. They are the first of `total` genes."""
    cancers = mapped.cancers if len(mapped.cancers) > 1 else []
    each, columns = panels_and_columns(len(mapped.cancers))
    title = "Genes on the map" + f": the first {len(levels)} of {total}" * (len(levels) < total)
    figure, panels = _grid(title, len(levels) * each, columns)
    room = 0.9 * (WIDTH / columns - 0.1)
    for number, gene in enumerate(levels):
        pooled, *others = panels[number * each : (number + 1) * each]
        _draw_gene(pooled, mapped, levels[gene])
        pooled.set_title(shorten(gene, room), weight="bold")
        for panel, cancer in zip(others, cancers, strict=False):
            _draw_gene(panel, mapped, levels[gene], (mapped.cells["cancer"] == cancer).to_numpy())
            panel.set_title(shorten(cancer, room), color=MUTED)
    expression_bar(figure.axes[0], swatches(_non_levels(mapped, levels)))
    return lay_out(figure)


def _grid(title: str, count: int, columns: int, foot: float = 0) -> tuple[Figure, list[Panel]]:
    rows = ceil(count / columns)
    figure = new_figure(title, rows * (WIDTH / columns + 0.12) + BAR_HEIGHT + foot)
    axes = figure.subplots()
    return figure, [Panel(axes, *divmod(place, columns), rows, columns) for place in range(count)]


def _draw_groups(
    panel: Panel, mapped: MappedCells, column: str, title: str, inside: np.ndarray | bool = True
) -> None:
    largest_first = mapped.cells[column].value_counts().index
    codes = np.where(inside, largest_first.get_indexer(mapped.cells[column]), -1)
    draw_cloud(panel, mapped.cells, codes, [mapped.colours[column][name] for name in largest_first])
    panel.set_title(title, weight="bold")


def _draw_gene(
    panel: Panel, mapped: MappedCells, levels: np.ndarray, inside: np.ndarray | bool = True
) -> None:
    draw_cloud(panel, mapped.cells, np.where(inside, levels + 1, -1), [UNMEASURED, *RAMP])


def _non_levels(
    mapped: MappedCells, levels: Mapping[str, np.ndarray], inside: np.ndarray | bool = True
) -> dict[str, str]:
    """The colours on maps of these genes that are no level of expression."""
    key = {"other cancers": FAINT} if len(mapped.cancers) > 1 else {}
    if any(((own < 0) & inside).any() for own in levels.values()):
        key[NOT_MEASURED] = UNMEASURED
    return key
