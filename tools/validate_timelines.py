"""The figures for whole recordings: python -m tools.validate_timelines DATA [SECTION...]

Every run has default settings. Truth is the datasets' own tables, or the folders and the cuts.
"""

import argparse
import shutil
import tarfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import numpy as np
from PIL import Image, ImageOps

import stgcn
from stgcn.allocator import keep_freed_memory
from stgcn.output.accuracy_text import evaluation_text
from stgcn.text import write_csv
from stgcn.training.evaluation import Evaluation
from stgcn.video.frame import Frame
from stgcn.video.reader import read_frames
from stgcn.video.writer import video_writer

_CLIPS_A_RECORDING = 12
_PICTURE = (640, 480)
_NEAR_LOSSLESS = 14  # x264's CRF
_PAIR_SEEDS = 3


class Validation:
    """Each public method is a section. `reports` is a folder for the pictures."""

    def __init__(self, data: Path, scratch: Path, reports: Path) -> None:
        self.data = data
        self.scratch = scratch
        self.reports = reports

    def utkinect(self) -> None:
        print(evaluation_text(self._trained("utkinect", self._unpacked("utkinect"), layout="kinect20")))

    def sfinge3d(self) -> None:
        folder = self._unpacked("sfinge3d")
        print(evaluation_text(self._trained("sfinge3d", folder, layout=folder / "layout.yaml")))

    def joined(self) -> None:
        """The default weights, on all the everyday clips in a random order, cut together."""
        clips = sorted(self.data.glob("videos/labelled/*/*.mp4"))
        shuffled = [clips[index] for index in np.random.default_rng(0).permutation(len(clips))]
        rows: list[Sequence[object]] = []
        for first in range(0, len(clips), _CLIPS_A_RECORDING):
            rows += _join(shuffled[first : first + _CLIPS_A_RECORDING], self.scratch / "joined" / f"{first}.mp4")
        write_csv(self.scratch / "joined/labels.csv", ("video", "label", "start", "end"), rows)
        print(evaluation_text(stgcn.evaluate(self.scratch / "joined", output=self.reports / "joined", overwrite=True)))

    def pairs(self) -> None:
        """UT-Interaction. Its `val` is given as a test split, so that no run sees it."""
        folder = self.scratch / "pairs"
        shutil.copytree(self.data / "footage/ut-interaction/train", folder / "train")
        shutil.copytree(self.data / "footage/ut-interaction/val", folder / "test")
        for name, config in {"default": {}, "one person": {"pairs": False}}.items():
            for seed in range(_PAIR_SEEDS):
                found = self._trained(f"{name}, seed {seed}", folder, config=config | {"seed": seed})
                print(f"{found.correct.sum()} of {found.clips} right; classify would call {found.too_unsure} unknown")

    def _unpacked(self, name: str) -> Path:
        with tarfile.open(self.data / "timelines" / f"{name}.tar.xz") as archive:
            archive.extractall(self.scratch, filter="data")
        return self.scratch / name

    def _trained(self, name: str, data: Path, **options: Any) -> Evaluation:
        run = self.scratch / "runs" / name
        started = perf_counter()
        stgcn.train(data, run, **options)
        seconds = perf_counter() - started
        print(
            f"{name}: trained in {seconds:.0f} s; smoothing {stgcn.Model.load(run).description.smoothing}", flush=True
        )
        return stgcn.evaluate(run / "data", weights=run, output=self.reports / name, overwrite=True)


def _join(clips: Sequence[Path], video: Path) -> Iterator[Sequence[object]]:
    """Write the clips one after another, and give a row for each."""
    start = 0.0
    with video_writer(video, quality=_NEAR_LOSSLESS) as write:
        for clip in clips:
            frames = read_frames(clip)
            times = np.array([frame.time for frame in frames]) - frames[0].time
            for time, frame in zip(times, frames):
                write(Frame(start + time, np.asarray(ImageOps.pad(Image.fromarray(frame.image), _PICTURE))))
            end = start + times[-1] + np.median(np.diff(times))
            yield video.name, clip.parent.name, round(start, 3), round(end, 3)
            start = end


def main() -> None:
    sections = [name for name in vars(Validation) if not name.startswith("_")]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sections", nargs="*", metavar="|".join(sections))
    parser.add_argument("--reports", type=Path, help="a folder in which to keep the pictures")
    arguments = parser.parse_args()
    keep_freed_memory()
    with TemporaryDirectory() as scratch:
        validation = Validation(arguments.data, Path(scratch), arguments.reports or Path(scratch, "reports"))
        for section in arguments.sections or sections:
            getattr(validation, section)()


if __name__ == "__main__":
    main()
