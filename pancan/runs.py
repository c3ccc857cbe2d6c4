"""Opens a saved run, and draws its report again without the input files."""

from collections.abc import Sequence
from pathlib import Path
from typing import get_type_hints

from pancan.report.settings import ReportSettings
from pancan.results import Results
from pancan.second_process import preload
from pancan.store.cache import StageCache, stage_name
from pancan.store.folder import RunFolder
from pancan.store.records import load_record
from pancan.workers import start_workers

DRAWING = "pancan.report.figures.catalogue"


def load_results(folder: str | Path) -> Results:
    """All tables and stage results of the finished run in `folder`."""
    run = RunFolder(Path(folder).resolve())
    provenance = run.provenance()
    kinds = {field: kind for field, kind in get_type_hints(Results).items() if field != "provenance"}
    with run.reading():
        return Results(
            provenance,
            **{field: load_record(kind, run.stage(stage_name(kind))) for field, kind in kinds.items()},
        )


def rebuild_report(folder: str | Path, genes: Sequence[str] = ()) -> Path:
    """Replace the report, figures and workbook; `genes` get cards besides those of the run's settings."""
    from pancan.report.stage import write_report

    run = RunFolder(Path(folder).resolve())
    saved = run.provenance()["settings"]
    wanted = saved["report"] | {"genes": [*saved["report"]["genes"], *genes]}
    settings = ReportSettings.parse(wanted, source="--genes")
    with (
        run.locked(),
        StageCache(run.store).scratch() as staged,
        start_workers(saved["threads"]) as workers,
    ):
        workers.aside(preload, DRAWING)
        write_report(load_results(run.path), settings, folder=staged, workers=workers)
        run.publish(staged)
    return run.path / "report.html"
