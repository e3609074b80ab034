"""Each game as a call of the engine, with its optimal learner and adversary."""
