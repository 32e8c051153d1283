"""Pooling every source into one store, with the sources of each action balanced."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from stgcn.datasets.clips import Clip, Dataset
from stgcn.datasets.store import Store, write_store
from tools.corpus import footage, grafts, mocap, recorded, stills, synthetic
from tools.corpus.labels import LABELS, TABLE
from tools.corpus.motion import Motion, skeletons_of

_TRUST = {"synthetic": 0.8, "grafted": 0.6, "nw-ucla": 0.7, "msr": 0.8, footage.SOURCE: 1.3}
"""The weight of a clip from a made-up, noisy or real source, against 1 from any other."""
_GROWTH = 0.4
"""A source weighs as its number of clips to this power: at 1 the largest rules, and at 0 all weigh the same."""
_FOOTAGE_GROWTH = 0.6  # real clips differ more from each other
_UNKNOWN_SHARE = 12.0
"""Of the training batches, for all the actions without a label together. A label's is usually 1."""

_OPPOSITES = {"sitting_down": "standing_up", "standing_up": "sitting_down"}  # when played backwards
_BACKWARDS_SHARE = 0.5


def studio_motions(data: Path) -> list[Motion]:
    """All that is not real video: motion capture, the skeleton benchmarks' training splits, and made-up motion."""
    motions = [*mocap.motions(data / "corpus"), *recorded.motions(data), *synthetic.motions()]
    return motions + list(grafts.motions(motions))


def real_motions(people: Sequence[Motion]) -> list[Motion]:
    """All that is cut from the whole tracks of `footage.people`."""
    motions = []
    for person in people:
        motions += footage.pieces_of(person)
        motions += stills.motions(person)
        if person.action in _OPPOSITES:
            backwards = replace(person, action=_OPPOSITES[person.action], points=person.points[::-1])
            share = _BACKWARDS_SHARE * person.share
            motions += footage.pieces_of(replace(backwards, name=f"backwards/{person.name}", share=share))
    return motions


def pool(motions: Sequence[Motion], output: Path) -> Store:
    """Write a store at `output`. Its classes are the table's labels, and then the kinds."""
    clips = map(_clip, motions, sampling_weights(motions))
    dataset = Dataset("pooled corpus", clips, count=len(motions), labels=list(TABLE), timed=True)
    return write_store(dataset, output, output)


def sampling_weights(motions: Sequence[Motion]) -> list[float]:
    """How often each clip is drawn. The weights of a label's clips sum to its share."""
    clip_counts: dict[tuple[str, str], float] = defaultdict(float)
    for motion in motions:
        clip_counts[motion.action, motion.source] += motion.share

    weights = []
    totals: dict[str | None, float] = defaultdict(float)
    for motion in motions:
        count = clip_counts[motion.action, motion.source]
        growth = _FOOTAGE_GROWTH if motion.source == footage.SOURCE else _GROWTH
        source_weight = _TRUST.get(motion.source, 1) * count**growth
        weights.append(source_weight * motion.share / count)
        totals[_label_of(motion)] += weights[-1]

    shares = {None: _UNKNOWN_SHARE} | {label: TABLE[label].share for label in LABELS}
    labels = map(_label_of, motions)
    return [weight * shares[label] / totals[label] for label, weight in zip(labels, weights)]


def _label_of(motion: Motion) -> str | None:
    return motion.action if motion.action in LABELS else None


def _clip(motion: Motion, weight: float) -> Clip:
    return Clip(motion.name, motion.action, skeletons_of(motion.points), "train", motion.performer, weight)
