"""The whole job: its stages, in order."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pancan import __version__
from pancan.annotate.result import Annotation
from pancan.annotate.stage import annotate
from pancan.cluster.result import Clustering
from pancan.cluster.stage import cluster_cohort
from pancan.cohort.manifest import Manifest
from pancan.cohort.result import TUMOUR, Cohort
from pancan.cohort.stage import fingerprint, integrate
from pancan.enrich.result import Enrichment, RankedEnrichment
from pancan.enrich.stage import enrich_lists, enrich_rankings
from pancan.errors import InputError
from pancan.markers.evidence import weigh_evidence
from pancan.markers.lists import GeneLists, effect_rankings, enrichment_lists
from pancan.markers.profiles import summarise
from pancan.markers.result import Evidence, Markers, Profiles
from pancan.markers.selection import select_markers
from pancan.options import Options
from pancan.outputs import OUTPUT_FILES, write_outputs
from pancan.reference.identity import find_gene
from pancan.reference.versions import reference_versions
from pancan.results import Results
from pancan.runs import load_results
from pancan.settings import Settings, named_files
from pancan.store.cache import StageCache
from pancan.store.folder import FORMAT_VERSION, RunFolder
from pancan.store.provenance import file_digest, package_versions
from pancan.workers import Workers, start_workers


def run(
    manifest: Manifest,
    out: Path,
    settings: Settings,
    *,
    scheduler: str | None = None,
    simulated: bool = False,
) -> Results:
    """Run what `out` does not already hold, then replace its report and tables all at once."""
    files = _checksums(settings)
    lists = GeneLists.load(settings.filters)
    for gene in settings.report.genes:
        find_gene(gene)  # a misspelling should not surface after the heavy work
    folder = RunFolder(out.resolve())
    with start_workers(settings.threads, scheduler) as workers:
        inputs = {"manifest": fingerprint(manifest, workers), "files": files}
        with folder.locked():
            folder.check_replaceable(OUTPUT_FILES)
            cache = StageCache(folder.store)
            stages = _analyse(manifest, inputs, lists, settings, cache, workers)
            provenance = {
                "format_version": FORMAT_VERSION,
                "pancan_version": __version__,
                "created": datetime.now(UTC).isoformat(timespec="seconds"),
                "simulated": simulated,
                "seed": settings.seed,
                "settings": settings.model_dump(mode="json"),
                "inputs": inputs,
                "packages": package_versions(),
                "references": reference_versions() | stages[-1].versions,
                "stages": cache.used,
                "stages_reused": cache.reused,
                "stage_seconds": cache.seconds,
            }
            with cache.scratch() as staged:
                with cache.timed("report"):
                    write_outputs(
                        Results(provenance, *stages), settings.report, folder=staged, workers=workers
                    )
                folder.publish(staged, provenance)
            cache.drop_unused()
            return load_results(folder.path)


def _analyse(
    manifest: Manifest,
    inputs: dict[str, Any],
    lists: GeneLists,
    settings: Settings,
    cache: StageCache,
    workers: Workers,
) -> tuple[Cohort, Clustering, Annotation, Profiles, Markers, Enrichment]:
    seed, given = settings.seed, settings.model_dump(mode="json")
    cohort = cache.stage(
        Cohort,
        [inputs["manifest"], given["qc"]],
        lambda folder: integrate(manifest, inputs["manifest"], settings.qc, workers=workers, folder=folder),
    )
    if not (cohort.cells["tissue"] == TUMOUR).any():
        raise InputError("The cohort has no tumour cells: all of its tissue is marked as normal.")
    clustering = cache.stage(
        Clustering,
        [given["cluster"], seed],
        lambda folder: cluster_cohort(cohort, settings.cluster, seed=seed, workers=workers, folder=folder),
    )
    annotation = cache.stage(
        Annotation, [], lambda _: annotate(cohort, clustering, seed=seed, workers=workers)
    )
    profiles = cache.stage(Profiles, [], lambda _: summarise(cohort, clustering, annotation, workers=workers))
    evidence = cache.stage(
        Evidence,
        settings.markers.model_dump(exclude={"top_genes", "candidates"}),
        lambda _: weigh_evidence(cohort, profiles, settings.markers, seed=seed),
    )
    ranked = cache.stage(
        RankedEnrichment,
        [given["enrich"], _checksums(settings.enrich)],
        lambda _: enrich_rankings(effect_rankings(evidence), settings.enrich, seed=seed, threads=1),
    )
    markers = cache.stage(
        Markers,
        [given["markers"], given["filters"], _checksums(settings.filters)],
        lambda _: select_markers(evidence, lists, settings.markers),
    )
    enrichment = cache.stage(
        Enrichment, [], lambda _: enrich_lists(enrichment_lists(markers), ranked, settings.enrich)
    )
    return cohort, clustering, annotation, profiles, markers, enrichment


def _checksums(settings: Options) -> dict[str, str]:
    if missing := [str(path) for path in named_files(settings) if not path.is_file()]:
        raise InputError(f"The settings name files that do not exist: {', '.join(missing)}.")
    return {str(path): file_digest(path) for path in named_files(settings)}
