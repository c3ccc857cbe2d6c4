"""The whole job: its stages, what each depends on, and their order."""

from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from pancan import __version__
from pancan.annotate.result import Annotation
from pancan.cluster.network.process import start_training_process
from pancan.cluster.result import Clustering
from pancan.cohort.fingerprint import fingerprint
from pancan.cohort.manifest import Manifest
from pancan.cohort.notes import with_notes, without_notes
from pancan.cohort.result import TUMOUR, Cohort
from pancan.cohort.store import DatasetStore
from pancan.core.files import file_digest
from pancan.core.options import file_checksums
from pancan.core.progress import console
from pancan.core.workers import Workers, start_workers
from pancan.enrich.result import Enrichment, RankedEnrichment
from pancan.errors import InputError
from pancan.markers.lists import GeneLists
from pancan.markers.result import Evidence, Markers, Profiles
from pancan.questions.checking import check_questions
from pancan.questions.result import Answers, question_notes
from pancan.reference.identity import find_gene
from pancan.reference.versions import reference_versions
from pancan.report.drawing import Drawing, draw_ahead, prepare_drawing
from pancan.report.files import OUTPUT_FILES
from pancan.report.methods import all_assumed
from pancan.report.own_genes import own_genes
from pancan.report.staged import Staged
from pancan.runs import stages
from pancan.runs.ahead import load_ahead
from pancan.runs.annotated import AnnotatedCells
from pancan.runs.cache import Stage, StageCache
from pancan.runs.code import code_digest
from pancan.runs.folder import RunFolder
from pancan.runs.format import FORMAT_VERSION
from pancan.runs.keys import Described
from pancan.runs.libraries import package_versions
from pancan.runs.outputs import current_since, record_outputs
from pancan.runs.outside import gather_outside, with_outside
from pancan.runs.results import Results
from pancan.settings import Settings


class CellStages(NamedTuple):
    cohort: Stage[Cohort]
    clustering: Stage[Clustering]
    annotation: Stage[Annotation]
    profiles: Stage[Profiles]


class _GeneStages(NamedTuple):
    evidence: Stage[Evidence]
    by_rank: Stage[RankedEnrichment]
    markers: Stage[Markers]
    enrichment: Stage[Enrichment]


def run(manifest: Manifest, out: Path, settings: Settings, *, scheduler: str | None = None) -> Results:
    """Run what `out` does not already hold, then replace its report and tables all at once."""
    # Whatever can be wrong with the settings should surface before the heavy work.
    files, lists = file_checksums(settings), GeneLists.load(settings.filters)
    clinical = {manifest.clinical.name: file_digest(manifest.clinical)} if manifest.clinical else {}
    for gene in settings.report.genes:
        find_gene(gene)
    folder = RunFolder(out.resolve())
    _refuse_to_replace_inputs(manifest, folder)
    store = DatasetStore(folder.store / "datasets", code_digest("pancan.cohort.stage"))
    with start_workers(settings.threads, scheduler) as workers:
        inputs = fingerprint(manifest, workers, store.checksums)
        with folder.locked():
            folder.check_replaceable(OUTPUT_FILES)
            cache = StageCache(folder.store)
            cells = plan_cell_stages(manifest, inputs, store, settings, cache, workers)
            genes = _plan_gene_stages(cells, lists, settings, cache, workers)
            asked = _plan_answers(cells, manifest.clinical, lists, settings, cache, workers)

            if not cells.clustering.is_saved:
                load_ahead(workers)
                workers.when_idle(partial(prepare_drawing, workers))
            elif not all(stage.is_saved for stage in (*cells, *genes, asked)):
                prepare_drawing(workers)
            cohort = read_cohort(cells.cohort, inputs)
            traits = check_questions(settings.questions, cohort, manifest.clinical)
            _announce(traits.clinical.notes if traits.clinical else [])
            has_new_cells = not cells.profiles.is_saved
            by_cell = cells.clustering.result(), cells.annotation.result(), cells.profiles.result()
            ahead = draw_ahead(AnnotatedCells({}, cohort, *by_cell), workers) if has_new_cells else None
            markers, enrichment = _gene_results(genes, workers)
            answers = asked.result()
            _announce(question_notes(answers))

            described = {"manifest": inputs, "files": files | clinical}
            provenance = _provenance(settings, described, cache, enrichment, cohort.simulated)
            results = Results(provenance, cohort, *by_cell, markers, enrichment, answers)
            results = _publish(
                with_outside(results, gather_outside(folder)), settings, folder, cache, workers, ahead
            )
            cache.drop_unused()
            store.keep_only(inputs, settings.qc)
            return results


