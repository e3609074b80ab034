"""Searches over sets of hypotheses, which are held in bits."""
