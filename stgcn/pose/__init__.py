"""Frames to tracked people. Builds on `video` and `skeleton`; only `cuda` uses torch."""
