"""Whole jobs that join recognition to its outputs. The command line calls these, and so may Python."""
