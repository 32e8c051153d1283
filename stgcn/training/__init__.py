"""Training and evaluation: from a store to a plan, through the loop, to a run's folder and its figures."""
