"""From each dataset format into the one store. Builds on `skeleton` and, lazily, `pose`; never imports torch."""
