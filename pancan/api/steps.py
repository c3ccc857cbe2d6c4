"""The job's steps, one at a time, on an AnnData. They run the stages of `pipeline`, and save no run."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from anndata import AnnData

from pancan.api.annotating import annotated, own_settings
from pancan.api.inputs import clinical_file
from pancan.cohort.result import MALIGNANT
from pancan.cohort.vocabulary import fold
from pancan.core.calls import public
from pancan.core.progress import console
from pancan.core.workers import start_workers
from pancan.errors import InputError
from pancan.markers.evidence import weigh_evidence
from pancan.markers.lists import GeneLists
from pancan.markers.result import Markers
from pancan.markers.selection import select_markers
from pancan.questions.asking import Asking
from pancan.questions.checking import check_questions
from pancan.questions.result import Answers, question_notes
from pancan.questions.settings import Question
from pancan.questions.stage import answer_questions
from pancan.runs.annotated import AnnotatedCells
from pancan.settings import Settings


@public
def annotate_cells(
    adata: AnnData,
    *,
    cancer: str | None = None,
    cancer_column: str | None = None,
    patient_column: str | None = None,
    tissue_column: str | None = None,
    batch_column: str | None = None,
    layer: str | None = None,
    settings: Settings | Mapping[str, Any] | None = None,
    **fields: Any,
) -> AnnotatedCells:
    """Check the cells' quality, cluster them, name their lineages and call the malignant ones.

    The result's `cells` is the table, and its `add_to(adata)` writes that back.

    adata: human counts, TPM or log values of all genes, not only the variable ones. It is not changed.
    cancer: the cancer of all cells, such as "lung".
    cancer_column: the column of `obs` that has each cell's cancer, in place of `cancer`.
    patient_column: the column that names the patients. Without it, all cells are one patient's.
    tissue_column: the column that tells tumour from normal tissue. Without it, all is tumour tissue.
    batch_column: the column that names the batches which clustering should correct for.
    layer: the matrix to use. By default, the counts are found in `X`, `raw` or the layers.
    settings: as for `run`.
    fields: any other field of a manifest's entry, such as `study_column` or `cell_type_column`.
    """
    fields |= {
        "cancer": cancer,
        "cancer_column": cancer_column,
        "patient_column": patient_column,
        "tissue_column": tissue_column,
        "batch_column": batch_column,
        "layer": layer,
    }
    return annotated(adata, fields, settings)


@public
def find_markers(
    data: AnnData | AnnotatedCells, *, settings: Settings | Mapping[str, Any] | None = None, **fields: Any
) -> Markers:
    """Rank the genes that mark malignant cells against normal ones, in each cancer and across cancers.

    The result is a run's `markers`: `reported` has the candidates, and `evidence` every detected gene.

    data: an AnnData, which is annotated first and not changed, or the result of `annotate_cells` or `run`.
    settings: for an AnnData, as for `run`. Annotated cells keep their own.
    fields: for an AnnData, `cancer`, `patient_column` and the other arguments of `annotate_cells`.
    """
    cells = annotated(data, fields, settings)
    own = own_settings(cells)
    with start_workers(own.threads) as workers:
        evidence = weigh_evidence(
            cells.cohort, cells.annotation, cells.profiles, own.markers, seed=own.seed, workers=workers
        )
        return select_markers(evidence, GeneLists.load(own.filters), own.markers)


@public
def compare_cells(
    data: AnnData | AnnotatedCells,
    *,
    population: str = MALIGNANT,
    group_column: str | None = None,
    case: Sequence[str] = (),
    reference: Sequence[str] = (),
    covariates: Sequence[str] = (),
    cancer: str | None = None,
    clinical: str | Path | pd.DataFrame | None = None,
    settings: Settings | Mapping[str, Any] | None = None,
    **fields: Any,
) -> Answers:
    """Rank the genes of one contrast, with patients as the replicates. The result's `genes` is the table.

    With a `group_column`, the population is compared between two groups of patients or samples. Without,
    a population such as fibroblasts is compared with the tumour's other cells and normal references.

    data: an AnnData, which is annotated first and not changed, or the result of `annotate_cells` or `run`.
    population: `malignant`, a lineage, a cell type of `cell_type_column`, "cluster 7", or `all`.
    group_column: the column of `obs`, or of `clinical`, that has the groups.
    case: its values for the group of interest. A positive log2 fold change is a rise in this group.
    reference: its values for the group to compare with; by default all others.
    covariates: columns to adjust for.
    cancer: the cancer to ask in; by default each. Of an AnnData without `cancer_column`, the cells' cancer.
    clinical: a table, or its file, with a row for each patient or sample.
    settings: for an AnnData, as for `run`. Annotated cells keep their own.
    fields: for an AnnData, `patient_column` and the other arguments of `annotate_cells`.
    """
    asked = {"group_column": group_column, "case": case, "reference": reference, "covariates": covariates}
    asked |= {"name": group_column or population, "population": population, "cancer": cancer}
    question = Question.parse(asked, source="compare_cells")
    if group_column is None and fold(population) == MALIGNANT:
        raise InputError(
            "Give a group_column or a population. For malignant against normal, use find_markers."
        )
    if isinstance(data, AnnData) and not fields.get("cancer_column"):
        fields["cancer"] = cancer
    with clinical_file(clinical) as table:
        cells = annotated(data, fields, settings, [question], table)
        return ask(cells, [question.model_dump()], clinical=table)


@public
def ask(
    results: AnnotatedCells,
    questions: Sequence[Mapping[str, Any]],
    *,
    clinical: str | Path | pd.DataFrame | None = None,
) -> Answers:
    """Answer several questions at once, with the run's own settings, and leave its folder as it is.

    results: from `run`, `load_results` or `annotate_cells`.
    questions: each with the fields of a question in the settings.
    clinical: a table, or its file, with a row for each patient or sample.
    """
    if not questions:
        raise InputError("questions: the list is empty.")
    results.require_values()
    settings = own_settings(results, questions)
    with clinical_file(clinical) as table:
        traits = check_questions(settings.questions, results.cohort, table)
    stages = results.cohort, results.clustering, results.annotation, results.profiles
    rules = GeneLists.load(settings.filters), settings.markers, settings.enrich
    with start_workers(settings.threads) as workers:
        answers = answer_questions(
            settings.questions, Asking(*stages, traits, *rules, settings.seed, workers)
        )
    for note in [*(traits.clinical.notes if traits.clinical else []), *question_notes(answers)]:
        console.print(f"Note: {note}")
    return answers
