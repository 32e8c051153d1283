"""What is timed: one table for each section."""

import os
import shutil
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from stgcn.files import cache_folder, unused
from tools.benchmark import inputs, own, peers
from tools.benchmark.measure import Measured, call, command, process, python

Rows = Iterator[tuple[object, ...]]
_REAL_CLIPS = {"Everyday": "videos/labelled/*/*.mp4", "Film and web": "footage/*/val/*/*.mp4"}
_TAKES = 5
_CLIPS_A_TURN = 12  # the two sides take turns, since a shared machine's speed drifts


class Benchmark:
    """Each public method is a section; its first row is the table's header."""

    def __init__(self, scratch: Path, device: str, data: Path | None, every: int) -> None:
        self.scratch = scratch
        self.device = device
        self.data = data
        self.every = every
        self.made = cache_folder("benchmark")  # made-up inputs, kept from run to run
        self.out = scratch / "out"

    def real(self) -> Rows:
        """By CPU time, with start-up charged to neither side."""
        assert self.data
        yield "Real clips", "People", "Stock loop, CPU s", "stgcn, CPU s", "Speed-up", "Nobody found, stock / ours"
        for name, pattern in _REAL_CLIPS.items():
            clips = [str(file) for file in sorted(self.data.glob(pattern))[:: self.every]]
            for people in 4, 1:
                stock: Counter[str] = Counter()
                ours: Counter[str] = Counter()
                for first in range(0, len(clips), _CLIPS_A_TURN):
                    some = clips[first : first + _CLIPS_A_TURN]
                    stock.update(call(peers.stock_clips, people, some))
                    ours.update(call(own.classify_clips, people, some, self.device))
                seconds = f"{stock['seconds']:.0f}", f"{ours['seconds']:.0f}"
                speed_up = f"{stock['seconds'] / ours['seconds']:.1f}x"
                yield f"{name}, {len(clips)}", people, *seconds, speed_up, f"{stock['nobody']} / {ours['nobody']}"

    def video(self) -> Rows:
        results = "Speed-up, command / Python", "Found, stock / ours"
        yield "A minute of 720p", "People", "Stock loop", "Command", "Python", *results
        for drawn, people in (1, 4), (1, 1), (0, 4), (4, 4):
            video = inputs.video(self.made, drawn, seconds=60)
            imports = "import mediapipe, stgcn.pose.landmarker; from tools.benchmark.peers import stock_loop"
            stock = python(imports, f"stock_loop({people}, {str(video)!r})['found']")
            whole, warm = self._classify(video, people)
            speed_up = f"{stock.seconds / whole.seconds:.1f}x / {stock.seconds / warm.seconds:.1f}x"
            yield f"{drawn} drawn", people, stock, whole, warm, speed_up, f"{stock.value:.1f} / {warm.value}"

    def sizes(self) -> Rows:
        yield "One person", "Command", "Python"
        yield "`stgcn --help`", command("--help"), ""
        yield "`import torch`, for comparison", process("-c", "import torch, os; os._exit(0)"), ""
        for seconds, width, height in (2, 160, 120), (3, 1280, 720), (5, 3840, 2160):
            video = inputs.video(self.made, 1, seconds, (width, height))
            yield f"{seconds} s of {width}x{height}", *self._classify(video)

    def long(self) -> Rows:
        yield "One person at 720p", "Command"
        minute = inputs.video(self.made, 1, seconds=60)
        for minutes in 3, 30:
            yield f"{minutes} minutes", command("classify", inputs.looped(minute, self.made, minutes))

    def live(self) -> Rows:
        window = bool(os.environ.get("DISPLAY"))
        shown = "in a window" if window else "without a window"
        yield f"720p, {shown}", "Frames a second", "Capture to screen, 95th percentile"
        for people in 1, 3:
            found = call(own.live, str(inputs.video(self.made, people, seconds=10)), window)
            yield f"{people} drawn", f"{found['fps']:.1f}", f"{found['delay']:.0f} ms"
        yield "seconds to label each new action", call(own.reaction), ""

    def folder(self) -> Rows:
        yield "Preprocessing videos", "Stock, a process a core", "Command", "Python", "Speed-up", "Frames a second"
        count = 6 if self.device == "cpu" else 64
        seconds = 10
        folder = self.made / f"folder-{self.device}"
        for take in range(count):
            inputs.video(folder / f"class{take % 2}", 1, seconds, take=take)
        stock = python("from tools.benchmark.peers import stock_folder", f"stock_folder(4, {str(folder)!r})")
        whole, warm = self._both_ways("preprocess", folder, self.out, device=self.device)
        speed_up = f"{stock.seconds / whole.seconds:.1f}x"
        frames = count * seconds * inputs.FPS
        yield f"{count} of {seconds} s at 720p", stock, whole, warm, speed_up, round(frames / whole.seconds)

    def network(self) -> Rows:
        """Each side as it is usually run, and then Base on just as many frames and bodies as the peers take."""
        yield "NTU-shaped, clips a second", "Training", "Inference", "Speed-up over ST-GCN++", "Batch of 1"
        batch, clips = (16, 600) if self.device == "cpu" else (128, 20_000)
        theirs = {}
        if peers.FOLDER.is_dir():
            theirs = {name: call(peers.mmaction, name, self.device, batch) for name in ("ST-GCN", "ST-GCN++")}
        for name, speeds in theirs.items():
            yield (
                f"{name}: {peers.FRAMES} frames, 2 bodies",
                f"{speeds['training']:.1f}",
                f"{speeds['inference']:.1f}",
                "",
                "",
            )

        for frames, always_two in (64, False), (peers.FRAMES, True):
            store = inputs.ntu_store(self.made, clips, always_two)
            ours = call(own.network, str(store.path), self.device, batch, frames)
            ratios = [f"{ours[job] / speed:.1f}x" for job, speed in theirs.get("ST-GCN++", {}).items()]
            name = f"Base: {frames} frames, {'2 bodies' if always_two else 'the bodies present'}"
            speeds = f"{ours['training']:.0f}", f"{ours['inference']:.0f}"
            yield name, *speeds, " / ".join(ratios), f"{1000 / ours['single']:.1f} ms"

    def datasets(self) -> Rows:
        yield "Job", "Command", "Python"
        for count in 20, 1000, 10_000:
            files = inputs.ntu_files(self.made, count)
            yield f"`preprocess`, {count:,} `.skeleton` files", *self._both_ways("preprocess", files, self.out)

        config = self.scratch / "short.yaml"
        config.write_text("steps: 20\nvalidation: 0\n")
        for count in 120, 56_000, 100_000:
            store = inputs.ntu_store(self.made, count).path
            measured = self._both_ways("train", store, output=self.out, config=config, device=self.device)
            yield f"`train`, 20 steps on {count:,} clips", *measured

        base_weights = shutil.copy(self.out / "model.safetensors", self.scratch)
        for count in 20, 5000:
            store = inputs.ntu_store(self.made, count).path
            yield f"`evaluate`, Base on {count:,} clips", *self._both_ways("evaluate", store, weights=base_weights)

    def teaching(self) -> Rows:
        """With the poses in the cache."""
        yield "Five clips of 3 s a class", "Command", "Python"
        for classes, flags in (1, ["--add"]), (8, ["--add"]), (2, []), (8, []):
            folder = self.made / f"teaching-{classes}"
            for take in range(_TAKES * classes):
                inputs.video(folder / f"class{take % classes}", 1, 3, (640, 360), take)
            command("preprocess", folder, self.scratch / "warm", "--overwrite")
            whole = command("train", folder, "--output", self._new_run(), *flags)
            warm = python("from stgcn import train", f"train({str(folder)!r}, {self._new_run()!r}, add={bool(flags)})")
            yield f"`{' '.join(['train', *flags])}`, {classes} of them", whole, warm

    def hours(self) -> Rows:
        """Keypoints, since finding poses would hide all else. `train` takes 20 steps, and fits the smoothing."""
        yield "Recordings of 6 minutes", "`preprocess`", "`train`", "`evaluate`"
        config = self.scratch / "short.yaml"
        config.write_text("steps: 20\n")
        for hours in 1, 10:
            folder = inputs.recordings(self.made, count=10 * hours)
            store = self.scratch / f"hours-{hours}"
            reading = command("preprocess", folder, store, "--layout", "body13")
            training = command("train", store, "--output", self._new_run(), "--config", config)
            yield f"{hours} h", reading, training, command("evaluate", store)

    def others(self) -> Rows:
        yield "Job", "Command", "Python"
        video = inputs.video(self.made, 1, seconds=10)
        yield "`demo`", *self._both_ways("demo", save=self.out / "demo.mp4")
        yield "`classify --save`, 10 s of 720p", *self._both_ways("classify", video, save=self.out / "saved.mp4")
        yield "`explain`, 10 s of 720p", *self._both_ways("explain", video, output=self.out / "page.html")
        yield "`export`", *self._both_ways("export", self.out / "model.onnx")

    def _classify(self, video: Path, people: int = 4) -> tuple[Measured, Measured]:
        """The command; then a ready `Recognizer`, whose value is how many people it found."""
        whole = command("classify", video, "--people", people, "--device", self.device)
        setup = f"import stgcn; recognizer = stgcn.Recognizer(people={people}, device={self.device!r})"
        return whole, python(setup, f"len(recognizer.classify({str(video)!r}).people)")

    def _both_ways(self, verb: str, *arguments: object, **options: object) -> tuple[Measured, Measured]:
        """The command, then the same call from Python with its imports done."""
        self._clear_results()
        flags = [word for name, value in options.items() for word in (f"--{name}", value)]
        whole = command(verb, *arguments, *flags)

        self._clear_results()
        positional = [str(argument) for argument in arguments]
        keywords = {name: str(value) for name, value in options.items()}
        return whole, python(f"from stgcn import {verb}", f"{verb}(*{positional}, **{keywords}) and None")

    def _new_run(self) -> str:
        return str(unused(self.scratch / "run"))

    def _clear_results(self) -> None:
        shutil.rmtree(self.out, ignore_errors=True)
        shutil.rmtree(cache_folder("poses"), ignore_errors=True)
