"""Times stgcn beside its peers, and prints Markdown tables. Give sections to run only those."""

import argparse
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from stgcn.files import cache_folder
from tools.benchmark import inputs, peers
from tools.benchmark.measure import Measured, command, process, python

Rows = Iterator[tuple[object, ...]]


class Benchmark:
    """Each public method is a section; its first row is the table's header."""

    def __init__(self, scratch: Path, device: str, footage: list[Path]) -> None:
        self.scratch, self.device, self.footage = scratch, device, footage
        self.made = cache_folder("benchmark")

    def _classify(self, video: Path, people: int = 4) -> tuple[Measured, Measured]:
        setup = f"import stgcn; recognizer = stgcn.Recognizer(people={people}, device={self.device!r})"
        twin = python(setup, f"len(recognizer.classify({str(video)!r}).people)")
        return command("classify", video, "--people", people, "--device", self.device), twin

    def _twins(self, verb: str, *arguments: object, **options: object) -> tuple[Measured, Measured]:
        """The command, then the same call from Python with its imports done; each starts from a clean slate."""
        flags = [word for name, value in options.items() for word in (f"--{name}", value)]
        values = {name: str(value) if isinstance(value, Path) else value for name, value in options.items()}
        measured = []
        for run in (
            lambda: command(verb, *arguments, *flags),
            lambda: python(f"from stgcn import {verb}", f"{verb}(*{[*map(str, arguments)]}, **{values}) and None"),
        ):
            for leftover in self.scratch / "out", cache_folder("poses"):
                shutil.rmtree(leftover, ignore_errors=True)
            measured.append(run())
        return measured[0], measured[1]

    def video(self) -> Rows:
        yield (
            "A minute of 720p",
            "`num_poses`",
            "Stock loop",
            "Command",
            "Python",
            "Speed-up, command / Python",
            "Found, stock / ours",
        )
        scenes = [(f"{n} drawn", inputs.video(self.made, n, 60), most) for n, most in ((1, 4), (1, 1), (0, 4), (4, 4))]
        for name, video, most in scenes + [(file.name, file, most) for file in self.footage for most in (4, 1)]:
            setup = "import mediapipe, stgcn.pose.landmarker; from tools.benchmark.peers import stock_loop"
            stock, (whole, twin) = python(setup, f"stock_loop({most}, {str(video)!r})"), self._classify(video, most)
            speed_up = f"{stock.seconds / whole.seconds:.1f}x / {stock.seconds / twin.seconds:.1f}x"
            yield name, most, stock, whole, twin, speed_up, f"{stock.value:.1f} / {twin.value}"

    def sizes(self) -> Rows:
        yield "One person", "Command", "Python"
        yield "`stgcn --help`", command("--help"), ""
        yield "`import torch`, for comparison", process("-c", "import torch, os; os._exit(0)"), ""
        for seconds, size in (2, (160, 120)), (3, (1280, 720)), (5, (3840, 2160)):
            yield f"{seconds} s of {size[0]}x{size[1]}", *self._classify(inputs.video(self.made, 1, seconds, size))

    def long(self) -> Rows:
        yield "One person at 720p", "Command"
        for minutes in 3, 30:
            yield (
                f"{minutes} minutes",
                command("classify", inputs.looped(inputs.video(self.made, 1, 60), self.made, minutes)),
            )

    def live(self) -> Rows:
        window = bool(os.environ.get("DISPLAY"))
        yield (
            f"720p, {'in a' if window else 'without a'} window",
            "Frames a second",
            "Capture to screen, 95th percentile",
        )
        for people in 1, 3:
            found = python(
                "from tools.benchmark.own import live", f"live({str(inputs.video(self.made, people, 10))!r}, {window})"
            ).value
            yield f"{people} drawn", f"{found['fps']:.1f}", f"{found['delay']:.0f} ms"
        yield (
            "seconds to label each new action",
            python("from tools.benchmark.own import reaction", "reaction()").value,
            "",
        )

    def folder(self) -> Rows:
        yield "Preprocessing videos", "Stock, a process a core", "Command", "Python", "Speed-up", "Frames a second"
        count, folder = (6 if self.device == "cpu" else 64), self.made / f"folder-{self.device}"
        for take in range(count):
            inputs.video(folder / f"class{take % 2}", 1, 10, take=take)
        stock = python("from tools.benchmark.peers import stock_folder", f"stock_folder(4, {str(folder)!r})")
        whole, twin = self._twins("preprocess", folder, self.scratch / "out", device=self.device)
        yield (
            f"{count} of 10 s at 720p",
            stock,
            whole,
            twin,
            f"{stock.seconds / whole.seconds:.1f}x",
            round(300 * count / whole.seconds),
        )

    def network(self) -> Rows:
        yield "NTU-shaped, clips a second", "Training", "Inference", "Base's speed-up", "Batch of 1"
        batch, store = (
            (16, inputs.ntu_store(self.made, 600))
            if self.device == "cpu"
            else (128, inputs.ntu_store(self.made, 20_000))
        )
        ours = python(
            "from tools.benchmark.own import network", f"network({str(store.path)!r}, {self.device!r}, {batch})"
        ).value
        yield "Base", f"{ours['training']:.0f}", f"{ours['inference']:.0f}", "", f"{1000 / ours['single']:.1f} ms"
        for name in ("ST-GCN", "ST-GCN++") if peers.FOLDER.is_dir() else ():
            theirs = python(
                "from tools.benchmark.peers import mmaction", f"mmaction({name!r}, {self.device!r}, {batch})"
            ).value
            yield (
                name,
                *(f"{speed:.1f}" for speed in theirs.values()),
                " / ".join(f"{ours[job] / theirs[job]:.1f}x" for job in theirs),
                "",
            )

    def datasets(self) -> Rows:
        yield "Job", "Command", "Python"
        out, config = self.scratch / "out", self.scratch / "short.yaml"
        config.write_text("steps: 20\nvalidation: 0\n")
        for count in 20, 1000, 10_000:
            yield (
                f"`preprocess`, {count:,} `.skeleton` files",
                *self._twins("preprocess", inputs.ntu_files(self.made, count), out),
            )
        for count in 120, 56_000, 100_000:
            store = inputs.ntu_store(self.made, count).path
            yield (
                f"`train`, 20 steps on {count:,} clips",
                *self._twins("train", store, output=out, config=config, device=self.device),
            )
        weights = shutil.copy(out / "model.safetensors", self.scratch)
        for count in 20, 5000:
            yield (
                f"`evaluate`, Base on {count:,} clips",
                *self._twins("evaluate", inputs.ntu_store(self.made, count).path, weights=weights),
            )

    def others(self) -> Rows:
        yield "Job", "Command", "Python"
        out, video = self.scratch / "out", inputs.video(self.made, 1, 10)
        yield "`demo`", *self._twins("demo", save=out / "demo.mp4")
        yield "`classify --save`, 10 s of 720p", *self._twins("classify", video, save=out / "saved.mp4")
        yield "`explain`, 10 s of 720p", *self._twins("explain", video, output=out / "page.html")
        yield "`export`", *self._twins("export", out / "model.onnx")


def main() -> None:
    from stgcn.pose.models import load_models

    sections = [name for name in vars(Benchmark) if not name.startswith("_")]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="|".join(sections))
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--footage", type=Path, nargs="+", default=[], help="real videos to add to the video section")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        benchmark = Benchmark(Path(scratch), arguments.device, arguments.footage)
        if arguments.sections != ["network"]:
            shutil.copytree(load_models().source, Path(scratch, "cache", "models"))
        os.environ["STGCN_CACHE"] = str(Path(scratch, "cache"))  # so that no pose comes from the user's cache
        for section in arguments.sections or sections:
            for number, row in enumerate(getattr(benchmark, section)()):
                print(
                    "\n" * (not number) + f"| {' | '.join(map(str, row))} |" + f"\n{'|---' * len(row)}|" * (not number),
                    flush=True,
                )


if __name__ == "__main__":
    main()
