"""The example as a researcher would script it with pandas and scikit-learn: `plain` or `nested`, and FOLDER."""

import sys

import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedShuffleSplit, cross_val_score

manner, folder = sys.argv[1:]
genes, clinical = (
    pd.read_csv(f"{folder}/{name}", sep="\t", dtype={"sample": str}, index_col="sample")
    for name in ("expression.tsv.gz", "clinical.tsv")
)
classes = clinical["mol.biol"][(clinical["lineage"] == "B") & clinical["mol.biol"].isin(["BCR/ABL", "NEG"])]
model, splits = LogisticRegression(max_iter=1000), 20  # the harness's default
if manner == "nested":
    from sklearn.feature_selection import SelectKBest, mutual_info_classif
    from sklearn.model_selection import GridSearchCV
    from sklearn.pipeline import Pipeline

    pipeline = Pipeline([("rank", SelectKBest(mutual_info_classif)), ("learn", model)])
    grid = {"rank__k": [10, 100, 500], "learn__C": [0.1, 1, 10, 100]}
    inner = StratifiedShuffleSplit(5, train_size=2 / 3, random_state=1)
    model, splits = GridSearchCV(pipeline, grid, scoring="roc_auc", cv=inner), 1
outer = StratifiedShuffleSplit(splits, train_size=2 / 3, random_state=1)
print(cross_val_score(model, genes.loc[classes.index].to_numpy(), classes, scoring="roc_auc", cv=outer).mean())
