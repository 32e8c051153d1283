"""The eight verbs, and the `Recognizer` behind those that label. The command line calls these, and so may Python."""
