import os

import pytest
from folders import write

import isotok
from isotok.engine import cpus

V2 = "30 25 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw\n"
V1 = "31 25 0:27 /docker/1 /sys/fs/cgroup/cpu ro - cgroup cgroup rw,cpu,cpuacct\n"


@pytest.mark.parametrize(
    ("groups", "mounts", "files", "expected"),
    [
        ("0::/\n", V2, {"cpu.max": "150000 100000\n"}, 2),
        ("0::/\n", V2, {"cpu.max": "1000 100000\n"}, 1),
        ("0::/\n", V2, {"cpu.max": "max 100000\n"}, None),
        ("0::/pod/a:b\n", V2, {"pod/cpu.max": "3 1", "pod/a:b/cpu.max": "max 1"}, 3),
        ("0::/pod/a:b\n", V2, {"pod/cpu.max": "8 1", "pod/a:b/cpu.max": "4 1"}, 4),
        ("0::/pod\n", V2, {"other/cpu.max": "1 1"}, None),
        *(
            (
                "5:cpuset:/\n4:cpu,cpuacct:/docker/1\n",
                V1,
                {"cpu/cpu.cfs_quota_us": f"{quota}\n", "cpu/cpu.cfs_period_us": "100000\n"},
                expected,
            )
            for quota, expected in [(400000, 4), (-1, None)]
        ),
        ("", "", {}, None),
    ],
)
def test_the_quota_is_the_least_around_the_process(tmp_path, groups, mounts, files, expected):
    write(tmp_path / "proc/self", {"cgroup": groups, "mountinfo": mounts})
    write(tmp_path / "sys/fs/cgroup", files)
    assert min(cpus.cpu_quotas(str(tmp_path)), default=None) == expected


@pytest.mark.parametrize(("quotas", "expected"), [([], 64), ([3], 3), ([100], 64)])
def test_the_default_thread_count_follows_the_quota(monkeypatch, quotas, expected):
    monkeypatch.delenv("ISOTOK_THREADS", raising=False)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(cpus, "cpu_quotas", lambda: quotas)
    assert isotok.get_threads() == expected
