"""GO enrichment of any list of human genes."""

from collections.abc import Iterable

import pandas as pd

from pancan.enrich.go_table import go_table
from pancan.enrich.ontology import load_ontology
from pancan.enrich.settings import EnrichSettings
from pancan.errors import InputError
from pancan.progress import console
from pancan.reference.genes import gene_table
from pancan.reference.symbols import current_symbols


def enrich_genes(
    genes: Iterable[str], background: Iterable[str] | None = None, *, settings: EnrichSettings | None = None
) -> pd.DataFrame:
    """The GO terms that are enriched or depleted among `genes`, which may be symbols, aliases or ids.

    `background` holds the genes that the list was drawn from; by default, all protein-coding genes.
    """
    settings = settings or EnrichSettings(max_terms=None)
    listed = set(current_symbols(genes, "the gene list").values())
    if background is None:
        drawn_from = set(gene_table().query("locus_group == 'protein-coding gene'").index)
    else:
        drawn_from = set(current_symbols(background, "the background").values())
        if added := len(listed - drawn_from):
            console.print(f"Warning: the background lacks {added} of the listed genes; they are added to it.")
    if drawn_from <= listed:
        raise InputError(
            "The background holds no gene beyond the list. Give all genes that it was drawn from."
        )
    return go_table(load_ontology(settings).sets, listed, drawn_from, settings)
