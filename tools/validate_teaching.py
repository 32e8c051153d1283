"""How well a few clips teach an action: python -m tools.validate_teaching DATA WEIGHTS

WEIGHTS must never have been trained on `ACTIONS`: `tools.build_weights --leave-out` makes such. The clips to teach
with are drawn from the training videos, and every validation video of those actions is scored.
"""

import argparse
import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import stgcn
from stgcn.labels import UNKNOWN
from stgcn.timeline.results import Result
from tools.corpus.footage import Video, tracks_in, videos_of
from tools.markdown import print_table

ACTIONS = ("lunge", "handstand", "archery", "batting", "pour", "brushing_hair", "point", "hug")
_SURE = 0.9  # a score

Files = dict[str, list[Path]]
"""By action."""


class Trial:
    """One draw of the clips to teach with. For `tuning`, other training recordings are scored in place of `val`."""

    def __init__(self, data: Path, weights: Path, seed: int, tuning: bool) -> None:
        self._weights = weights
        self._lessons: Files = {}
        self.scored: Files = {}
        rng = np.random.default_rng(seed)
        for action in ACTIONS:
            recordings = _by_recording([video for video in videos_of(data, "train") if video.action == action], rng)
            teaching = recordings[: min(5, len(recordings) // 2)] if tuning else recordings
            self._lessons[action] = [file for file in chain(*zip_longest(*teaching)) if file]  # one of each first
            validation = [video.file for video in videos_of(data, "val") if video.action == action]
            self.scored[action] = list(chain(*recordings[len(teaching) :])) if tuning else validation

    def taught(self, actions: Sequence[str], clips: int, **config: object) -> stgcn.Recognizer:
        with TemporaryDirectory() as scratch:
            for action in actions:
                Path(scratch, "clips", action).mkdir(parents=True)
                for number, file in enumerate(self._lessons[action][:clips]):
                    shutil.copy(file, Path(scratch, "clips", action, f"{number}{file.suffix}"))
            run = stgcn.train(Path(scratch, "clips"), Path(scratch, "run"), weights=self._weights, config=config)
            return stgcn.Recognizer(run.weights)


def _by_recording(videos: Sequence[Video], rng: np.random.Generator) -> list[list[Path]]:
    """Both in a random order."""
    files = defaultdict(list)
    for index in rng.permutation(len(videos)):
        files[videos[index].recording].append(videos[index].file)
    return list(files.values())


class Measurement:
    def __init__(self, data: Path, weights: Path, seeds: int, tuning: bool) -> None:
        self._trials = [Trial(data, weights, seed, tuning) for seed in range(seeds)]
        self._everyday = sorted(data.glob("videos/labelled/*/*.mp4"))
        files = sorted({*self._everyday, *(file for trial in self._trials for file in chain(*trial.scored.values()))})
        self._tracks = dict(zip(files, tracks_in(files)))
        self._before = self._everyday_top1(stgcn.Recognizer(weights))

    def added(self, at_once: int, clips: int) -> list[str]:
        changes = []
        right: dict[str, list[bool]] = defaultdict(list)
        for trial, actions in self._runs(at_once):
            recognizer = trial.taught(actions, clips, add=True)
            changes.append(self._everyday_top1(recognizer) - self._before)
            for action in actions:
                right[action] += [result.label == action for result in self._results(recognizer, trial.scored[action])]
        others = f"{100 * np.mean(changes):+.1f} points (worst run {100 * min(changes):+.1f})"
        return [f"`--add`, {at_once} at once, {clips} each", *_percentages(right), others]

    def alone(self, at_once: int, clips: int, **config: object) -> list[str]:
        refused = []
        right: dict[str, list[bool]] = defaultdict(list)
        sure = []
        for trial, actions in self._runs(at_once):
            recognizer = trial.taught(actions, clips, **config)
            answers = [(UNKNOWN, result) for result in self._results(recognizer, self._everyday)]
            refused += [result.label == UNKNOWN for _, result in answers]
            for action in actions:
                results = self._results(recognizer, trial.scored[action])
                right[action] += [result.label == action for result in results]
                answers += [(action, result) for result in results]
            sure += [result.label == truth for truth, result in answers if _is_sure(result)]
        others = f"{np.mean(refused):.1%} `unknown`; scores of {_SURE} or more are right in {sum(sure)} of {len(sure)}"
        settings = "".join(f", `{key}: {value}`" for key, value in config.items())
        return [f"No `--add`, {at_once} at once, {clips} each{settings}", *_percentages(right), others]

    def _runs(self, at_once: int) -> Iterator[tuple[Trial, Sequence[str]]]:
        for trial in self._trials:
            for first in range(0, len(ACTIONS), at_once):
                yield trial, ACTIONS[first : first + at_once]

    def _everyday_top1(self, recognizer: stgcn.Recognizer) -> float:
        results = self._results(recognizer, self._everyday)
        return float(np.mean([result.label == file.parent.name for file, result in zip(self._everyday, results)]))

    def _results(self, recognizer: stgcn.Recognizer, files: Sequence[Path]) -> list[Result]:
        return [recognizer.label(self._tracks[file], str(file)) for file in files]


def _is_sure(result: Result) -> bool:
    return result.label not in (None, UNKNOWN) and (result.score or 0) >= _SURE


def _percentages(right: dict[str, list[bool]]) -> list[str]:
    """The mean over the actions, and then each."""
    shares = [np.mean(right[action]) for action in ACTIONS]
    return [f"{100 * np.mean(shares):.1f}", *(f"{100 * share:.0f}" for share in shares)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("weights", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--tuning", action="store_true", help="score other training videos, and none of `val`")
    arguments = parser.parse_args()
    measure = Measurement(arguments.data, arguments.weights, arguments.seeds, arguments.tuning)
    rows = [
        ["Taught", "Mean", *ACTIONS, "Everyday clips"],
        *(measure.added(at_once, clips) for clips in (5, 1) for at_once in (1, len(ACTIONS))),
        *(measure.alone(at_once, 5) for at_once in (2, len(ACTIONS))),
        measure.alone(len(ACTIONS), 5, pairs=False),
    ]
    print_table(rows)


if __name__ == "__main__":
    main()
