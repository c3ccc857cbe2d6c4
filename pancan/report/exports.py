"""The files that a run leaves for people and scripts."""

from functools import partial

from pancan.core.tables import write_table
from pancan.core.workers import Workers
from pancan.report.cells_file import chosen_genes, write_cells_file
from pancan.report.drawing import Drawing
from pancan.report.files import CELL_TABLE, CELLS_FILE, TABLES
from pancan.report.settings import ReportSettings
from pancan.report.stage import write_report
from pancan.report.staged import Staged
from pancan.runs.code import code_digest
from pancan.runs.results import Results

_CELL_COLUMNS = ["dataset", "cell", "cancer", "patient", "cluster", "entropy", "outlier", "malignant"]
_MORE_CELL_COLUMNS = [
    *("call_source", "lineage", "cnv_score", "doublet", "tissue", "study", "cell_type", "platform"),
    *("subcluster", "cluster_name", "subcluster_name", "tumour_share", "section", "spatial_x", "spatial_y"),
]


def write_outputs(
    results: Results,
    settings: ReportSettings,
    *,
    staged: Staged,
    workers: Workers,
    ahead: Drawing | None = None,
) -> None:
    # The report waits on the second process, and the exports mostly on the disk.
    report = workers.aside(
        partial(write_report, results, settings, staged=staged, workers=workers, ahead=ahead)
    )
    try:
        _write_exports(results, staged, workers)
    finally:
        report.result()
    staged.remember()


def _write_exports(results: Results, staged: Staged, workers: Workers) -> None:
    folder = staged.folder
    (folder / "tables").mkdir(exist_ok=True)
    for name, table_of in TABLES.items():
        write_table(table_of(results), folder / "tables" / f"{name}.tsv")
    cells, genes = results.cells[[*_CELL_COLUMNS, *_MORE_CELL_COLUMNS]], chosen_genes(results)
    made_from = (
        [results.provenance["stages"][name] for name in ("cohort", "clustering")],
        (results.cohort.title, results.clustering.cells, results.annotation.cells, results.cluster_names),
        code_digest(__name__),
    )
    if not staged.keep([CELL_TABLE], made_from):
        write_table(cells, folder / CELL_TABLE)
    if not staged.keep([CELLS_FILE], (made_from, genes)):
        write_cells_file(results, cells, genes, folder / CELLS_FILE, workers)
