"""Frames to tracked people. Builds on `video` and `skeleton`; only `batched` and `translation` use torch."""
