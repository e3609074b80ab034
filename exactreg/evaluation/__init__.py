"""How a given learner or adversary does."""
