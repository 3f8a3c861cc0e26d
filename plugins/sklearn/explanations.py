"""A fitted estimator's own weights or importances."""

from typing import Any

import numpy as np
from harness_worker import Algorithm, Explanation


def explain(model: Any, algorithm: Algorithm) -> Explanation | None:
    standardizes_outcome = hasattr(getattr(model, "transformer_", None), "mean_")
    inner = getattr(model, "regressor_", model) if standardizes_outcome else model
    if hasattr(inner, "coef_"):
        weights = np.atleast_2d(inner.coef_).T
        intercepts = np.broadcast_to(getattr(inner, "intercept_", 0.0), weights.shape[1])
        if inner is not model:
            weights, intercepts = weights * model.transformer_.scale_, intercepts * model.transformer_.scale_
            intercepts += model.transformer_.mean_
        if _reproduces(model, weights, intercepts):
            return Explanation(coefficients=weights, intercepts=intercepts)
        return Explanation(weights[:, 0] if weights.shape[1] == 1 else np.linalg.norm(weights, axis=1))
    if hasattr(inner, "feature_importances_"):
        return Explanation(np.nan_to_num(inner.feature_importances_))
    return None


def _reproduces(model: Any, weights: np.ndarray, intercepts: np.ndarray) -> bool:
    """Many estimators have weights but another link. They are tried on rows made to give moderate sums."""
    wanted = np.random.RandomState(0).normal(size=(5, weights.shape[1]))
    rows = (wanted - intercepts) @ np.linalg.pinv(weights, rcond=1e-8)
    sums = rows @ weights + intercepts
    if not hasattr(model, "classes_"):
        return np.allclose(np.ravel(model.predict(rows)), sums[:, 0], rtol=0, atol=1e-7)
    logits = np.c_[np.zeros(len(sums)), sums] if sums.shape[1] == 1 else sums
    if not hasattr(model, "predict_proba") or logits.shape[1] != len(model.classes_):
        return False
    softmax = np.exp(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True))
    return np.allclose(model.predict_proba(rows), softmax, rtol=0, atol=1e-7)
