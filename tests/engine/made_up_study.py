"""A study with all that real ones have besides a signal: depth, batches, cohorts, replicates, gaps and covariates."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

SAMPLES, GENES, PROTEINS, INFORMATIVE = 120, 240, 30, 24


@dataclass(frozen=True)
class MadeUpStudy:
    genes: pd.DataFrame
    proteins: pd.DataFrame
    clinical: pd.DataFrame
    listed: list[str]  # half of the genes, with half of the informative ones
    seed: int

    def renamed(self):
        """The same study, in which batches, patients, samples and genes have other names and so another order."""
        random = np.random.default_rng(self.seed)

        def new_names(names, prefix):
            names = sorted(set(names))
            return dict(zip(names, (f"{prefix}{number:03}" for number in random.permutation(len(names))), strict=True))

        samples, genes = new_names(self.clinical.index, "x"), new_names(self.genes.columns, "probe")
        columns = {name: self.clinical[name].map(new_names(self.clinical[name], name)) for name in NAMING_COLUMNS}
        return replace(
            self,
            genes=self.genes.rename(index=samples, columns=genes).sort_index(axis=1),
            proteins=self.proteins.rename(index=samples),
            clinical=self.clinical.assign(**columns).rename(index=samples),
            listed=[genes[name] for name in self.listed],
        )


NAMING_COLUMNS = ("source", "chip", "plate", "study")


def made_up_study(*, values, design, confounding, signal, seed):
    """`design` says what a source's two samples share: nothing, all but noise, or a patient but not the outcome."""
    random = np.random.default_rng(seed)
    rows = np.arange(SAMPLES)
    source = rows if design == "independent" else rows // 2
    chip, plate, centre = rows // 4, rows // 20, rows // 40

    def per(units, *shape):
        return random.normal(size=(units.max() + 1, *shape))[units]

    # Every outcome is a coding of this hidden number.
    hidden = np.abs(per(rows)) * (rows % 2 * 2 - 1) if design == "pairs" else per(source)
    if confounding == "cohort":
        hidden = hidden + 0.8 * (centre - 1)
    hidden = (hidden - hidden.mean()) / hidden.std()
    depth = 0.5 * per(rows) + (0.6 * hidden if confounding == "depth" else 0)

    def log_values(features, informative):
        noise = 0.4 * per(rows, features) + 0.9 * per(source, features)
        batches = 0.2 * per(chip, features) + 0.3 * per(plate, features) + 0.5 * per(centre, features)
        effects = np.resize([1, 1, -1, -1], features) * (np.arange(features) < informative)
        return random.uniform(5, 10, features) + noise + batches + signal * hidden[:, None] * effects

    genes = _measured(log_values(GENES, INFORMATIVE) + depth[:, None], values, random)
    ids = pd.Index([f"s{row:03}" for row in rows], name="sample")
    names = [f"G{number:03}" for number in range(GENES)]
    lifetime, follow_up = 40 * np.exp(-hidden), np.exp(4.5 + 0.5 * per(source))
    clinical = {
        "status": np.where(hidden > 0, "case", "control"),
        "subtype": np.array(["low", "middle", "high"])[np.digitize(hidden, [-0.43, 0.43])],
        "response": hidden.round(3),
        "months": np.minimum(lifetime, follow_up).round(2),
        "dead": (lifetime <= follow_up).astype(int),
        "age": (60 + 10 * per(source)).round(1),
        "sex": np.where(per(source) > 0, "F", "M"),
        **{f"lab{number}": per(source).round(3) for number in range(20)},
        **{
            name: [f"{name}{unit}" for unit in units]
            for name, units in zip(NAMING_COLUMNS, (source, chip, plate, centre), strict=True)
        },
    }
    proteins = pd.DataFrame(log_values(PROTEINS, 0).clip(0), ids, [f"P{number:02}" for number in range(PROTEINS)])
    return MadeUpStudy(pd.DataFrame(genes, ids, names), proteins, pd.DataFrame(clinical, ids), names[::2], seed)


def _measured(logs, values, random):
    if values == "counts":
        return random.poisson(2**logs).astype(float)
    if values == "intensities":  # with gaps below the limit of detection
        return np.where(logs < 5, np.nan, 1000 * 2**logs)
    return logs
