"""The cores and memory that this process may use, under a container's or batch queue's limits."""

import ctypes
import math
import os
import platform
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_MEMBERSHIPS, _CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def usable_cores() -> int:
    """Those that the process may run on, or fewer if it has a quota of CPU time."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    quotas = [*_limits("", "cpu.max"), *_limits("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us")]
    return min([cores or 1, *(math.ceil(time / period) for time, period in quotas)])


def usable_memory() -> int:
    """Bytes: the machine's, or fewer under a cgroup or `ulimit -v`."""
    import psutil

    limits = [psutil.virtual_memory().total]
    for found in (_limits("", "memory.max"), _limits("memory", "memory.limit_in_bytes")):
        limits += [limit for (limit,) in found]
    if hasattr(psutil, "RLIMIT_AS"):
        limits.append(psutil.Process().rlimit(psutil.RLIMIT_AS)[0])
    return min(limit for limit in limits if limit > 0)


def release_free_memory() -> None:
    """Hand the C library's free memory back to the system. glibc would keep what threads freed."""
    if platform.system() == "Linux" and platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def _limits(controller: str, *files: str) -> Iterator[list[int]]:
    """The numbers in some files of this process's cgroup and of each above it, where they are set.

    Version 2 has one tree, whose controller is "". Version 1 has a tree for each controller.
    """
    memberships = _MEMBERSHIPS.read_text().splitlines() if _MEMBERSHIPS.exists() else []
    for _, controllers, group in (line.split(":", 2) for line in memberships):
        if controller in controllers.split(","):
            for folder in (Path(group.lstrip("/")), *Path(group.lstrip("/")).parents):
                with suppress(OSError, ValueError):  # no such file, or "max"
                    texts = ((_CGROUPS / controller / folder / name).read_text() for name in files)
                    numbers = [int(number) for text in texts for number in text.split()]
                    if numbers[0] > 0:
                        yield numbers
