"""Infinite classes under log loss."""
