"""Figures of annotated cells."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from pancan.core.calls import public
from pancan.errors import InputError
from pancan.plot.drawing import content_of, drawn
from pancan.report.subjects.maps import most_genes
from pancan.runs.annotated import AnnotatedCells


@public
def quality(cells: AnnotatedCells) -> Figure:
    """Genes detected and the mitochondrial share, by dataset or batch.

    cells: from `annotate_cells`, `run` or `load_results`.
    """
    return drawn(content_of(cells), "quality")


@public
def clusters(cells: AnnotatedCells) -> Figure:
    """The map of cells, coloured by cluster, by cancer or patient, by lineage and by malignant call.

    cells: from `annotate_cells`, `run` or `load_results`.
    """
    return drawn(content_of(cells), "cluster-maps")


@public
def lineages(cells: AnnotatedCells) -> Figure:
    """A dot plot of the lineages' markers by cluster, to check each cluster's name against.

    cells: from `annotate_cells`, `run` or `load_results`.
    """
    return drawn(content_of(cells), "lineage-markers", "the run holds no levels of lineage markers")


@public
def copy_number(cells: AnnotatedCells) -> Figure:
    """Gains and losses along the genome, for each patient's groups of cells: the evidence for the calls.

    cells: from `annotate_cells`, `run` or `load_results`.
    """
    return drawn(content_of(cells), "copy-number", "no copy number could be read")


@public
def tissue(cells: AnnotatedCells) -> Figure:
    """Clusters, calls and tumour share on the tissue, a row for each section.

    cells: from `annotate_cells`, `run` or `load_results`, with positions.
    """
    return drawn(content_of(cells), "tissue", "the cells have no positions, as in `obsm['spatial']`")


@public
def genes(cells: AnnotatedCells, genes: Sequence[str]) -> Figure:
    """Genes on the map of cells, in all cancers together and in each alone.

    cells: from `annotate_cells`, `run` or `load_results`.
    genes: one or several symbols, aliases or ids.
    """
    content = content_of(cells, cells.measured_symbols(genes))
    if len(content.requested) > (most := most_genes(len(content.cancers))):
        raise InputError(f"genes: a figure has room for {most}, but got {len(content.requested)}.")
    return drawn(content, "gene-maps-requested")