def plan_cell_stages(
    manifest: Manifest,
    inputs: dict[str, Any],
    store: DatasetStore,
    settings: Settings,
    cache: StageCache,
    workers: Workers,
) -> CellStages:
    """`inputs` is the manifest's fingerprint."""
    sources = Described(manifest, None), Described(inputs, without_notes(inputs)), Described(store, None)
    cohort = cache.add(
        stages.read, *sources, settings.qc, workers, rebuild=not store.holds(inputs, settings.qc)
    )
    clustering = cache.add(stages.cluster, cohort, settings.cluster, settings.seed, workers)
    if not clustering.is_saved and settings.cluster.method != "leiden":
        workers.aside(start_training_process)  # TensorFlow loads while the cells are read
    annotation = cache.add(stages.annotate, cohort, clustering, settings.seed, workers)
    profiles = cache.add(stages.profile, cohort, clustering, annotation, workers)
    return CellStages(cohort, clustering, annotation, profiles)


def _plan_gene_stages(
    cells: CellStages, lists: GeneLists, settings: Settings, cache: StageCache, workers: Workers
) -> _GeneStages:
    rules, seed = settings.markers, settings.seed
    # The evidence is not told how many genes will be taken, so another number reuses it.
    weighing = type(rules)(**rules.model_dump(exclude={"top_genes", "candidates"}))
    evidence = cache.add(
        stages.weigh, cells.cohort, cells.annotation, cells.profiles, weighing, seed, workers
    )
    by_rank = cache.add(stages.enrich_by_rank, evidence, settings.enrich, seed, workers)
    markers = cache.add(stages.select, evidence, lists, rules)
    top = cache.add(stages.enrich_top, evidence, rules.top_genes, settings.enrich)
    enrichment = cache.add(stages.enrich, markers, top, by_rank.awaited, settings.enrich)
    return _GeneStages(evidence, by_rank, markers, enrichment)


def _plan_answers(
    cells: CellStages,
    clinical: Path | None,
    lists: GeneLists,
    settings: Settings,
    cache: StageCache,
    workers: Workers,
) -> Stage[Answers]:
    """Each question is saved apart, so that one more leaves the others as they are."""
    rules = lists, settings.markers, settings.enrich, settings.seed, workers
    parts = [
        cache.add(
            stages.answer,
            question,
            clinical if question.group_column else None,
            *cells,
            *rules,
            part=f"question {number}",
        )
        for number, question in enumerate(settings.questions, start=1)
    ]
    return cache.add(stages.join_answers, *parts)


def read_cohort(stage: Stage[Cohort], inputs: dict[str, Any]) -> Cohort:
    cohort = with_notes(stage.result(), inputs)
    if not (cohort.cells["tissue"] == TUMOUR).any():
        raise InputError("The cohort has no tumour cells: all of its tissue is marked as normal.")
    _announce(all_assumed(cohort))
    return cohort


def _gene_results(genes: _GeneStages, workers: Workers) -> tuple[Markers, Enrichment]:
    if not genes.by_rank.is_saved:
        genes.evidence.result()
        workers.aside(genes.by_rank.result)
    markers, enrichment = genes.markers.result(), genes.enrichment.result()
    genes.evidence.unload()
    return markers, enrichment


def _publish(
    results: Results,
    settings: Settings,
    folder: RunFolder,
    cache: StageCache,
    workers: Workers,
    ahead: Drawing | None,
) -> Results:
    """Outputs that are still right stay, and only run.json is written."""
    with cache.scratch() as staged:
        if created := current_since(folder, results.provenance):
            own_genes(settings.report, results)  # for its notes
            cache.note_reuse("report")
            results = replace(results, provenance=results.provenance | {"created": created})
            folder.publish_run(staged, results.provenance)
        else:
            with cache.timed("report"):
                from pancan.report.exports import write_outputs  # slow to import, and not always needed

                write_outputs(
                    results, settings.report, staged=Staged(staged, folder), workers=workers, ahead=ahead
                )
            record_outputs(folder, results.provenance, folder.publish_run(staged, results.provenance))
    return results


def _refuse_to_replace_inputs(manifest: Manifest, folder: RunFolder) -> None:
    read = {entry.path.resolve() for entry in manifest.datasets if entry.path}
    if clashes := sorted(name for name in OUTPUT_FILES if folder.path / name in read):
        raise InputError(
            f"{folder.path / clashes[0]} is an input, and the run would replace it. Choose another folder."
        )


def _announce(notes: list[str]) -> None:
    for note in notes:
        console.print(f"Note: {note}")


def _provenance(
    settings: Settings, inputs: dict[str, Any], cache: StageCache, enrichment: Enrichment, simulated: bool
) -> dict[str, Any]:
    return {
        "format_version": FORMAT_VERSION,
        "pancan_version": __version__,
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "simulated": simulated,
        "seed": settings.seed,
        "settings": settings.model_dump(mode="json"),
        "inputs": inputs,
        "packages": package_versions(),
        "references": reference_versions() | enrichment.versions,
        "stages": cache.used,
        "stages_reused": cache.reused,
        "stage_seconds": cache.seconds,
    }
