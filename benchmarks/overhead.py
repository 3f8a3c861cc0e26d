"""The harness's own cost: per fit, with two jobs, and as the problem grows."""

from pathlib import Path

from measuring import HARNESS, ONE_CORE, fresh_run, made_up_data, measure, report, seconds, trivial, workspace

from harness.workers.registry import Registry


def cost_per_fit(folder: Path, runtime: str) -> None:
    """The difference between a long run and a short one leaves start-up out. The worker's side is included."""
    seconds(HARNESS, "plugin", "build", folder / "debug", "--runtime", runtime)
    flags = [*made_up_data(folder, 128, 12_625), *trivial(folder, 20), "--runtime", runtime, "--jobs", 1]
    short, long = (fresh_run(*flags, "--iterations", splits, before=ONE_CORE) for splits in (2, 22))
    milliseconds = 1000 * (long - short) / (20 * (5 * 20 + 1))
    report(f"cost per fit, {runtime}", f"{milliseconds:.1f} ms", "under 5 ms", milliseconds < 5)


def two_jobs() -> None:
    flags = ["-a", "sklearn/random_forest", "--param", "sklearn/random_forest:n_estimators=1000", "--runtime", "local"]
    one, two = (fresh_run(*flags, "--iterations", 40, "--jobs", jobs) for jobs in (1, 2))
    report("two jobs against one", f"{one:.0f} s and {two:.0f} s: {one / two:.2f} times", "1.8 times", one / two >= 1.8)


def growth(folder: Path) -> None:
    def cost(samples: int, genes: int, splits: int) -> tuple[float, float]:
        flags = [*made_up_data(folder, samples, genes), *trivial(folder, 1), "--iterations", splits, "--jobs", 1]
        return measure(
            HARNESS, "run", *flags, "--runtime=local", "--no-report", "-o", folder / f"{samples}-{genes}-{splits}"
        )

    base = cost(100, 6000, 50)
    for what, size in {"samples": (1000, 6000, 50), "genes": (100, 60_000, 50), "splits": (100, 6000, 500)}.items():
        time, memory = (large / small for large, small in zip(cost(*size), base, strict=True))
        measured = f"{time:.1f} times the time, {memory:.1f} times the memory"
        report(f"10 times the {what}", measured, "12 times", max(time, memory) <= 12)


def main() -> None:
    with workspace() as folder:
        cost_per_fit(folder, "local")
        if problem := Registry().unchecked_runtime("docker").problem():
            print(f"       cost per fit, docker: not measured, as {problem}")
        else:
            cost_per_fit(folder, "docker")
        two_jobs()
        growth(folder)


if __name__ == "__main__":
    main()
