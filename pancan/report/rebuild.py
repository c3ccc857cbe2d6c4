"""Draws a saved run's report again, without the input files."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from pancan.core.calls import public
from pancan.core.workers import start_workers
from pancan.report.drawing import prepare_drawing
from pancan.report.settings import ReportSettings
from pancan.report.stage import write_report
from pancan.report.staged import Staged
from pancan.runs.cache import StageCache
from pancan.runs.folder import REPORT_FILE, RunFolder
from pancan.runs.loading import load_results
from pancan.runs.outside import gather_outside, with_outside
from pancan.runs.results import Results


@public
def rebuild_report(folder: str | Path, genes: Sequence[str] = ()) -> Path:
    """Replace the report, figures and workbook, and take in any public evidence fetched since the run.

    folder: a finished run.
    genes: get cards besides those of the run's settings.
    """
    run = RunFolder(Path(folder).resolve())
    with redrawing(run, genes) as (results, draw):
        draw(results)
    return run.path / REPORT_FILE


@contextmanager
def redrawing(run: RunFolder, genes: Sequence[str]) -> Iterator[tuple[Results, Callable[[Results], None]]]:
    """Gives the saved results, and a call that draws results. They are published when the block ends."""
    saved = run.provenance()["settings"]
    wanted = saved["report"] | {"genes": [*saved["report"]["genes"], *genes]}
    settings = ReportSettings.parse(wanted, source="--genes")
    with (
        run.locked(),
        StageCache(run.store).scratch() as staged,
        start_workers(saved["threads"]) as workers,
    ):
        drawn = {}

        def draw(results: Results) -> None:
            outputs = Staged(staged, run)
            write_report(results, settings, staged=outputs, workers=workers)
            outputs.remember()
            run.check_replaceable(p.relative_to(staged).as_posix() for p in staged.rglob("*") if p.is_file())
            drawn.update(results.provenance)

        prepare_drawing(workers)
        yield with_outside(load_results(run.path), gather_outside(run)), draw
        run.publish_run(staged, None if drawn == run.provenance() else drawn, added_to=["tables"])
