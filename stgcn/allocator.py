"""A setting of the C allocator that makes work on large tensors faster."""

import ctypes
import platform


def keep_freed_memory() -> None:
    """Stop glibc handing each step's tensors back to the system and faulting them in again: a quarter of the time."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        ctypes.CDLL(None).mallopt(trim_threshold, 1 << 30)
        ctypes.CDLL(None).mallopt(mmap_threshold, 32 << 20)
