"""The names of the files that a run leaves, and what its tables hold."""

from collections.abc import Callable

import pandas as pd

from pancan.markers.result import CANDIDATE, KNOWN
from pancan.runs.folder import REPORT_FILE, RUN_FILE
from pancan.runs.results import Results

WORKBOOK_FILE, FIGURES, CELLS_FILE, CELL_TABLE = (
    "candidates.xlsx",
    "figures",
    "cells.h5ad",
    "tables/cells.tsv.gz",
)
OUTSIDE_TABLES = ("confirmation", "confirmed_shares", "programs", "targets")
TABLES: dict[str, Callable[[Results], pd.DataFrame]] = {
    "genes": lambda run: run.markers.genes,
    "candidates": lambda run: run.markers.reported[run.markers.reported["fate"] == CANDIDATE],
    "known": lambda run: run.markers.reported[run.markers.reported["fate"] == KNOWN],
    "near_misses": lambda run: run.markers.near_misses,
    "comparisons": lambda run: run.markers.comparisons,
    "go": lambda run: run.enrichment.go,
    "distinctive_go": lambda run: run.enrichment.distinctive,
    "gsea": lambda run: run.enrichment.gsea,
    "cluster_markers": lambda run: run.profiles.clusters.markers,
    "questions": lambda run: run.questions.genes,
    "question_designs": lambda run: run.questions.designs,
    "question_shares": lambda run: run.questions.shares,
    "question_go": lambda run: run.questions.go,
    "copy_number": lambda run: run.annotation.copy_number,
}
OUTPUT_FILES = (
    RUN_FILE,
    REPORT_FILE,
    WORKBOOK_FILE,
    CELLS_FILE,
    CELL_TABLE,
    *(f"tables/{name}.tsv" for name in (*TABLES, *OUTSIDE_TABLES)),
)
