"""Slow, literal versions of the definitions. They share no code with the package."""
