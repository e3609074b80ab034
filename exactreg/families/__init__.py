"""Infinite classes under log loss: their Shtarkov sums, regrets, NML predictors and expansions."""

from exactreg.families.bernoulli_interval import bernoulli
from exactreg.families.blocks import conditional
from exactreg.families.chains import markov
from exactreg.families.family import Family
from exactreg.families.memoryless import multinomial
from exactreg.families.mixture import mixtures
from exactreg.families.pointwise import band, norm_ball
from exactreg.families.regression import logistic

__all__ = ["Family", "band", "bernoulli", "conditional", "logistic", "markov", "mixtures", "multinomial", "norm_ball"]
