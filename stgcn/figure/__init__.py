"""A drawn person whom BlazePose can follow: for the demo clip, the tests and the benchmarks. Builds on `video`."""
