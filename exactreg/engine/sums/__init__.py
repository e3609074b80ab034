"""Sums over all label sequences, taken by types and without a sweep."""
