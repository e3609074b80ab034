"""State graphs, sweeps, long integers and searches: arrays in, arrays out."""
