"""Loads the code and reference tables of the later stages while clustering leaves a core idle."""

from functools import partial

from pancan.core.second_process import preload
from pancan.core.workers import Workers
from pancan.enrich.settings import EnrichSettings


def load_ahead(workers: Workers) -> None:
    workers.when_idle(_load_for_this_process)
    workers.when_idle(partial(workers.aside, _load_for_ranked_enrichment, holds_interpreter=True))


def _load_for_this_process() -> None:
    from pancan.annotate.genome import genome
    from pancan.contrast.sampling import log_moments
    from pancan.enrich.ontology import load_ontology
    from pancan.reference.context import gene_context

    for stage in (
        "annotate.stage",
        "markers.evidence",
        "markers.selection",
        "enrich.stage",
        "report.exports",
    ):
        preload(f"pancan.{stage}")
    genome(), log_moments(), gene_context(), load_ontology(EnrichSettings())


def _load_for_ranked_enrichment() -> None:
    from pancan.enrich.ontology import load_ontology

    preload("gseapy")
    load_ontology(EnrichSettings())
