import os
from collections import Counter

import pytest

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
