"""Concave programmes, whose maxima are enclosed by duality."""
