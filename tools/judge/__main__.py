"""Fit the judge of poses: python -m tools.judge DATA [--output FILE]

It learns from DATA/footage/*/train alone, as model-labelled by the teacher, which needs the `judge` extra.
"""

import argparse
import zlib
from functools import partial
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

from stgcn.parallel import cores, ordered_map, progress
from stgcn.pose import judge
from stgcn.pose.blazepose import Runtime
from stgcn.pose.litert import LiteRuntime
from stgcn.pose.models import load_models
from tools.judge.candidates import candidates
from tools.judge.fitting import fit
from tools.judge.stills import stills_of, varied
from tools.judge.truth import truths
from tools.markdown import print_table

_HELD_OUT = 4  # one recording in so many, for the table
_LEVELS = ("HOPELESS", "FAINT", "EVEN", "CLEAR", "CERTAIN")

Example = tuple[np.ndarray, bool, bool]
"""A pose's evidence, whether it is a person's, and whether it is held out."""


def examples_of(runtime: Runtime, clip: Path) -> list[Example]:
    random = np.random.default_rng(zlib.crc32(f"{clip.parent.name}/{clip.name}".encode()))
    recording, _, _ = clip.stem.rpartition("_")
    is_held_out = zlib.crc32(recording.encode()) % _HELD_OUT == 0
    examples = []
    for original in stills_of(clip):
        still = varied(original, random)
        poses = list(candidates(runtime, still, random))
        for pose, truth in zip(poses, truths(poses, still.image.shape, still.boxes)):
            if truth is not None:
                examples.append((judge.evidence(pose, still.image.shape), truth, is_held_out))
    return examples


def report(odds: np.ndarray, is_person: np.ndarray) -> None:
    rows = []
    for name in _LEVELS:
        passes = odds >= getattr(judge.Odds, name)
        rows.append((name, f"{passes[is_person].mean():.1%}", f"{passes[~is_person].mean():.1%}"))
    print_table([("At least", f"Of {is_person.sum():,} right poses", f"Of {(~is_person).sum():,} wrong ones"), *rows])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--output", type=Path, default=judge.WEIGHTS)
    arguments = parser.parse_args()

    clips = sorted(arguments.data.glob("footage/*/train/*/*.mp4"))
    by_clip = ordered_map(partial(examples_of, LiteRuntime(load_models())), clips, cores())
    examples = [example for of_one in progress(by_clip, total=len(clips)) for example in of_one]
    evidence, is_person, held_out = map(np.array, zip(*examples))

    trial = fit(evidence[~held_out], is_person[~held_out])
    report(judge.forward(trial, evidence[held_out]), is_person[held_out])
    save_file(fit(evidence, is_person), arguments.output)


if __name__ == "__main__":
    main()
