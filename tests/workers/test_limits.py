import os
from collections import Counter

import pytest

from harness.workers import limits
from harness.workers.limits import CoreClaim


@pytest.mark.skipif(not hasattr(os, "sched_getaffinity"), reason="needs CPU affinity")
def test_claims_spread_over_the_cores():
    cores = os.sched_getaffinity(0)
    claims = [CoreClaim() for _ in range(20 * len(cores))]
    counts = Counter(claim.core for claim in claims)
    for claim in claims:
        claim.release()
    assert set(counts) == cores
    assert max(counts.values()) < 26  # other runs on this machine hold claims too


CGROUPS = {
    "a systemd slice, version 2": {
        "own": "0::/user.slice/user-1.slice/session-2.scope",
        "user.slice/user-1.slice/memory.max": "1073741824",
        "user.slice/user-1.slice/cpu.max": "300000 100000",
        "user.slice/user-1.slice/session-2.scope/memory.max": "max",
        "user.slice/user-1.slice/session-2.scope/cpu.max": "max 100000",
        "system.slice/memory.max": "1",
    },
    "a PBS job, version 1": {
        "own": "4:memory:/pbs/job:7\n2:cpu,cpuacct:/pbs/job:7\n1:name=systemd:/\n0::/",
        "memory/memory.limit_in_bytes": "9223372036854771712",
        "memory/pbs/job:7/memory.limit_in_bytes": "1073741824",
        "cpu/cpu.cfs_quota_us": "-1",
        "cpu/cpu.cfs_period_us": "100000",
        "cpu/pbs/job:7/cpu.cfs_quota_us": "350000",
        "cpu/pbs/job:7/cpu.cfs_period_us": "100000",
    },
    "a container that sees only its own cgroup": {
        "own": "0::/docker/abc",
        "memory.max": "1073741824",
        "cpu.max": "300000 100000",
    },
}


@pytest.mark.parametrize("machine", CGROUPS)
def test_the_limits_of_the_own_cgroup_and_those_above_it_count(machine, tmp_path, monkeypatch):
    for name, content in CGROUPS[machine].items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content + "\n")
    monkeypatch.setattr(limits, "_OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(limits, "_CGROUP_ROOT", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: set(range(64)), raising=False)
    assert (limits.usable_cores(), limits.usable_memory()) == (3, 1 << 30)
