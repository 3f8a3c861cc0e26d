"""FAMILY, FOLDER, SPLITS: splits of the example with nothing but the library, in that family's own environment."""

import csv
import gzip
import sys
from pathlib import Path

import numpy as np

family, folder = sys.argv[1], Path(sys.argv[2])
with (folder / "clinical.tsv").open() as file:
    clinical = list(csv.DictReader(file, delimiter="\t"))
with gzip.open(folder / "expression.tsv.gz", "rt") as file:
    values = np.loadtxt(file, skiprows=1, delimiter="\t", converters={0: lambda _: 0})[:, 1:]
if family == "native":
    kept = [row for row, sample in enumerate(clinical) if sample["rfs_days"] and sample["relapse"]]
    time = np.array([float(clinical[row]["rfs_days"]) for row in kept])
    codes = np.array([clinical[row]["relapse"] == "TRUE" for row in kept])
else:
    kept = [row for row, s in enumerate(clinical) if s["lineage"] == "B" and s["mol.biol"] in ("BCR/ABL", "NEG")]
    codes = np.array([int(clinical[row]["mol.biol"] == "NEG") for row in kept])
values = values[kept]


def sklearn_fits():
    from sklearn.ensemble import RandomForestClassifier

    return lambda train, test: RandomForestClassifier().fit(values[train], codes[train]).predict_proba(values[test])


def weka_fits():
    import jvm

    jvm.start_jvm()

    def fit(train, test):
        model = jvm.java_class("weka.classifiers.functions.LibSVM")()
        model.setProbabilityEstimates(True)
        model.buildClassifier(jvm.instances(values[train], codes[train], 2))
        rows = jvm.instances(values[test], None, 2)
        return [model.distributionForInstance(rows.instance(row)) for row in range(len(test))]

    return fit


def keras_fits():
    import keras
    from keras import layers

    def fit(train, test):
        blocks = [
            layer
            for _ in range(2)
            for layer in (
                layers.Dense(16, "elu", kernel_regularizer=keras.regularizers.L2(0.1)),
                layers.BatchNormalization(),
                layers.Dropout(0.1),
            )
        ]
        model = keras.Sequential(
            [keras.Input(values.shape[1:]), layers.Dropout(0.1), *blocks, layers.Dense(2, "softmax")]
        )
        model.compile("adam", "sparse_categorical_crossentropy")
        model.fit(values[train], codes[train], batch_size=200, epochs=100, verbose=0)
        return model.predict(values[test], verbose=0)

    return fit


def native_fits():
    from harness_worker import Algorithm, Features, Fit, Query, Survival
    from ridge_cox import RidgeCox

    trainer, genes = RidgeCox(), np.ascontiguousarray(values.T)
    algorithm, parameters = Algorithm("native/ridge_cox", "learner", "ridge_cox"), {"penalty": "cv", "folds": 10}

    def features(rows):
        return Features(str(rows), genes.take(rows, axis=1), np.zeros(len(genes), bool), np.arange(len(genes)))

    def fit(train, test):
        model = trainer.train(Fit(algorithm, parameters, 1, features(train), Survival(time[train], codes[train])))
        return model.predict(Query(algorithm, features(test), times=np.linspace(0, time.max(), 101)))

    return fit


fit = globals()[f"{family}_fits"]()
for split in range(int(sys.argv[3])):
    order = np.random.default_rng(split).permutation(len(values))
    fit(*np.split(order, [round(len(values) * 2 / 3)]))
