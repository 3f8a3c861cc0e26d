"""`python -I podman_parent.py NAME adopt|detach COMMAND...` runs a container, and removes it even if the harness died.

Podman detaches its containers. An adopted one stays among our descendants, where the harness can limit it from outside.
"""

import ctypes
import resource
import subprocess
import sys
from pathlib import Path

_PR_SET_CHILD_SUBREAPER = 36

if __name__ == "__main__":
    name, mode, *command = sys.argv[1:]
    if mode == "adopt" and sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # Podman's --ulimit would drop the site's own limits
    status = subprocess.call(command)
    state = subprocess.run(["podman", "inspect", "--format", "{{.State.OOMKilled}}", name], capture_output=True)
    if state.stdout.strip() == b"true":
        Path("oom").touch()  # older versions of Podman leave this file themselves, and do not set OOMKilled
    subprocess.run(["podman", "rm", "--force", name], capture_output=True)
    sys.exit(status if status >= 0 else 128 - status)
