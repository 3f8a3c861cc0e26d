"""Which packages made a run's fits. Stored fits can come from another machine, or from an earlier build on this one."""

import json
from collections import Counter
from collections.abc import Iterable
from itertools import groupby

from harness.engine.storing.entries import Entry, Success
from harness.results.record import EnvironmentRecord
from harness.workers.packages import differences


def count_environments(entries: Iterable[Entry]) -> Counter[str]:
    """The number of fits that each environment made. The baseline and failures have none."""
    return Counter(entry.environment for entry in entries if isinstance(entry, Success) and entry.environment)


def environment_records(fits: Counter[str]) -> list[EnvironmentRecord]:
    """The environments as run.json lists them. For each plugin, the most used comes first."""
    records = [EnvironmentRecord(**json.loads(text), fits=count) for text, count in sorted(fits.items())]
    return sorted(records, key=lambda record: (record.plugin, -record.fits))


def mixing_warnings(fits: Counter[str]) -> list[str]:
    warnings = []
    for plugin, records in groupby(environment_records(fits), key=lambda record: record.plugin):
        usual, *others = records
        warnings += [
            f"These results mix library versions: {usual.fits:,} fits of '{plugin}' were made with one set of "
            f"packages and {other.fits:,} with another ({differences(usual.packages, other.packages)}). "
            "To compute all of them with this machine's, run the study into a new folder with -o."
            for other in others
        ]
    return warnings
