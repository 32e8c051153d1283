"""From scores to labels, segments and repetitions, for whole tracks and live ones. The deciding is plain NumPy."""
