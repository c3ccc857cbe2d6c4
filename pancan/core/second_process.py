"""A second local process for work that holds the interpreter, which threads cannot share."""

import atexit
import gc
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from loky import ProcessPoolExecutor

Submit = Callable[..., Future[Any]]


@contextmanager
def second_process() -> Iterator[Submit]:
    pool = one_process()
    try:
        yield pool.submit
    finally:
        pool.shutdown(kill_workers=True)


def one_process(idle_seconds: float | None = None) -> ProcessPoolExecutor:
    """It starts with the first task, and again with the next if it has ended after `idle_seconds`."""
    threads = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
    return ProcessPoolExecutor(
        1, timeout=idle_seconds, initializer=_follow, initargs=(os.getpid(),), env=threads
    )


def preload(module: str) -> None:
    """A first task, so that the imports are done by the time that they are needed."""
    import_module(module)


def _follow(parent: int) -> None:
    """A killed run must not leave a process behind that still writes to its folder."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent too, which decides
    gc.set_threshold(100_000, 20, 100)  # imports make many lasting objects, which need no sweeping
    atexit.register(os._exit, 0)  # the parent need not wait while large libraries are unloaded
