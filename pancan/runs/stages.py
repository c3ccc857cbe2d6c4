"""The stages whose results are saved.

Each function uses only its arguments and the imports inside it, which a test holds it to. So its key covers
all that can change its result, and a run that reuses the result never loads the code.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from pancan.annotate.result import Annotation
from pancan.cluster.result import Clustering
from pancan.cluster.settings import ClusterSettings
from pancan.cohort.manifest import Manifest
from pancan.cohort.result import Cohort
from pancan.cohort.settings import QCSettings
from pancan.cohort.store import DatasetStore
from pancan.core.workers import Workers
from pancan.enrich.result import Enrichment, RankedEnrichment, TopEnrichment
from pancan.enrich.settings import EnrichSettings
from pancan.markers.lists import GeneLists
from pancan.markers.result import Evidence, Markers, Profiles
from pancan.markers.settings import MarkerSettings
from pancan.questions.result import Answers
from pancan.questions.settings import Question


def read(
    manifest: Manifest,
    inputs: dict[str, Any],
    store: DatasetStore,
    qc: QCSettings,
    workers: Workers,
    *,
    folder: Path,
) -> Cohort:
    from pancan.cohort.stage import integrate

    return integrate(manifest, inputs, qc, workers=workers, folder=folder, store=store)


def cluster(
    cohort: Cohort, settings: ClusterSettings, seed: int, workers: Workers, *, folder: Path
) -> Clustering:
    from pancan.cluster.stage import cluster_cohort

    return cluster_cohort(cohort, settings, seed=seed, workers=workers, folder=folder)


def annotate(cohort: Cohort, clustering: Clustering, seed: int, workers: Workers) -> Annotation:
    from pancan.annotate.stage import annotate

    return annotate(cohort, clustering, seed=seed, workers=workers)


def profile(cohort: Cohort, clustering: Clustering, annotation: Annotation, workers: Workers) -> Profiles:
    from pancan.markers.profiles import summarise

    return summarise(cohort, clustering, annotation, workers=workers)


def weigh(
    cohort: Cohort,
    annotation: Annotation,
    profiles: Profiles,
    rules: MarkerSettings,
    seed: int,
    workers: Workers,
) -> Evidence:
    from pancan.markers.evidence import weigh_evidence

    return weigh_evidence(cohort, annotation, profiles, rules, seed=seed, workers=workers)


def enrich_by_rank(
    evidence: Evidence, settings: EnrichSettings, seed: int, workers: Workers
) -> RankedEnrichment:
    from functools import partial

    from pancan.enrich.lists import effect_rankings
    from pancan.enrich.stage import enrich_rankings

    task = partial(enrich_rankings, effect_rankings(evidence), settings, seed=seed, threads=workers.threads)
    return workers.aside(task, holds_interpreter=True).result()


def select(evidence: Evidence, lists: GeneLists, rules: MarkerSettings) -> Markers:
    from pancan.markers.selection import select_markers

    return select_markers(evidence, lists, rules)


def enrich_top(evidence: Evidence, top_genes: int, settings: EnrichSettings) -> TopEnrichment:
    from pancan.enrich.lists import top_lists
    from pancan.enrich.result import TopEnrichment
    from pancan.enrich.stage import go_terms

    return TopEnrichment(go_terms(top_lists(evidence.expression, top_genes), settings))


def enrich(
    markers: Markers, top: TopEnrichment, by_rank: Callable[[], RankedEnrichment], settings: EnrichSettings
) -> Enrichment:
    from pancan.enrich.lists import candidate_lists
    from pancan.enrich.stage import gather_enrichment, go_terms

    terms = [top.terms, go_terms(candidate_lists(markers), settings)]
    return gather_enrichment(terms, markers.scopes.index, by_rank(), settings)


def answer(
    question: Question,
    clinical: Path | None,
    cohort: Cohort,
    clustering: Clustering,
    annotation: Annotation,
    profiles: Profiles,
    *rules: Any,
) -> Answers:
    """`rules` are the remaining fields of `Asking`."""
    from pancan.questions.asking import Asking
    from pancan.questions.checking import check_questions
    from pancan.questions.stage import answer_questions

    traits = check_questions([question], cohort, clinical)
    return answer_questions([question], Asking(cohort, clustering, annotation, profiles, traits, *rules))


def join_answers(*answers: Answers) -> Answers:
    from pancan.questions.result import Answers

    return Answers.join(list(answers))
