"""TABLE, GRID, OUTER, INNER: tune an SVM over a JSON grid with GridSearchCV, in that many outer and inner splits."""

import json
import sys

import pandas as pd
from sklearn.model_selection import GridSearchCV, StratifiedShuffleSplit, cross_val_score
from sklearn.svm import SVC

table = pd.read_csv(sys.argv[1], index_col="sample")
classes = table.pop("Class")
outer, inner = (StratifiedShuffleSplit(int(count), train_size=2 / 3, random_state=1) for count in sys.argv[3:5])
search = GridSearchCV(SVC(), json.loads(sys.argv[2]), scoring="roc_auc", cv=inner)
print(cross_val_score(search, table.to_numpy(), classes, scoring="roc_auc", cv=outer).mean())
