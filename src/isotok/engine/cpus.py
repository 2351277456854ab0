"""How many CPUs this process may use, by its affinity and by a container's quota."""

import os
from collections.abc import Iterator
from functools import cache


def usable_cpus() -> int:
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min([count or 1, *cpu_quotas()])


@cache
def cpu_quotas(root: str = "") -> list[int]:
    """The quota of each of Linux's control groups that limits this process, rounded up."""
    quotas = []
    for group in _control_groups(root):
        # Version 2 has both numbers in one file, and "max" for no quota. Version 1 has -1 for that.
        files = ("cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")
        words = [word for file in files for word in _read(f"{group}/{file}").split()]
        if len(words) == 2 and all(word.isdecimal() and int(word) for word in words):
            quota, period = map(int, words)
            quotas.append(-(-quota // period))
    return quotas


def _control_groups(root: str) -> Iterator[str]:
    """The folders of this process's groups and of those around them, as far as they are mounted."""
    paths = {}
    for line in _read(f"{root}/proc/self/cgroup").splitlines():
        controllers, _, path = line.partition(":")[2].partition(":")
        if not controllers or "cpu" in controllers.split(","):
            paths["cgroup" if controllers else "cgroup2"] = path
    for line in _read(f"{root}/proc/self/mountinfo").splitlines():
        mount, _, filesystem = line.partition(" - ")
        if (kind := filesystem.partition(" ")[0]) in paths:
            # Without a namespace of its own, a container sees a part of the tree but whole paths.
            mounted_group, folder = mount.split()[3:5]
            parts = paths[kind].removeprefix(mounted_group).strip("/").split("/")
            for depth in range(len(parts) + 1):
                yield "/".join([root + folder, *parts[:depth]])


def _read(path: str) -> str:
    try:
        with open(path, "rb") as file:  # noqa: PTH123 (pathlib is slow to import)
            return os.fsdecode(file.read())
    except OSError:
        return ""
