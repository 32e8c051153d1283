"""The one skeleton type, its layouts, and telling people apart. NumPy only; everything else builds on this."""
