"""Content hashes, which name stored fits, environments and seeds."""

import hashlib
import json


def digest(*parts: object) -> str:
    """32 hex digits for a sequence of JSON values, bytes and contiguous memory views."""
    state = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes | memoryview) else json.dumps(part, sort_keys=True).encode()
        state.update(memoryview(data).nbytes.to_bytes(8, "little"))
        state.update(data)
    return state.hexdigest()[:32]


def derive_seed(*parts: object) -> int:
    """A seed from 1 to 2**31 - 1, which every library accepts and none reads as "choose for me"."""
    return int(digest(*parts), 16) % (2**31 - 1) + 1
