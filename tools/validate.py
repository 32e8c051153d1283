"""The model card's figures: python -m tools.validate DATA [SECTION...] [--weights W]

Every clip of a section is scored, and its truth is the folder that it came in: the model chooses neither.
"""

import argparse
import shutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np

import stgcn
from stgcn.labels import UNKNOWN
from stgcn.parallel import ordered_map
from stgcn.pose.options import PoseOptions
from stgcn.timeline.results import Result
from stgcn.tracks.cache import cached_tracks
from stgcn.tracks.extraction import Extractor
from stgcn.video.frame import Frame
from stgcn.video.pace import Pace
from stgcn.video.reader import read_frames
from stgcn.video.writer import video_writer
from tools.corpus.labels import FOOTAGE_CLASSES, LABELS
from tools.corpus.pool import pool
from tools.markdown import print_table

_SURE = 0.9  # a score
_FEWEST_FOR_A_MEAN = 5  # clips of a class
_NEAR_LOSSLESS = 14  # x264's CRF

# Fine-tuning: five clips of each class, from these performers only.
_OWN_CLASSES = ("walking", "running", "waving", "jumping_jacks", "bending")
_OWN_PERFORMERS = ("kth01", "kth02", "weizmann1", "weizmann2", "weizmann3", "weizmann4", "weizmann5")
_OWN_CLIPS = 5


@dataclass(frozen=True)
class Scored:
    """`truth` is None for a clip whose class has no label."""

    truth: str | None
    result: Result

    @property
    def right(self) -> bool:
        return self.truth is not None and self.result.label == self.truth

    def has_segment(self, label: str) -> bool:
        return any(segment.label == label for _, segment in self.result.segments_by_start())


