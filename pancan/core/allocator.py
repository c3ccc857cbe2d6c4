"""Has the C library keep freed memory for the next array. Only a process that is pancan's own may ask."""

import ctypes
import platform

# glibc's numbers for these settings, from malloc.h, and their values in bytes.
_SETTINGS = {
    -1: 256 << 20,  # M_TRIM_THRESHOLD: this much may lie free
    -2: 64 << 20,  # M_TOP_PAD: a thread's whole heap, which then is never given up
    -3: 32 << 20,  # M_MMAP_THRESHOLD: smaller arrays come from the heap; glibc allows no more
}


def keep_freed_memory() -> None:
    """Each shard's arrays would otherwise go back to the system, and be zeroed and mapped in again."""
    if platform.libc_ver()[0] == "glibc":
        for setting, value in _SETTINGS.items():
            ctypes.CDLL(None).mallopt(setting, value)
