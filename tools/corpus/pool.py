"""Pooling every source into one store, with performers and kinds of motion held out, and sources balanced."""

import zlib
from collections import Counter
from pathlib import Path

import numpy as np

from stgcn.datasets.clips import Clip, Dataset
from stgcn.datasets.store import Store, write_store
from stgcn.labels import UNKNOWN
from stgcn.skeleton.catalogue import get_layout
from stgcn.skeleton.sequence import Skeletons
from tools.corpus import grafts, mocap, recorded, synthetic
from tools.corpus.motion import Motion

LABELS = (
    "standing sitting lying walking running jumping jumping_jacks jump_rope waving clapping punching kicking "
    "throwing bending sitting_down standing_up falling squat push_up sit_up pull_up bench_press golf_swing "
    "tennis_stroke"
).split()
_SHARES = {
    "walking": 3.0,
    "running": 3.0,
    "kicking": 2.0,
    "punching": 1.5,
    "squat": 1.5,
    "waving": 1.5,
    UNKNOWN: 4.0,
}  # of the batches, against 1 for each other label
_TRUST = {"synthetic": 0.8, "grafted": 0.6, "nw-ucla": 0.7, "msr": 0.8}


def _one_in(count: int, name: str) -> bool:
    return zlib.crc32(name.encode()) % count == 0


def _split(motion: Motion) -> str:
    """The test split has one performer in eight, and every clip of one kind of unknown motion in four."""
    if motion.kind:
        return "test" if _one_in(4, motion.kind) else "" if _one_in(8, motion.performer) else "train"
    return "test" if motion.performer and _one_in(8, motion.performer) else "train"


def pool(data: Path, output: Path, invented: bool = True) -> Store:
    found = [*mocap.motions(data / "corpus"), *recorded.motions(data), *(synthetic.motions() if invented else ())]
    found = [motion for motion in found if _split(motion)]
    found += grafts.motions([motion for motion in found if _split(motion) == "train"]) if invented else ()
    sizes = Counter((motion.label, motion.kind or motion.source) for motion in found)
    weights = [_TRUST.get(m.source, 1) * sizes[m.label, m.kind or m.source] ** -0.6 for m in found]
    weights = [w * (4 if m.label == UNKNOWN and not m.kind else 1) for m, w in zip(found, weights)]  # it is many kinds
    totals: Counter[str] = Counter()
    for motion, weight in zip(found, weights):
        totals[motion.label] += weight * (_split(motion) == "train")
    layout = get_layout("body13")
    clips = (
        Clip(
            f"{motion.name}:{motion.kind}" if motion.kind else motion.name,
            motion.label,
            Skeletons.of(motion.points[:, None], layout, np.ones((len(motion.points), 1, 13))),
            _split(motion),
            motion.performer,
            weight * _SHARES.get(motion.label, 1) / totals[motion.label],
        )
        for motion, weight in zip(found, weights)
    )
    return write_store(Dataset("pooled corpus", clips, len(found), [*LABELS, UNKNOWN], timed=True), output, data)
