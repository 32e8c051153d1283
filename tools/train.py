"""Launches `stgcn train`."""

from stgcn.cli.main import run

if __name__ == "__main__":
    run("train")
