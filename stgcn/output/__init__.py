"""Results made visible: drawn on frames, shown in a window, or written as tables, subtitles and pages."""
