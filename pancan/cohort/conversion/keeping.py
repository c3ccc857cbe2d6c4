"""One dataset's cells after QC, with their labels."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import feather

from pancan.cohort.conversion.tasks import Converted, Plan, joined
from pancan.cohort.labels import arrow_labels, constant
from pancan.cohort.platforms import PLATFORM_LABELS, infer_platforms
from pancan.cohort.qc import judge_cells
from pancan.cohort.settings import QCSettings
from pancan.cohort.survey import Survey
from pancan.errors import InputError


def keep_cells(
    survey: Survey, plan: Plan, blocks: list[Converted], settings: QCSettings
) -> tuple[pa.Table, dict[str, Any]]:
    """The cells that pass, and what `Cohort.datasets` says of the reading.

    A cell has its `file_row` among all of the file's cells, and its `own_row` among the wanted ones.
    """
    _require_one_scale(survey, np.sum([block.scales for block in blocks], axis=0))
    cells = pd.DataFrame(joined([block.cells for block in blocks]))
    verdict = judge_cells(cells, settings, int(survey.measured.sum()))
    if not verdict.kept.any():
        raise InputError(
            f"{survey.entry.origin}: none of its {len(cells):,} cells passes QC. The best has "
            f"{cells['genes_detected'].max():,} genes, and {verdict.figures['min_genes']:,} are needed."
        )
    rows = np.flatnonzero(verdict.kept).astype(np.int32)
    labels, kept = feather.read_table(survey.label_file, use_threads=False).take(rows), cells.iloc[rows]
    shards = np.repeat(np.arange(len(blocks)), [len(block.cells["row"]) for block in blocks])
    columns = {
        **dict(zip(labels.column_names, labels.columns, strict=True)),
        **{name: kept[name].to_numpy() for name in ("total", "genes_detected", "mito_share", "row")},
        "shard": arrow_labels(pd.Categorical.from_codes(shards[rows], [block.shard for block in blocks])),
        "dataset": arrow_labels(constant(survey.entry.name, len(rows))),
        "file_row": np.flatnonzero(survey.wanted)[rows].astype(np.int32),
        "own_row": rows,
    }
    if labels["platform"].null_count:
        given = labels.select(PLATFORM_LABELS).to_pandas(use_threads=False)
        columns["platform"] = arrow_labels(infer_platforms(given, kept, plan.kind))
    return pa.table(columns), {
        "format": survey.format,
        "values": plan.kind,
        "layer": survey.layer,
        "features": int(survey.genes.is_gene.sum()),
        "mapping_rate": survey.genes.mapping_rate,
        "notes": " ".join([*survey.notes, *plan.doubts, *verdict.notes]),
        **verdict.figures,
        "removed_by_manifest": int((~survey.wanted).sum()),
    }


def _require_one_scale(survey: Survey, scales: np.ndarray) -> None:
    whole, logged = scales
    if survey.entry.values is None and min(whole, logged) > 0.01 * (whole + logged):
        raise InputError(
            f"{survey.entry.origin}: {whole:,} cells hold counts and {logged:,} seem to hold log values. "
            "Split it into datasets with keep_column, or set `values` if all are on one scale."
        )
