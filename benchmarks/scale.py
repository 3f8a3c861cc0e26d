"""Large studies: a dry run of the size of Piccolo et al., and a real run of 100,000 tiny fits."""

import contextlib
import subprocess
import sys
import time
from pathlib import Path

import psutil
import yaml
from measuring import HERE, RUN, made_up_data, measure, report, trivial, workspace

import harness
from harness import resources

COUNT = "import sys, harness; harness.dry_run(sys.argv[1], output_dir=sys.argv[2])"  # the command also times fits


def dry_run(folder: Path) -> None:
    study = yaml.safe_load((HERE.parent / "examples" / "piccolo2022.yaml").read_text())
    files = {
        "data": str(resources.EXAMPLE_DATA / "expression.tsv.gz"),
        "clinical": str(resources.EXAMPLE_DATA / "clinical.tsv"),
    }
    tasks = [{**task, **files} for task in study["tasks"].values()]
    study["tasks"] = {f"task{number}": tasks[number % len(tasks)] for number in range(143)}
    (folder / "large.yaml").write_text(yaml.safe_dump(study))
    took, _, megabytes = measure(sys.executable, "-c", COUNT, folder / "large.yaml", folder / "dry")
    fits = harness.dry_run(folder / "large.yaml", output_dir=folder / "dry").total
    report(
        f"dry run of {fits:,} fits", f"{took:.1f} s, {megabytes:.0f} MB", "10 s, 1 GB", took < 10 and megabytes < 1024
    )


def many_fits(folder: Path) -> None:
    flags = [*made_up_data(folder, 40, 10), *trivial(folder, 200), "--iterations", 100, "--scratch", folder / "scratch"]
    command = list(map(str, [*RUN, *flags, "-o", folder / "many"]))
    samples, started = [], time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with contextlib.suppress(OSError, psutil.Error):
                scratch = sum(path.stat().st_size for path in (folder / "scratch").rglob("*.arrow"))
                samples.append((psutil.Process(process.pid).memory_info().rss >> 20, scratch >> 10))
            time.sleep(0.5)
    took, fits = time.perf_counter() - started, harness.Results(folder / "many").record["fits"]["computed"]
    (early, early_scratch), (peak, scratch) = (
        map(max, zip(*part, strict=True)) for part in (samples[: len(samples) // 5], samples)
    )
    measured = f"{early} MB and {early_scratch} kB of scratch in the first fifth, {peak} MB and {scratch} kB at most"
    report(f"{fits:,} fits in {took:.0f} s", measured, "flat", peak < 1.25 * early and scratch < 2 * early_scratch)
    resumed = measure(*command).cpu
    report("resuming them", f"{resumed:.1f} s", "seconds", resumed < 10)


def main() -> None:
    with workspace() as folder:
        dry_run(folder)
        many_fits(folder)


if __name__ == "__main__":
    main()
