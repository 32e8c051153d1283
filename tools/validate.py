"""The model card's figures: python -m tools.validate DATA [SECTION...] [--weights W]"""

import argparse
import shutil
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import cv2
import numpy as np

import stgcn
from stgcn.labels import UNKNOWN
from stgcn.pose.options import PoseOptions
from stgcn.skeleton.sequence import body_centre
from stgcn.timeline.results import Result
from stgcn.tracks.cache import cached_tracks
from stgcn.tracks.extraction import Extractor
from stgcn.training.evaluation import Evaluation
from stgcn.video.reader import Frame, Pace, Video
from stgcn.video.writer import video_writer
from tools.corpus.labels import LABELS
from tools.corpus.pool import pool


def frames(path: str | Path) -> list[Frame]:
    with Video.file(path) as video:
        return [picture.frame for picture in video.pictures()]


def write(path: Path, made: Iterable[Frame]) -> Path:
    with video_writer(path, quality=14) as add:
        for frame in made:
            add(frame)
    return path


def boxed(image: np.ndarray, width: int, height: int) -> np.ndarray:
    """Scaled to fit, and centred on black."""
    scale = min(width / image.shape[1], height / image.shape[0])
    image = cv2.resize(image, (int(image.shape[1] * scale), int(image.shape[0] * scale)), interpolation=cv2.INTER_CUBIC)
    rows, columns = height - image.shape[0], width - image.shape[1]
    return np.pad(image, ((rows // 2, rows - rows // 2), (columns // 2, columns - columns // 2), (0, 0)))


def portrait(frame: Frame) -> Frame:
    height, width = frame.image.shape[:2]
    return Frame(frame.time, boxed(frame.image, width, max(height, width * 16 // 9)))


def halved(clip: list[Frame]) -> list[Frame]:
    pace = Pace(15)
    return [frame for frame in clip[1:] if pace.is_due(frame.time)]


VARIANTS: dict[str, Callable[[list[Frame]], Iterable[Frame]]] = {
    "mirrored": lambda clip: (Frame(frame.time, frame.image[:, ::-1]) for frame in clip),
    "15 fps": halved,
    "portrait": lambda clip: map(portrait, clip),
}


def headline(found: Evaluation) -> str:
    common = [figures["top1"] for figures in found.per_class.values() if figures["clips"] >= 5]
    return f"top-1 {found.top1:.1%}, mean over the {len(common)} classes with five clips or more {np.mean(common):.1%}"


class Validation:
    """Each public method is a section."""

    def __init__(self, data: Path, weights: Path | None, scratch: Path) -> None:
        self.data, self.weights, self.scratch = data, weights, scratch
        self.videos, self.recognizer = data / "videos" / "labelled", stgcn.Recognizer(weights)

    @cached_property
    def _results(self) -> list[Result]:
        estimator = Extractor(PoseOptions())
        files = sorted(self.videos.glob("*/*.mp4"))
        return [self.recognizer.label(cached_tracks(estimator, file), str(file)) for file in files]

    @cached_property
    def _right(self) -> list[Result]:
        """In a fixed random order: the clips of one person that are right on their own, and last two seconds."""
        right = [r for r in self._results if r.label == Path(r.source).parent.name and len(r.people) == 1]
        right = [result for result in right if np.ptp(result.people[0].skeletons.times) >= 2]
        return [right[i] for i in np.random.default_rng(0).permutation(len(right))]

    def accuracy(self) -> None:
        real = stgcn.evaluate(self.videos, weights=self.weights)
        sure = (real.scores.max(1) >= 0.9) & (real.guesses != UNKNOWN)
        print(
            f"footage: {headline(real)}; of the {sure.sum()} scored 0.9 or more, {real.correct[sure].mean():.1%} right"
        )
        fell = np.array([any(s.label == "falling" for p in r.people for s in p.segments) for r in self._results])
        falls = np.array([Path(result.source).parent.name == "falling" for result in self._results])
        print(
            f"a falling segment in {fell[falls].sum()} of {falls.sum()} falls, "
            f"{fell[~falls].sum()} of {sum(~falls)} others"
        )
        lay = sum(any(s.label == "lying" for p in r.people for s in p.segments) for r in np.array(self._results)[falls])
        print(f"a lying segment in {lay} of those falls")
        held = stgcn.evaluate(pool(self.data, self.scratch / "corpus", invented=False), weights=self.weights)
        kinds = np.array([name.partition(":")[2] for name in held.names])
        for kind in sorted(set(kinds) - {""}):
            print(f"unknown, {kind}: {np.mean(held.guesses[kinds == kind] == UNKNOWN):.0%} of {sum(kinds == kind)}")
        print(f"unknown, all: {np.mean(held.guesses[kinds != ''] == UNKNOWN):.1%} of {sum(kinds != '')}")
        print(f"held-out performers: top-1 {held.correct[kinds == ''].mean():.1%} of {sum(kinds == '')}")
        print("| Label | Real footage | Held-out performers |\n|---|---|---|")
        for label in LABELS:
            cells = (found.correct[found.truths == label] for found in (real, held))
            print(f"| `{label}` |", *(f"{cell.sum()} of {len(cell)} |" if len(cell) else "|" for cell in cells))

    def variants(self) -> None:
        for name, change in VARIANTS.items():
            for file in self.videos.glob("*/*.mp4"):
                write(self.scratch / name / file.relative_to(self.videos), change(frames(file)))
            print(f"{name}: {headline(stgcn.evaluate(self.scratch / name, weights=self.weights))}", flush=True)

    def joined(self) -> None:
        """Segment F1 on clips cut together. A clip's true segment is all the time that its person is in view."""
        self._join("any clips", self._right[:60])
        self._join(
            "clips of one segment", [result for result in self._right if len(result.people[0].segments) == 1][:60]
        )

    def _join(self, name: str, waiting: list[Result]) -> None:
        made, start = [], 0.0
        truths: list[tuple[str | None, float, float]] = []
        while (clip := next((r for r in waiting if not truths or r.label != truths[-1][0]), None)) is not None:
            waiting.remove(clip)
            truths.append(
                (clip.label, start + clip.people[0].segments[0].start, start + clip.people[0].segments[-1].end)
            )
            made.append((clip.source, start))
            start += clip.duration
        recording = (Frame(at + f.time, boxed(f.image, 640, 480)) for source, at in made for f in frames(source))
        people = self.recognizer.classify(write(self.scratch / "joined.mp4", recording)).people
        found = [part for person in people for part in person.segments]
        hits = sum(
            any(
                p.label == label and min(p.end, b) - max(p.start, a) >= 0.5 * (max(p.end, b) - min(p.start, a))
                for p in found
            )
            for label, a, b in truths
        )
        print(
            f"joined, {name}: {hits} of {len(truths)} clips matched, {len(found)} segments, "
            f"F1 {2 * hits / (len(truths) + len(found)):.2f}"
        )

    def tiled(self) -> None:
        kept = []
        for pair in zip(self._right[:80:2], self._right[1:80:2]):
            clips = [frames(result.source) for result in pair]
            first = [result.people[0].skeletons.times[0] for result in pair]
            times = np.arange(0, min(np.ptp(result.people[0].skeletons.times) for result in pair), 1 / 15)

            def picture(time: float, clips: list[list[Frame]] = clips, first: list[float] = first) -> Frame:
                images = [min(clip, key=lambda f: abs(f.time - at - time)).image for clip, at in zip(clips, first)]
                return Frame(time, np.hstack([cv2.resize(i, (i.shape[1] * 360 // len(i), 360)) for i in images]))

            people = self.recognizer.classify(write(self.scratch / "tiled.mp4", map(picture, times))).people
            edge = clips[0][0].image.shape[1] * 360 / len(clips[0][0].image)
            sides = [np.mean(body_centre(person.skeletons.keypoints)[..., 0] > edge) for person in people]
            kept.append(sorted(round(side, 1) for side in sides) == [0, 1])
        print(f"side by side: one id each in {sum(kept)} of {len(kept)} pairs")

    def own(self) -> None:
        """Fine-tuning on five clips a class, under new names, and scoring on the other people's clips."""
        for number, label in enumerate(("walking", "running", "waving", "jumping_jacks", "bending")):
            clips = sorted((self.videos / label).iterdir())
            chosen = [
                clip for clip in clips if clip.name.startswith(("kth01", "kth02", *(f"weizmann{i}" for i in "12345")))
            ]
            chosen = chosen[:: len(chosen) // 5][:5]
            people = {clip.name.split("_")[0] for clip in chosen} | {
                "kth01",
                "kth02",
                *(f"weizmann{i}" for i in "12345"),
            }
            for clip in clips:
                if clip in chosen or clip.name.split("_")[0] not in people:
                    folder = self.scratch / "own" / ("train" if clip in chosen else "test") / f"class{number}"
                    folder.mkdir(parents=True, exist_ok=True)
                    shutil.copy(clip, folder)
        store = stgcn.preprocess(self.scratch / "own", self.scratch / "store")
        started = perf_counter()
        trained = stgcn.train(store, self.scratch / "run", weights=self.weights)
        seconds, found = perf_counter() - started, stgcn.evaluate(store, weights=trained.weights)
        print(f"own videos: top-1 {found.top1:.1%} of {found.clips} clips, after {seconds:.0f} s of training")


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
