"""When freed memory goes back to the system. Fresh memory costs more than most of the work done in it."""

import ctypes
import platform

# glibc's numbers for these settings, from malloc.h, and their values.
_SETTINGS = {
    -1: 256 << 20,  # M_TRIM_THRESHOLD: this much may lie free
    -2: 64 << 20,  # M_TOP_PAD: the heap grows by this much at a time
    -3: 32 << 20,  # M_MMAP_THRESHOLD: smaller arrays come from the heap; glibc allows no more
    -8: 1,  # M_ARENA_MAX: what one thread has freed can serve another
}
_CROWDED = 1200 << 20  # bytes in use: the largest stages add as much again


def keep_freed_memory() -> None:
    """For the next shard's arrays. This cannot be undone, so only a process that is pancan's own may ask."""
    if platform.libc_ver()[0] == "glibc":
        for setting, value in _SETTINGS.items():
            ctypes.CDLL(None).mallopt(setting, value)


def release_freed_memory() -> None:
    """Between stages, in a large run: what one has freed seldom has the sizes that the next one needs."""
    import psutil
    import pyarrow

    if psutil.Process().memory_info().rss > _CROWDED:
        pyarrow.default_memory_pool().release_unused()
        if platform.libc_ver()[0] == "glibc":
            ctypes.CDLL(None).malloc_trim(0)
