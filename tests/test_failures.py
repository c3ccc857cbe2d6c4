"""Killed runs and lost workers."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from distributed import Client, LocalCluster, WorkerPlugin

import pancan
from pancan.core.folders import STORE


def test_runs_killed_at_random_points_resume_to_the_same_tables(
    small_manifest, small_run, tmp_path, tables_of
):
    out = tmp_path / "run"
    command = [sys.executable, "-m", "pancan", "run", small_manifest, "-o", out]
    rng, kills, resumed = np.random.default_rng(0), 0, 0
    while kills < 20:
        with subprocess.Popen(command, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL) as process:
            # Each line is a finished stage; waiting for some spreads the kills over the whole run.
            for _ in range(rng.integers(0, 8)):
                process.stderr.readline()
            try:
                assert process.wait(rng.uniform(0, 1.5)) == 0
            except subprocess.TimeoutExpired:
                process.kill()
                kills += 1
        if (out / "run.json").exists() or (out / "report.html").exists():
            assert tables_of(out) == tables_of(small_run)
        if kills % 10 == 0 and out.exists():
            resumed += len(pancan.run(small_manifest, out).provenance["stages_reused"])
            assert tables_of(out) == tables_of(small_run)
            assert not list((out / STORE).glob("partial-*"))
            shutil.rmtree(out)
    assert resumed > 0


@pytest.mark.parametrize("output", ["cells.h5ad", "report.html"])
def test_a_full_disk_gives_a_message_and_leaves_the_earlier_run(
    small_manifest, small_run, tmp_path, tables_of, output
):
    resource = pytest.importorskip("resource")
    out = shutil.copytree(small_run, tmp_path / "run")
    room = int(0.9 * (out / output).stat().st_size)
    (out / output).unlink()
    result = subprocess.run(
        [sys.executable, "-m", "pancan", "run", small_manifest, "-o", out],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        capture_output=True,
        text=True,
    )
    assert (result.returncode, "Traceback" in result.stderr) == (1, False)
    assert "File too large" in result.stderr
    assert tables_of(out) == tables_of(small_run)
    assert len(pancan.load_results(out).cells) > 0


@pytest.mark.filterwarnings("ignore:Port 8787")
def test_a_dask_cluster_gives_the_same_tables_when_a_worker_dies(
    small_manifest, small_run, tmp_path, tables_of
):
    died = tmp_path / "died"

    class DiesOnce(WorkerPlugin):
        def transition(self, key, start, finish, **_):
            in_a_stage = any((tmp_path / STORE).glob("partial-*"))
            if finish == "executing" and in_a_stage and not died.exists():
                died.touch()
                os._exit(1)

    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        client.register_plugin(DiesOnce())
        pancan.run(small_manifest, tmp_path, scheduler=cluster.scheduler_address)
    assert died.exists()
    assert tables_of(tmp_path) == tables_of(small_run)
