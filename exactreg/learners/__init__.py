"""Learners, all immutable: `predict(x)` gives a prediction, and `after(x, y)` the next learner."""

from exactreg.learners.optimal import contextual_nml, nml

__all__ = ["contextual_nml", "nml"]
