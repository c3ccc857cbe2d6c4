"""A file is kept only while it would come out the same."""

import shutil
from dataclasses import replace

import pytest

from pancan.core.workers import start_workers
from pancan.report.drawing import draw_ahead
from pancan.report.exports import write_outputs
from pancan.report.settings import ReportSettings
from pancan.report.staged import Staged
from pancan.runs.folder import RunFolder
from pancan.runs.loading import load_results


@pytest.fixture
def write(tmp_path):
    """Publishes one file with this text, unless it can be kept. Tells whether it was."""
    run = RunFolder(tmp_path)
    run.store.mkdir()

    def write_one(text, *, publish=True):
        folder = run.store / "staged"
        folder.mkdir()
        staged = Staged(folder, run)
        if not (kept := staged.keep(["file"], text)):
            (folder / "file").write_text(text)
        staged.remember()
        assert (folder / "file").read_text() == text
        if publish:
            run.publish(folder)
        shutil.rmtree(folder)
        return kept

    return write_one


def test_a_file_is_kept_until_its_source_changes(write):
    assert [write(text) for text in ("a", "a", "a", "b", "b")] == [False, True, True, False, True]


def test_a_deleted_or_edited_file_is_made_again(write, tmp_path):
    write("a")
    (tmp_path / "file").unlink()
    assert not write("a")
    (tmp_path / "file").write_text("edited")
    assert not write("a", publish=False)


def test_a_run_that_ends_before_publishing_does_not_pass_the_old_file_off_as_new(write):
    write("old")
    write("newer", publish=False)
    assert not write("newer")


def test_kept_outputs_equal_fresh_ones_and_only_changed_ones_are_made(small_run, tmp_path):
    def published(results, name, early=False):
        run = RunFolder(tmp_path / name)
        (run.store / "staged").mkdir(parents=True, exist_ok=True)
        with start_workers(1) as workers:
            ahead = draw_ahead(results, workers) if early else None
            staged = Staged(run.store / "staged", run)
            write_outputs(results, ReportSettings(), staged=staged, workers=workers, ahead=ahead)
        files = run.publish(run.store / "staged")
        shutil.rmtree(run.store / "staged")
        return files, {name: (run.path / name).stat().st_mtime_ns for name in files}

    _, before = published(load_results(small_run), "again")
    results = load_results(small_run)
    reported, cancer = results.markers.reported, results.markers.scopes.index[1]
    best = reported.query("scope == @cancer and fate == 'candidate'")["gene"].iloc[0]
    results = replace(results, markers=replace(results.markers, reported=reported[reported["gene"] != best]))
    (checksums, after), (fresh, _) = (
        published(results, "again", early=True),
        published(results, "fresh", early=True),
    )

    kept = {name for name in after if after[name] == before.get(name)}
    assert {"figures/cluster-maps.png", "figures/lineage-markers.svg", "tables/cells.tsv.gz"} < kept
    assert not {"cells.h5ad", "figures/upset.png", f"figures/gene-maps-1-{cancer}.svg"} & kept
    assert {name: checksums[name] for name in kept} == {name: fresh[name] for name in kept}
