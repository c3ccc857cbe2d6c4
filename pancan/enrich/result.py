"""What goes into the enrichment stage, and what comes out."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class GeneList:
    """Current HGNC symbols, with the genes that they were drawn from."""

    scope: str
    name: str
    genes: Sequence[str]
    background: Sequence[str]


@dataclass(frozen=True)
class RankedEnrichment:
    """Saved apart so that a changed filter list does not repeat it."""

    gsea: pd.DataFrame
    description: str


@dataclass(frozen=True)
class TopEnrichment:
    """The same for the GO terms of the most expressed genes: rows of `Enrichment.go` and `distinctive`."""

    terms: pd.DataFrame


@dataclass(frozen=True)
class Enrichment:
    """
    go: `scope gene_list namespace go_id term direction overlap term_size fold p fdr genes group list_size
        background_size`, best first within each list, namespace and direction. `genes` is joined by '|'.
        `group` is the go_id of the term that stands for a set of redundant ones: itself, for that term.
    distinctive: as `go`, the terms enriched in the genes that set each cancer's top apart from the others'.
    gsea: `scope collection set_id term size es nes p fdr leading_edge`, best first within each collection.
    gene_terms: by gene, the names of a few telling terms, joined by '|', in columns `MF CC BP`.
    versions: the release of each source of gene sets.
    description: the method, in sentences fit for a paper.
    """

    go: pd.DataFrame
    distinctive: pd.DataFrame
    gsea: pd.DataFrame
    gene_terms: pd.DataFrame
    versions: dict[str, str]
    description: str
