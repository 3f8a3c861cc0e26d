"""The harness's own cost for one fit, and what a second job gains. Docker and two jobs need a quiet machine."""

import argparse
from pathlib import Path

from measuring import RUN, build, fresh_run, made_up_data, measure, report, trivial, workspace

from harness.workers.registry import Registry


def cost_per_fit(folder: Path, runtime: str) -> None:
    """The difference between a long run and a short one leaves start-up out. The worker's side is included."""
    if problem := Registry().unchecked_runtime(runtime).problem():
        print(f"       cost per fit, {runtime}: not measured, as {problem}")
        return
    build(folder / "debug", runtime=runtime)
    flags = [*made_up_data(folder, 128, 12_625), *trivial(folder, 20), "--runtime", runtime]
    short, long = (fresh_run(*flags, "--iterations", splits) for splits in (2, 22))
    # A container is no child of the command, so its CPU time cannot be counted.
    seconds = long.cpu - short.cpu if runtime == "local" else long.wall - short.wall
    milliseconds = 1000 * seconds / (20 * (5 * 20 + 1))
    report(f"cost per fit, {runtime}", f"{milliseconds:.1f} ms", "under 5 ms", milliseconds < 5)


def two_jobs(folder: Path) -> None:
    build("sklearn")
    flags = ["-a", "sklearn/random_forest", "--param", "sklearn/random_forest:n_estimators=1000", "--iterations", 40]
    one, two = (measure(*RUN, *flags, "--jobs", jobs, "-o", folder / f"jobs{jobs}").wall for jobs in (1, 2))
    report("two jobs against one", f"{one:.0f} s and {two:.0f} s: {one / two:.2f} times", "1.8 times", one / two >= 1.8)


def main() -> None:
    known = ["local", "docker", "two-jobs"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=known, help=", ".join(known))
    with workspace() as folder:
        for part in parser.parse_args().parts:
            if part == "two-jobs":
                two_jobs(folder)
            else:
                cost_per_fit(folder, part)


if __name__ == "__main__":
    main()
