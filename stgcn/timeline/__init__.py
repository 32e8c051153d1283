"""From tracks to labels: scores over time, segments, and the one recogniser for files and cameras."""
