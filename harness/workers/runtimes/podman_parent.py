"""`python -I podman_parent.py NAME MARK COMMAND...` runs a Podman container, and removes it even if the harness died.

It creates the file MARK if the container ran out of memory. It also adopts the container, which Podman detaches, so
that the harness finds it among its descendants and can limit it from outside.
"""

import ctypes
import resource
import subprocess
import sys
from pathlib import Path

_PR_SET_CHILD_SUBREAPER = 36

if __name__ == "__main__":
    name, mark, *command = sys.argv[1:]
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # Podman's --ulimit would drop the site's own limits
    status = subprocess.call(command)
    state = subprocess.run(["podman", "inspect", "--format", "{{.State.OOMKilled}}", name], capture_output=True)
    if state.stdout.strip() == b"true":
        Path(mark).touch()
    subprocess.run(["podman", "rm", "--force", name], capture_output=True)
    sys.exit(status if status >= 0 else 128 - status)
