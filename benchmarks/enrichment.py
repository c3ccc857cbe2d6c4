"""Times GO over-representation against goatools, and the whole stage: `python benchmarks/enrichment.py`.

The gene lists come from the shipped normal cell types, so they carry real signal. Times are CPU seconds.
"""

from collections import defaultdict
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import numpy as np
import pandas as pd

from pancan.enrich.gene_sets import NAMESPACES, GeneSets, gene_mask, row_members
from pancan.enrich.go_table import go_table
from pancan.enrich.ontology import load_ontology
from pancan.enrich.overrepresentation import overrepresentation
from pancan.enrich.result import GeneList
from pancan.enrich.settings import EnrichSettings
from pancan.enrich.stage import enrich_rankings, go_terms
from pancan.reference.genes import gene_table
from pancan.reference.normal import cell_type_expression

EVERY_TERM = EnrichSettings(min_term_size=1, max_term_size=len(gene_table()))
Counts = dict[str, tuple[int, int]]


def scope(cell_type: str) -> tuple[pd.Series, list[GeneList]]:
    """A ranking of 15,000 genes, their top 3000 by expression, and 100 candidates among those."""
    expression = cell_type_expression().nlargest(15_000, cell_type)
    others = expression[["T-cells", "Fibroblasts", "Macrophages"]].mean(axis=1)
    ranking = np.log2((expression[cell_type] + 5) / (others + 5))
    top = ranking[:3000]
    return ranking, [
        GeneList(cell_type, "top_expressed", top.index, ranking.index),
        GeneList(cell_type, "candidates", top.nlargest(100).index, top.index),
    ]


def our_counts(sets: GeneSets, genes: pd.Index, background: pd.Index) -> Counts:
    tests = overrepresentation(sets, gene_mask(genes), gene_mask(background), min_size=1, max_size=10**6)
    pairs = zip(tests["overlap"], tests["term_size"], strict=True)
    return dict(zip(sets.terms.index[tests.index], pairs, strict=True))


def goatools_studies(sets: GeneSets, background: pd.Index) -> list:
    """One study for each namespace, on the same propagated annotations."""
    from goatools.go_enrichment import GOEnrichmentStudy
    from goatools.obo_parser import GODag

    long_names = {short: long for long, short in NAMESPACES.items()}
    terms_of = {namespace: defaultdict(set) for namespace in long_names}
    symbols, eligible, stanzas = gene_table().index.to_numpy(), gene_mask(background), []
    for term, rows in zip(sets.terms.itertuples(), row_members(sets.members), strict=True):
        stanzas.append(f"[Term]\nid: {term.Index}\nname: -\nnamespace: {long_names[term.namespace]}\n")
        for gene in symbols[rows[eligible[rows]]]:
            terms_of[term.namespace][gene].add(term.Index)
    with TemporaryDirectory() as folder:
        Path(folder, "go.obo").write_text("\n".join(stanzas))
        dag = GODag(f"{folder}/go.obo", prt=None)
    return [
        GOEnrichmentStudy(list(genes), genes, dag, propagate_counts=False, methods=["fdr_bh"], log=None)
        for genes in terms_of.values()
    ]


def goatools_counts(studies: list, genes: pd.Index) -> Counts:
    results = (found for study in studies for found in study.run_study(study.pop & set(genes), prt=None))
    return {found.GO: (found.study_count, found.pop_count) for found in results}


def time_stage(cell_types: pd.Index) -> None:
    scopes = {name: scope(name) for name in cell_types}
    lists = [gene_list for _, pair in scopes.values() for gene_list in pair]
    rankings = {name: ranking for name, (ranking, _) in scopes.items()}
    start = process_time()
    enrich_rankings(rankings, EnrichSettings(), seed=0)
    halfway = process_time()
    go_terms(lists, EnrichSettings())
    print(f"{len(rankings)} rankings, with loading and gseapy's import: {halfway - start:.1f} s")
    print(f"{len(lists)} lists: {process_time() - halfway:.1f} s")


def compare_with_goatools(cell_types: pd.Index) -> None:
    sets, background = load_ontology(EVERY_TERM).sets, cell_type_expression().index
    lists = [gene_list.genes for name in cell_types for gene_list in scope(name)[1]]
    start = process_time()
    for genes in lists:
        go_table(sets, genes, background, EVERY_TERM)
    ours = process_time() - start
    with redirect_stdout(StringIO()):
        studies = goatools_studies(sets, background)
        start = process_time()
        counts = [goatools_counts(studies, genes) for genes in lists]
        theirs = process_time() - start
    same = sum(
        our_counts(sets, genes, background) == found for genes, found in zip(lists, counts, strict=True)
    )
    print(f"{len(lists)} lists, {len(counts[0]):,} terms: pancan {ours:.2f} s, goatools {theirs:.1f} s")
    print(f"{theirs / ours:.0f}x as fast; the same terms and counts for {same} of {len(lists)} lists")


if __name__ == "__main__":
    names = cell_type_expression().columns[::8]
    time_stage(names[:7])
    compare_with_goatools(names[:10])
