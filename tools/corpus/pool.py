"""Pooling every source into one store, with performers and kinds of motion held out, and sources balanced."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from stgcn.datasets.clips import Clip, Dataset
from stgcn.datasets.store import Store, write_store
from stgcn.labels import UNKNOWN
from stgcn.skeleton.catalogue import get_layout
from stgcn.skeleton.sequence import Skeletons
from tools.corpus import grafts, mocap, recorded, synthetic
from tools.corpus.labels import TABLE
from tools.corpus.motion import Motion

# The test split has one in so many.
_PERFORMERS_PER_HELD_OUT = 8
_KINDS_PER_HELD_OUT = 4

_TRUST = {"synthetic": 0.8, "grafted": 0.6, "nw-ucla": 0.7, "msr": 0.8}
"""The weight of a clip from a made-up or noisy source, against 1 from any other."""
_BALANCE = 0.6
"""At 0 a label's clips all weigh the same, so its largest source rules; at 1 its sources all weigh the same."""
_AIMLESS_KINDS = 4
"""Made-up `unknown` movement is so varied that it weighs as this many kinds."""


def pool(data: Path, output: Path, invented: bool = True) -> Store:
    """Write the corpus as a store at `output`.

    `data` holds `corpus/` and `benchmarks/`. Without `invented`, the synthetic and grafted clips are left out.
    """
    motions = [*mocap.motions(data / "corpus"), *recorded.motions(data)]
    motions = [motion for motion in motions if _split(motion)]
    if invented:
        motions += synthetic.motions()
        motions += grafts.motions([motion for motion in motions if _split(motion) == "train"])
    clips = map(_clip, motions, _sampling_weights(motions))
    dataset = Dataset("pooled corpus", clips, count=len(motions), labels=list(TABLE), timed=True)
    return write_store(dataset, output, data)


def _split(motion: Motion) -> str:
    """`train`, `test`, or nothing for a clip that can be in neither."""
    held_out_performer = bool(motion.performer) and _one_in(_PERFORMERS_PER_HELD_OUT, motion.performer)
    if not motion.kind:
        return "test" if held_out_performer else "train"
    if _one_in(_KINDS_PER_HELD_OUT, motion.kind):
        return "test"
    if held_out_performer:  # training must not see the performer, and `unknown` is tested only on unseen kinds
        return ""
    return "train"


def _one_in(count: int, name: str) -> bool:
    """True of one name in `count`, and of the same names whatever else the corpus holds."""
    return zlib.crc32(name.encode()) % count == 0


def _sampling_weights(motions: Sequence[Motion]) -> list[float]:
    """How often each clip is drawn. The weights of a label's training clips sum to its share."""
    group_sizes = Counter(map(_group, motions))
    weights = []
    training_totals: dict[str, float] = defaultdict(float)
    for motion in motions:
        weight = _TRUST.get(motion.source, 1) * group_sizes[_group(motion)] ** -_BALANCE
        if motion.label == UNKNOWN and not motion.kind:
            weight *= _AIMLESS_KINDS
        weights.append(weight)
        if _split(motion) == "train":
            training_totals[motion.label] += weight
    return [
        weight * TABLE[motion.label].share / training_totals[motion.label] for motion, weight in zip(motions, weights)
    ]


def _group(motion: Motion) -> tuple[str, str]:
    """A label is balanced over its sources, and `unknown` over its kinds."""
    return motion.label, motion.kind or motion.source


def _clip(motion: Motion, weight: float) -> Clip:
    points = motion.points[:, None]  # (frames, one person, 13, 3)
    confidence = np.ones(points.shape[:-1])
    return Clip(
        name=f"{motion.name}:{motion.kind}" if motion.kind else motion.name,
        label=motion.label,
        skeletons=Skeletons.of(points, get_layout("body13"), confidence),
        split=_split(motion),
        group=motion.performer,
        weight=weight,
    )
