"""How a sweep stores a value and backs it up: long integers, fixed and floating point, or objects."""
