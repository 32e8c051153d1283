"""The model card's figures: python -m tools.validate DATA [SECTION...] [--weights W]

Every clip of a section is scored, and its truth is the folder that it came in: the model chooses neither.
"""

import argparse
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np

import stgcn
from stgcn.labels import UNKNOWN
from stgcn.timeline.results import Result
from stgcn.video.frame import Frame
from stgcn.video.pace import Pace
from stgcn.video.reader import read_frames
from stgcn.video.writer import video_writer
from tools.corpus import recorded
from tools.corpus.footage import Video, tracks_in, videos_of
from tools.corpus.labels import LABELS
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
        videos = videos_of(self.data, "val")
        truths = {video.file: _label_of(video) for video in videos}
        clips = self._scored(list(truths), truths.__getitem__)
        _report("footage", clips)
        rows = []
        for name in sorted({video.dataset for video in videos}):
            of_the_set = [clip for video, clip in zip(videos, clips) if video.dataset == name]
            nobody = [not clip.result.people for clip in of_the_set]
            one_id = [len(clip.result.people) == 1 for clip in of_the_set]
            right = [clip.right for clip in of_the_set if clip.truth]
            rows.append((f"`{name}`", _count(right), _count(nobody), _count(one_id)))
        print_table([("Set", "Right", "Nobody found", "Exactly one id"), *rows])

        said_unknown = defaultdict(list)
        for video, clip in zip(videos, clips):
            if clip.result.people and not clip.truth:
                said_unknown[self._sort_of_kind(video)].append(clip.result.label == UNKNOWN)
        for sort, flags in said_unknown.items():
            print(f"unknown, of {sort}: {_count(flags)}")

    def alone(self) -> None:
        """Whole workouts, in which people get down on the floor and nobody falls."""
        clips = self._scored(sorted(self.data.glob("videos/alone/*.mp4")), lambda file: None)
        print(f"workouts with a falling segment: {_count(clip.has_segment('falling') for clip in clips)}")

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

    def benchmarks(self) -> None:
        """The test splits of the skeleton datasets whose training splits are in the corpus."""
        motions = [motion for motion in recorded.motions(self.data, "test") if motion.action in LABELS]
        found = stgcn.evaluate(pool(motions, self.scratch / "benchmarks"), weights=self.weights)
        print(f"skeleton benchmarks: {_count(found.correct)} right")
        rows = [(f"`{label}`", _count(found.correct[found.truths == label])) for label in LABELS]
        print_table([("Label", "Skeleton benchmarks"), *rows])

    def jhmdb(self) -> None:
        """`stgcn train` with default settings. Its `val` is given as a test split, so that the run never sees it."""
        folder = self.scratch / "jhmdb"
        shutil.copytree(self.data / "footage/jhmdb/train", folder / "train")
        shutil.copytree(self.data / "footage/jhmdb/val", folder / "test")
        self._fine_tune("JHMDB", folder)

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
        self._fine_tune("own videos", self.scratch / "own")

    def _fine_tune(self, name: str, folder: Path) -> None:
        store = stgcn.preprocess(folder, folder.with_suffix(".store"))
        started = perf_counter()
        trained = stgcn.train(store, folder.with_suffix(".run"), weights=self.weights)
        seconds = perf_counter() - started
        found = stgcn.evaluate(store, weights=trained.weights)
        print(f"{name}: top-1 {found.top1:.1%} of {found.clips} clips, after {seconds:.0f} s of training")

    def _sort_of_kind(self, video: Video) -> str:
        if video.action is None:
            return "variants of a label, such as a pike push-up"
        if video.action in self.recognizer.model.description.kinds:
            return "kinds that were trained as unknown"
        return "kinds left out of training"

    def _in_class_folders(self, folder: Path) -> list[Scored]:
        return self._scored(sorted(folder.glob("*/*.mp4")), lambda file: file.parent.name)

    def _scored(self, files: list[Path], truth_of: Callable[[Path], str | None]) -> list[Scored]:
        tracks = tracks_in(files)
        return [Scored(truth_of(file), self.recognizer.label(one, str(file))) for file, one in zip(files, tracks)]


def _label_of(video: Video) -> str | None:
    return video.action if video.action in LABELS else None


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
