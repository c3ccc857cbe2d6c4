"""Trains in a process of its own, because TensorFlow cannot be set up twice.

Its threads, its log level, Keras's back end and any GPU memory are fixed once it has run. A caller's own
TensorFlow would otherwise be left with pancan's settings, or change pancan's results with its own.
"""

import os
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor
from contextlib import nullcontext
from importlib import import_module
from multiprocessing import current_process
from typing import Any, TypeVar

from pancan.cluster.network.backend import quick_import
from pancan.core.second_process import one_process

Result = TypeVar("Result")

IDLE_SECONDS = 300  # the next fit of a session is spared the import, and the memory still comes back

_pools: dict[int, Executor] = {}  # by process id, since a forked copy cannot use its parent's


def in_training_process(task: Callable[..., Result], *arguments: Any) -> Result:
    if current_process().daemon:  # a worker of a pool, which may start no process
        return task(*arguments)
    try:
        try:
            started = _pool().submit(task, *arguments)
        except BrokenExecutor:  # it was killed while idle
            stop_training_process()
            started = _pool().submit(task, *arguments)
        return started.result()
    except (KeyboardInterrupt, BrokenExecutor):
        stop_training_process()
        raise


def start_training_process() -> None:
    """Returns once TensorFlow is loaded there."""
    in_training_process(_load_trainer, os.getpid())


def _load_trainer(caller: int) -> None:
    with nullcontext() if os.getpid() == caller else quick_import():
        import_module("pancan.cluster.network.trainer")


def stop_training_process(*, at_once: bool = True) -> None:
    """Unless `at_once`, it first finishes what another thread has asked of it."""
    if pool := _pools.pop(os.getpid(), None):
        pool.shutdown(wait=at_once, kill_workers=at_once)  # type: ignore[call-arg]


def _pool() -> Executor:
    return _pools.get(os.getpid()) or _pools.setdefault(os.getpid(), one_process(IDLE_SECONDS))
