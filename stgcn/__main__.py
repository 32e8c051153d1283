"""`python -m stgcn`, and `torchrun -m stgcn`."""

from stgcn.cli.main import run

if __name__ == "__main__":
    run()
