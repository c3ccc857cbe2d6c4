"""The Gene Ontology with its human annotations: the shipped release, or a user's OBO and GAF files."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from pancan.core.files import blaming, file_digest, open_text, require_file
from pancan.core.progress import console
from pancan.enrich.gene_sets import NAMESPACES, GeneSets, gene_rows
from pancan.enrich.settings import EnrichSettings
from pancan.errors import InputError
from pancan.reference.symbols import current_symbols
from pancan.reference.tables import read_parquet
from pancan.reference.versions import reference_versions

TERMS_PER_GENE = 3

_GAF_COLUMNS = {2: "gene", 3: "qualifier", 4: "go_id", 6: "evidence", 12: "taxon"}


@dataclass(frozen=True)
class Ontology:
    sets: GeneSets  # each term holds the genes of all terms below it
    gene_terms: pd.DataFrame
    versions: dict[str, str]


def load_ontology(settings: EnrichSettings) -> Ontology:
    if settings.obo and settings.gaf:
        return _own_ontology(settings.obo, settings.gaf, (_checksum(settings.obo), _checksum(settings.gaf)))
    return _shipped_ontology()


def read_gaf(path: Path) -> pd.DataFrame:
    """Columns `gene go_id evidence`, for the human genes that do have the function."""
    # Not goatools' reader, which cannot open the gzipped download and ends the process on a bad line.
    require_file(path)
    with blaming(path), open_text(path) as file:
        lines = (line.rstrip("\n").split("\t") for line in file if line.strip() and not line.startswith("!"))
        rows = sorted(set(map(_gaf_fields, lines)))
    table = pd.DataFrame(rows, columns=list(_GAF_COLUMNS.values()), dtype=str)
    table = table[table["taxon"].str.match(r"(?:NCBI)?taxon:9606\b", case=False)]
    if table.empty:
        raise InputError(f"{path}: holds no annotations of human genes (taxon 9606).")
    table = table[~table["qualifier"].str.contains("NOT")]
    genes = table["gene"].map(current_symbols(table["gene"], path))
    return table[["go_id", "evidence"]].assign(gene=genes).dropna()


def propagate(obo: Path, annotations: pd.DataFrame, annotation_release: str) -> Ontology:
    """Give each gene's terms their ancestors along `is_a` and `part_of`; never along `regulates`."""
    from goatools.anno.update_association import update_association
    from goatools.obo_parser import GODag

    require_file(obo)
    with blaming(obo):
        try:
            dag = GODag(str(obo), optional_attrs={"relationship"}, prt=None)
        except KeyError as term:
            raise InputError(f"cannot be read: it refers to the term {term}, which it lacks.") from None
        live = {go_id: term.id for go_id, term in dag.items() if term.namespace in NAMESPACES}
        direct = _on_live_terms(annotations, live, obo)
        terms_of = {gene: set(terms) for gene, terms in direct.groupby("gene")["go_id"]}
        update_association(terms_of, dag, relationships={"part_of"}, prt=None)
    genes_of = defaultdict(list)
    for gene, terms in terms_of.items():
        for go_id in terms:
            genes_of[go_id].append(gene)
    rows = [(i, NAMESPACES[dag[i].namespace], dag[i].name, gene_rows(genes_of[i])) for i in sorted(genes_of)]
    sets = GeneSets.from_table(
        pd.DataFrame(rows, columns=["id", "namespace", "term", "genes"]).set_index("id")
    )
    release = (dag.data_version or obo.name).removeprefix("releases/")
    return Ontology(
        sets, _telling_terms(direct, sets), {"Gene Ontology": release, "GO annotations": annotation_release}
    )


@lru_cache(maxsize=1)
def _own_ontology(obo: Path, gaf: Path, _checksums: tuple[str, ...]) -> Ontology:
    """Read once for all lists and questions, unless the files change."""
    return propagate(obo, read_gaf(gaf), gaf.name)


@cache
def _shipped_ontology() -> Ontology:
    versions = {source: reference_versions()[source] for source in ("Gene Ontology", "GO annotations")}
    return Ontology(GeneSets.from_table(read_parquet("go_terms")), read_parquet("go_gene_terms"), versions)


def _checksum(path: Path) -> str:
    require_file(path)
    return file_digest(path)


def _gaf_fields(fields: list[str]) -> tuple[str, ...]:
    if len(fields) <= max(_GAF_COLUMNS) or not fields[4].startswith("GO:"):
        raise InputError(f"is not a GAF file, or is cut short: a line reads '{' '.join(fields)[:60]}'.")
    return tuple(fields[position] for position in _GAF_COLUMNS)


def _on_live_terms(annotations: pd.DataFrame, live: dict[str, str], obo: Path) -> pd.DataFrame:
    """Merged ids give way to current ones. The evidence code ND means that nothing is known."""
    informative = annotations[annotations["evidence"] != "ND"]
    direct = informative.assign(go_id=informative["go_id"].map(live)).dropna()
    if direct.empty:
        raise InputError("holds none of the annotated GO terms. Is it an OBO file of the Gene Ontology?")
    if lost := len(informative) - len(direct):
        console.print(
            f"Warning: {lost:,} of {len(informative):,} annotations are left out: their terms are obsolete "
            f"in {obo} or absent from it."
        )
    return direct.drop_duplicates()


def _telling_terms(direct: pd.DataFrame, sets: GeneSets) -> pd.DataFrame:
    """Each gene's best direct terms, by the kinds of evidence for them times how specific they are."""
    terms = sets.terms.assign(specificity=np.log(sets.sizes().max() / sets.sizes()))
    pairs = direct.groupby(["gene", "go_id"]).size().reset_index(name="kinds").join(terms, on="go_id")
    pairs = pairs.assign(score=pairs["kinds"] * pairs["specificity"]).query("term != 'protein binding'")
    best = (
        pairs.sort_values("score", ascending=False, kind="stable")
        .groupby(["gene", "namespace"])
        .head(TERMS_PER_GENE)
    )
    names = best.groupby(["gene", "namespace"])["term"].agg("|".join).unstack(fill_value="")
    return names.reindex(columns=list(NAMESPACES.values()), fill_value="").rename_axis(columns=None)
