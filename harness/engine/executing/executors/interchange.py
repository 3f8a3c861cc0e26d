"""Runs Parsl's interchange out of reach of the terminal's Ctrl-C, for as long as the run that started it lives.

Parsl needs the interchange in order to shut down, and jobs end by themselves once it is gone.
"""

import os
import runpy
import threading
import time


def end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


if __name__ == "__main__":
    os.setsid()
    threading.Thread(target=end_with, args=[os.getppid()], daemon=True).start()
    runpy.run_module("parsl.executors.high_throughput.interchange", run_name="__main__")
