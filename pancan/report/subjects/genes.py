"""The subjects of the figures of genes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pancan.cohort.result import PAN_CANCER
from pancan.report.content import Content
from pancan.report.questions import shown_answers
from pancan.report.subjects.maps import MappedCells, mapped_cells, most_genes
from pancan.report.subjects.subject import Subject
from pancan.report.wording import FUNNEL, MAX_CLUSTERS

_MAPPED_GENES, _PANELS_ON_A_PAGE, _HEATMAP_ROWS, _TERMS = 8, 24, 42, 5
_TERM_COLUMNS = ["gene_list", "namespace", "term", "overlap", "fold", "fdr", "significant"]


def gene_subjects(content: Content) -> dict[str, Subject]:
    mapped = mapped_cells(content, ["cancer", "cluster", "malignant"])
    widest = PAN_CANCER if len(content.cancers) > 1 else content.cancers[0]
    left = content.results.markers.scopes.loc[widest, list(FUNNEL)].astype(int)
    subjects = {"funnel": Subject("funnel", scope=widest, left=left)}
    if len(leading := leading_genes(content)):
        subjects["heatmap-cancers"] = _by_cancer(content, leading)
        subjects["heatmap-clusters"] = _by_cluster(content, leading)
    candidates = {cancer: list(content.reported(cancer)["gene"]) for cancer in content.cancers}
    if len(candidates) > 1 and any(candidates.values()):
        subjects["upset"] = Subject("upset", candidates=candidates, colours=content.colours["cancer"])
    if content.requested:
        subjects["gene-maps-requested"] = _across_cancers(content, mapped, content.requested)
    for scope in content.shown_scopes:
        slug, genes = content.slugs[scope], content.top_genes(scope, _MAPPED_GENES)
        subjects[f"go-{slug}"] = Subject("terms", scope=scope, terms=_best_terms(content, scope))
        if genes and scope == PAN_CANCER:
            on_one_page = genes[: most_genes(len(content.cancers), _PANELS_ON_A_PAGE)]
            subjects[f"gene-maps-{slug}"] = _across_cancers(content, mapped, on_one_page)
        elif genes:
            levels = {gene: content.gene_levels(gene) for gene in genes}
            subjects[f"gene-maps-{slug}"] = Subject("in cancer", mapped=mapped, cancer=scope, levels=levels)
    return subjects


def question_subjects(content: Content) -> dict[str, Subject]:
    return {
        shown.slug: Subject(
            "answer", answers=shown.answers, title=f"{shown.question}, {shown.scope}", fdr=content.fdr
        )
        for shown in shown_answers(content)
        if len(shown.answers.levels)
    }


def leading_genes(content: Content) -> pd.Series:
    """For each gene, the first scope in which it is among the best."""
    each = int(np.clip(_HEATMAP_ROWS // len(content.scopes), 2, 15))
    scopes: dict[str, str] = {}
    for scope in content.scopes:
        for gene in content.top_genes(scope, each):
            scopes.setdefault(gene, scope)
    return pd.Series(scopes, dtype=object)


def _by_cancer(content: Content, genes: pd.Series) -> Subject:
    profile, evidence = content.results.profiles.by_cancer, content.results.markers.evidence
    means = content.log_means(profile, list(genes.index)).set_axis(list(profile.groups["cancer"]), axis=1)
    own = evidence.loc[evidence["gene"].isin(genes.index), ["gene", "scope", "log2fc"]]
    effects = own.pivot(index="gene", columns="scope", values="log2fc")
    return Subject(
        "by cancer",
        genes=genes,
        means=means.reindex(columns=content.cancers),
        effects=effects.reindex(index=genes.index, columns=content.cancers),
        colours=content.colours["cancer"],
    )


def _by_cluster(content: Content, genes: pd.Series) -> Subject:
    """The mean of a few cells is mostly chance, so a cluster needs as many as a comparison does."""
    profile = content.results.profiles.by_cluster
    clusters = profile.groups.reset_index(drop=True).nlargest(MAX_CLUSTERS, "cells")
    fewest = min(content.results.provenance["settings"]["markers"]["min_cells"], clusters["cells"].max())
    clusters = clusters[clusters["cells"] >= fewest]
    clusters = clusters.join(content.results.annotation.clusters, on="cluster").astype({"lineage": str})
    clusters["malignant"] = clusters["malignant_share"] > 0.5
    clusters = clusters.sort_values(["malignant", "lineage", "cluster"], ascending=[False, True, True])
    names = [content.cluster_labels[str(number)] for number in clusters["cluster"]]
    return Subject(
        "by cluster",
        genes=genes,
        means=content.log_means(profile, list(genes.index))[clusters.index].set_axis(names, axis=1),
        cells=list(clusters["cells"]),
        left_out=len(content.results.annotation.clusters) - len(clusters),
        colours={name: content.colours[name] for name in ("cancer", "cluster")},
    )


def _across_cancers(content: Content, mapped: MappedCells, genes: Sequence[str]) -> Subject:
    levels = {gene: content.gene_levels(gene) for gene in genes[: most_genes(len(content.cancers))]}
    return Subject("across cancers", mapped=mapped, levels=levels, total=len(genes))


def _best_terms(content: Content, scope: str) -> list[dict]:
    terms = content.terms
    enriched = terms.loc[(terms["scope"] == scope) & (terms["direction"] == "enriched"), _TERM_COLUMNS]
    return enriched.groupby(["gene_list", "namespace"], observed=True).head(_TERMS).to_dict("records")
