"""Times stgcn beside its peers, and prints Markdown tables. Give sections to run only those."""

import argparse
import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from stgcn.pose.models import load_models
from tools.benchmark.sections import Benchmark
from tools.markdown import print_table


def main() -> None:
    sections = [name for name in vars(Benchmark) if not name.startswith("_")]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="|".join(sections))
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--data", type=Path, help="the folder with videos/labelled and footage, for the real section")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="time only every Nth real clip, by name")
    arguments = parser.parse_args()
    chosen = arguments.sections or [name for name in sections if name != "real" or arguments.data]
    if "real" in chosen and not arguments.data:
        parser.error("the real section needs --data")

    with TemporaryDirectory() as scratch:
        benchmark = Benchmark(Path(scratch), arguments.device, arguments.data, arguments.every)
        if chosen != ["network"]:  # which must run where the pose models cannot be fetched
            shutil.copytree(load_models().source, Path(scratch, "cache", "models"))
        os.environ["STGCN_CACHE"] = str(Path(scratch, "cache"))  # so that no pose comes from the user's cache
        for section in chosen:
            print_table(getattr(benchmark, section)())


if __name__ == "__main__":
    main()
