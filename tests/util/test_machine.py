import os

import pytest

from wordvane.util import machine

GB = 2**30


@pytest.mark.parametrize(
    ("memberships", "files"),
    [
        ("0::/", {"cpu.max": "250000 100000", "memory.max": GB}),
        (
            "0::/slurm/job_7/step_0",
            {
                "slurm/job_7/cpu.max": "300000 100000",
                "slurm/job_7/memory.max": GB,
                "slurm/job_7/step_0/cpu.max": "max 100000",
                "slurm/job_7/step_0/memory.max": "max",
                "slurm/memory.max": 2 * GB,
                "other/memory.max": 1,
            },
        ),
        (
            "4:memory:/docker/a1\n3:cpu,cpuacct:/docker/a1\n1:name=systemd:/",
            {
                "cpu/cpu.cfs_quota_us": 300000,
                "cpu/cpu.cfs_period_us": 100000,
                "cpu/docker/cpu.cfs_quota_us": -1,
                "cpu/docker/cpu.cfs_period_us": 100000,
                "memory/docker/a1/memory.limit_in_bytes": GB,
                "memory/memory.limit_in_bytes": 2**63 - 4096,
            },
        ),
    ],
)
def test_the_tightest_limit_of_any_enclosing_cgroup_holds(
    memberships, files, tmp_path, monkeypatch
):
    for name, text in (files | {"self": memberships}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    monkeypatch.setattr(machine, "_MEMBERSHIPS", tmp_path / "self")
    monkeypatch.setattr(machine, "_CGROUPS", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(64)), raising=False)
    assert (machine.usable_cores(), machine.usable_memory()) == (3, GB)
