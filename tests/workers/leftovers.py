import contextlib
import subprocess

import psutil


def leftovers(scratch, runtime):
    """The files, processes and containers that remain of runs that used this scratch folder."""
    found = list(scratch.glob("*"))
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if process.cwd().startswith(str(scratch)):
                found.append(process.cmdline())
    if runtime == "docker":
        listing = subprocess.run(
            ["docker", "ps", "-a", "--no-trunc", "--format", "{{.Labels}}"], capture_output=True, text=True
        )
        found += [labels for labels in listing.stdout.splitlines() if str(scratch) in labels]
    return found
