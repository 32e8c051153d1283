"""Frames to poses with ids. `source` says what an estimator must give; the rest is BlazePose, the one that we ship."""