class Validation:
    """Each public method is a section."""

    def __init__(self, data: Path, weights: Path | None, scratch: Path) -> None:
        self.data = data
        self.weights = weights
        self.scratch = scratch
        self.everyday_folder = data / "videos" / "labelled"
        self.recognizer = stgcn.Recognizer(weights)

    def footage(self) -> None:
        """Film and web video. The headline is over the classes that mean one of our labels."""
        files = sorted(self.data.glob("footage/*/val/*/*.mp4"))
        clips = self._scored(files, lambda file: FOOTAGE_CLASSES.get((file.parents[2].name, file.parent.name)))
        _report("footage", clips)
        rows = []
        for name in sorted({file.parents[2].name for file in files}):
            of_the_set = [clip for file, clip in zip(files, clips) if file.parents[2].name == name]
            nobody = [not clip.result.people for clip in of_the_set]
            one_id = [len(clip.result.people) == 1 for clip in of_the_set]
            right = [clip.right for clip in of_the_set if clip.truth]
            rows.append((f"`{name}`", _count(right), _count(nobody), _count(one_id)))
        print_table([("Set", "Right", "Nobody found", "Exactly one id"), *rows])

    def everyday(self) -> None:
        """The clips that the tracker, the corpus and the thresholds were developed against."""
        _report("everyday", self._in_class_folders(self.everyday_folder))

    def variants(self) -> None:
        """The everyday clips, as other cameras would have given them."""
        changes = {"mirrored": _mirrored, "15 fps": _at_15_fps, "portrait": _letterboxed}
        for name, change in changes.items():
            for file in self.everyday_folder.glob("*/*.mp4"):
                target = self.scratch / name / file.relative_to(self.everyday_folder)
                with video_writer(target, quality=_NEAR_LOSSLESS) as write:
                    for frame in change(read_frames(file)):
                        write(frame)
            print(f"{name}: {_headline(self._in_class_folders(self.scratch / name))}", flush=True)

    def corpus(self) -> None:
        """The performers and the kinds of motion that the corpus holds out of training."""
        held_out = stgcn.evaluate(pool(self.data, self.scratch / "corpus", invented=False), weights=self.weights)
        kinds = np.array([name.partition(":")[2] for name in held_out.names])
        is_unknown = held_out.guesses == UNKNOWN
        for kind in sorted(set(kinds) - {""}):
            print(f"unknown, {kind}: {_count(is_unknown[kinds == kind])}")
        print(f"unknown, all: {_count(is_unknown[kinds != ''])}")
        print(f"held-out performers: {_count(held_out.correct[kinds == ''])} right")
        rows = [(f"`{label}`", _count(held_out.correct[held_out.truths == label])) for label in LABELS]
        print_table([("Label", "Held-out performers"), *rows])

    def own(self) -> None:
        """Fine-tuning on a few everyday clips under new names, and scoring on other people's."""
        for number, label in enumerate(_OWN_CLASSES):
            clips = sorted((self.everyday_folder / label).iterdir())
            candidates = [clip for clip in clips if clip.name.startswith(_OWN_PERFORMERS)]
            training = candidates[:: len(candidates) // _OWN_CLIPS][:_OWN_CLIPS]
            test = [clip for clip in clips if clip not in candidates]
            for split, members in ("train", training), ("test", test):
                folder = self.scratch / "own" / split / f"class{number}"
                folder.mkdir(parents=True)
                for clip in members:
                    shutil.copy(clip, folder)
        store = stgcn.preprocess(self.scratch / "own", self.scratch / "store")
        started = perf_counter()
        trained = stgcn.train(store, self.scratch / "run", weights=self.weights)
        seconds = perf_counter() - started
        found = stgcn.evaluate(store, weights=trained.weights)
        print(f"own videos: top-1 {found.top1:.1%} of {found.clips} clips, after {seconds:.0f} s of training")

    def _in_class_folders(self, folder: Path) -> list[Scored]:
        return self._scored(sorted(folder.glob("*/*.mp4")), lambda file: file.parent.name)

    def _scored(self, files: list[Path], truth_of: Callable[[Path], str | None]) -> list[Scored]:
        extractor = Extractor(PoseOptions(), many=True).ready()
        tracks = ordered_map(partial(cached_tracks, extractor), files, extractor.source.workers)
        return [Scored(truth_of(file), self.recognizer.label(one, str(file))) for file, one in zip(files, tracks)]


def _report(name: str, clips: list[Scored]) -> None:
    labelled = [clip for clip in clips if clip.truth]
    sure = [clip for clip in labelled if clip.result.label not in (None, UNKNOWN) and (clip.result.score or 0) >= _SURE]
    falls = [clip for clip in clips if clip.truth == "falling"]
    others = [clip for clip in clips if clip.truth != "falling"]
    print(f"{name}: {_headline(labelled)}")
    print(f"right where somebody was found: {_count(clip.right for clip in labelled if clip.result.people)}")
    print(f"right where the score is {_SURE} or more: {_count(clip.right for clip in sure)}")
    print(f"falls in which nobody is found: {_count(not clip.result.people for clip in falls)}")
    print(f"falls with a falling segment: {_count(clip.has_segment('falling') for clip in falls)}")
    print(f"falls with a lying segment: {_count(clip.has_segment('lying') for clip in falls)}")
    print(f"other clips with a falling segment: {_count(clip.has_segment('falling') for clip in others)}")
    rows = [(f"`{label}`", _count(clip.right for clip in labelled if clip.truth == label)) for label in LABELS]
    print_table([("Label", name), *rows])


def _headline(clips: list[Scored]) -> str:
    by_class = ([clip.right for clip in clips if clip.truth == label] for label in LABELS)
    shares = [np.mean(rights) for rights in by_class if len(rights) >= _FEWEST_FOR_A_MEAN]
    top1 = np.mean([clip.right for clip in clips])
    return f"top-1 {top1:.1%} of {len(clips)}, mean over the {len(shares)} larger classes {np.mean(shares):.1%}"


def _count(flags: Iterable[bool]) -> str:
    """Such as "3 of 4"; empty where there is nothing to count."""
    listed = list(flags)
    return f"{sum(listed)} of {len(listed)}" if listed else ""


def _mirrored(frames: list[Frame]) -> list[Frame]:
    return [Frame(frame.time, frame.image[:, ::-1]) for frame in frames]


def _at_15_fps(frames: list[Frame]) -> list[Frame]:
    """From the second frame on, so that they are not just the frames whose poses are estimated anyway."""
    pace = Pace(15)
    return [frame for frame in frames[1:] if pace.is_due(frame.time)]


def _letterboxed(frames: list[Frame]) -> list[Frame]:
    """Between black bars, in a phone's 9:16."""
    height, width = frames[0].image.shape[:2]
    bars = max(0, width * 16 // 9 - height)
    return [Frame(frame.time, np.pad(frame.image, ((bars // 2, bars - bars // 2), (0, 0), (0, 0)))) for frame in frames]


def main() -> None:
    sections = [name for name in vars(Validation) if not name.startswith("_")]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sections", nargs="*", metavar="|".join(sections))
    parser.add_argument("--weights", type=Path)
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        validation = Validation(arguments.data, arguments.weights, Path(scratch))
        for section in arguments.sections or sections:
            getattr(validation, section)()


if __name__ == "__main__":
    main()
