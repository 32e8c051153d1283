"""Fitting the judge that tells people from things."""
