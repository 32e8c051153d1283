"""The ST-GCN, and the weights file that carries it. Builds on `graph` and `windows`."""
