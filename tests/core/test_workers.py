"""Work goes to as many workers as a cluster has at the time."""

import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from distributed import LocalCluster

from pancan.core.workers import start_workers

pytestmark = pytest.mark.filterwarnings("ignore:Port 8787")


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_cluster_is_followed_as_it_grows_and_shrinks(tmp_path):
    def held(number):
        (tmp_path / f"started-{number}").touch()
        while not (tmp_path / f"free-{number}").exists():
            time.sleep(0.02)
        return number

    def free(numbers):
        for number in numbers:
            (tmp_path / f"free-{number}").touch()

    def started():
        return len(list(tmp_path.glob("started-*")))

    options = {"n_workers": 0, "threads_per_worker": 4, "host": "127.0.0.1", "dashboard_address": None}
    with (
        LocalCluster(**options) as cluster,
        start_workers(1, cluster.scheduler_address) as workers,
        ThreadPoolExecutor(1) as caller,
    ):
        try:
            results = caller.submit(list, workers.map(held, range(60), "Waiting"))
            wait_until(lambda: len(cluster.scheduler.tasks) == 5)  # submitted before any worker has joined
            cluster.scale(3)
            wait_until(lambda: started() == 12)  # every thread is busy, though no task has ended
            wait_until(lambda: len(cluster.scheduler.tasks) == 25)

            cluster.scale(1)
            wait_until(lambda: len(cluster.scheduler.workers) == 1)
            free(range(30))
            wait_until(lambda: (tmp_path / "started-30").exists() and len(cluster.scheduler.tasks) <= 9)
        finally:
            free(range(60))
        assert results.result(60) == list(range(60))


def test_threads_give_results_in_order_and_run_only_a_little_ahead():
    taken = []
    items = (taken.append(number) or number for number in range(100))
    with start_workers(2) as workers:
        results = workers.in_threads(lambda number: time.sleep(0.01 * (number == 0)) or number, items)
        assert (next(results), len(taken)) == (0, 5)
        assert list(results) == list(range(1, 100))


def test_put_off_work_starts_once_and_only_with_a_core_to_spare():
    for threads, expected in ((1, []), (2, ["loaded"])):
        done = []
        with start_workers(threads) as workers:
            workers.when_idle(partial(done.append, "loaded"))
            assert done == []
            workers.use_idle_core()
            workers.use_idle_core()
            wait_until(lambda done=done, expected=expected: done == expected)
