"""The one skeleton type and its layouts. NumPy only; everything else builds on this."""
