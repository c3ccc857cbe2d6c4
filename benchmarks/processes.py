"""Times a whole process."""

import subprocess
import sys
import time
from contextlib import suppress
from threading import Thread

import psutil

PANCAN = (sys.executable, "-m", "pancan")


def timed(label: str, *command: object) -> float:
    """Prints the wall time, and the largest sum of resident sizes over the process and its children."""
    start, sizes = time.perf_counter(), [0]
    process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)

    def watch() -> None:
        while process.returncode is None:
            with suppress(psutil.Error):
                sizes.append(sum(p.memory_info().rss for p in (process, *process.children(recursive=True))))
            time.sleep(0.2)

    Thread(target=watch, daemon=True).start()
    outcome = f"FAILED ({process.returncode})" if process.wait() else ""
    seconds = time.perf_counter() - start
    print(f"{label:<52}{seconds:7.1f} s{max(sizes) / 1e9:7.2f} GB {outcome}", flush=True)
    return seconds
