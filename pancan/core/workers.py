"""Runs a pure function over shards, in threads or on a Dask cluster."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, TypeVar

import pyarrow
from threadpoolctl import threadpool_limits

from pancan.core.progress import progress
from pancan.core.second_process import Submit, second_process
from pancan.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

_RECOUNT_SECONDS = 0.5  # a worker that joins during a long task gets work after this at the latest


@dataclass(frozen=True)
class Workers:
    local: Executor
    threads: int
    second_process: Submit | None = None  # None where only one local core may be used
    cluster: Any = None  # a Dask client
    _put_off: list[Callable[[], object]] = field(default_factory=list)

    def aside(self, task: Callable[[], Result], *, holds_interpreter: bool = False) -> Future[Result]:
        """Runs one task on this machine beside the caller, or first, where only one core may be used.

        A task that `holds_interpreter` would gain nothing from a thread, and goes to the second process.
        """
        if self.second_process and holds_interpreter:
            return self.second_process(task)
        if self.second_process:
            thread = ThreadPoolExecutor(1)
            started = thread.submit(task)
            thread.shutdown(wait=False)
            return started
        done: Future[Result] = Future()
        done.set_result(task())
        return done

    def when_idle(self, task: Callable[[], object]) -> None:
        """Keeps a task that only saves time later, such as an import, for `use_idle_core`."""
        if self.second_process:
            self._put_off.append(task)

    def use_idle_core(self) -> None:
        """Starts those tasks. Call it before work that keeps only one core busy."""
        while self._put_off:
            self.aside(self._put_off.pop(0))

    def map(
        self, task: Callable[[Item], Result], items: Sequence[Item], description: str
    ) -> Iterable[Result]:
        """Results in the order of `items`, so that sums do not depend on timing.

        A task must be picklable and safe to run twice: a cluster repeats the work of a lost worker.
        """
        if self.cluster is None:
            results = self.in_threads(task, items)
        else:
            results = _in_order(self.cluster.get_executor(pure=False), self._cluster_slots, task, items)
        return progress(results, description, total=len(items))

    def in_threads(self, task: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Like `map`, but always in this process, for tasks on its memory. A task must not call either."""
        return _in_order(self.local, lambda: self.threads, task, items)

    def _cluster_slots(self) -> int:
        """Asked for again and again, since workers come and go. Tasks should be waiting for the first."""
        return max(sum(self.cluster.nthreads().values()), 2)


def _in_order(
    executor: Executor, count_slots: Callable[[], int], task: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[Result]:
    """Only a few tasks for each slot run ahead of the consumer, so waiting results cannot fill the memory."""
    waiting = iter(items)
    pending: deque[Future[Result]] = deque()
    while True:
        room = max(2 * count_slots() + 1 - len(pending), 0)
        pending.extend(executor.submit(task, item) for item in islice(waiting, room))
        if not pending:
            return
        if wait([pending[0]], _RECOUNT_SECONDS).done:
            yield pending.popleft().result()


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def start_workers(threads: int | None = None, scheduler: str | None = None) -> Iterator[Workers]:
    """At most `threads` local cores are busy."""
    threads = threads or available_cores()
    with ExitStack() as stack:
        # Whole tasks run side by side; threaded linear algebra would round differently for each count.
        stack.enter_context(threadpool_limits(1))
        stack.callback(pyarrow.set_cpu_count, pyarrow.cpu_count())
        pyarrow.set_cpu_count(threads)
        cluster = None if scheduler is None else stack.enter_context(_connect(scheduler))
        local = stack.enter_context(ThreadPoolExecutor(threads))
        yield Workers(local, threads, stack.enter_context(second_process()) if threads > 1 else None, cluster)


def _connect(scheduler: str) -> Any:
    try:
        from distributed import Client

        return Client(scheduler, timeout=10, set_as_default=False)
    except ImportError:
        raise InputError("--scheduler needs Dask: install pancan with its 'dask' extra.") from None
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler}: {error}") from None
