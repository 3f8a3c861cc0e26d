"""Start a worker on the Python that runs the harness, whatever the runtime."""

import os
import sys
from pathlib import Path

from harness import resources
from harness.workers.manifest import Plugin
from harness.workers.runtime import Launch, Sandbox, worker_variables


def launch_on_own_python(plugin: Plugin, sandbox: Sandbox) -> Launch:
    """The worker can import whatever the caller can."""
    search_path = [str(resources.SDK), *(str(Path(entry).absolute()) for entry in sys.path)]
    environment = {
        **os.environ,
        **worker_variables(sandbox),
        "PYTHONPATH": os.pathsep.join(search_path),
        "TMPDIR": str(sandbox.temporary),
    }
    command = [sys.executable, "-m", "harness_worker", str(plugin.folder)]
    return Launch(command, environment, str(sandbox.inputs), str(sandbox.outputs), limit_from_outside=True)
