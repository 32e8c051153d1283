"""Frames to poses with ids. `source` says what an estimator must give; BlazePose is the one that we ship."""
