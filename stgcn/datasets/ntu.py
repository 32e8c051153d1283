"""NTU RGB+D 60 and 120 (Shahroudy et al. 2016, Liu et al. 2019): `.skeleton` files, class names and protocols."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np

from stgcn.datasets.clips import Clip, Dataset
from stgcn.datasets.entries import Entry, matching, numbers, read_each
from stgcn.datasets.options import ReadOptions
from stgcn.errors import StgcnError
from stgcn.limits import check_clip, check_limit
from stgcn.skeleton.catalogue import get_layout
from stgcn.skeleton.sequence import Skeletons

NAME = r"S\d{3}C\d{3}P\d{3}R\d{3}A\d{3}"
_TRAINING_PERFORMERS = frozenset(
    numbers(
        "1 2 4 5 8 9 13 14 15 16 17 18 19 25 27 28 31 34 35 38 45 46 47 49 50 52 53 54 55 56 57 58 59 70 74 78 80 81 "
        "82 83 84 85 86 89 91 92 93 94 95 97 98 100 103"
    )
)


@cache
def actions() -> list[str]:
    return Path(__file__).with_name("ntu_actions.txt").read_text(encoding="utf-8").splitlines()


def recognise(entries: Sequence[Entry], options: ReadOptions) -> Dataset | None:
    if not (files := matching(entries, r"[^/]*\.skeleton")):
        return None
    protocol = options.protocol_among(("xsub", "xview", "xset"))
    files = list({entry.path.name: entry for entry in files}.values())  # a zip may lie beside its unpacked copy
    clips = read_each(partial(_read, protocol), files, "an NTU .skeleton file")
    return Dataset("NTU RGB+D", clips, len(files), actions(), protocol)


def _read(protocol: str, entry: Entry) -> Clip:
    if not matching([entry], rf"{NAME}\.skeleton") or not 1 <= numbers(entry.path.stem)[4] <= len(actions()):
        raise StgcnError("its name is not like S001C001P001R001A001.skeleton")
    setup, camera, performer, _, action = numbers(entry.path.stem)
    trains = {"xsub": performer in _TRAINING_PERFORMERS, "xview": camera != 1, "xset": setup % 2 == 0}[protocol]
    skeletons = Skeletons.of(real_people(parse(entry.read(), entry)), get_layout("ntu25"))
    return Clip(entry.path.stem, actions()[action - 1], skeletons, "train" if trains else "test", f"P{performer}")


def parse(content: bytes, source: object) -> np.ndarray:
    """(frames, tracked bodies, 25, 3), zero where a body is absent."""
    lines = [line for line in content.decode("utf-8-sig").splitlines() if line and not line.isspace()] or ["0"]
    frames, at = int(lines[0]), 1
    check_limit("frames", frames, source)
    ids: dict[str, int] = defaultdict(lambda: len(ids))
    places, joints = [], []
    for frame in range(frames):
        bodies, at = int(lines[at]), at + 1
        check_limit("bodies", bodies, source)
        for _ in range(bodies):
            if int(lines[at + 1]) != 25 or len(lines[at + 26].split()) < 12:
                raise ValueError("a body without 25 whole joints")
            places.append((frame, ids[lines[at].split(None, 1)[0]]))  # the id is too long for a float
            joints += lines[at + 2 : at + 27]
            at += 27
    check_clip((frames, len(ids), 25), source)
    positions = np.zeros((frames, len(ids), 25, 3), np.float32)
    if places:
        values = np.loadtxt(joints, np.float32, usecols=(0, 1, 2), comments=None).reshape(-1, 25, 3)
        positions[tuple(np.transpose(places))] = np.where(np.abs(values) < 1e3, values, 0)
    return positions


def real_people(positions: np.ndarray) -> np.ndarray:
    """At most two, the livelier first. Kinect takes furniture for bodies, and renumbers people it loses."""
    if positions.shape[1] <= 1:
        return positions
    present = np.asarray(positions.any((2, 3)))
    extent = np.ptp(positions, axis=2)
    squat = ((extent[..., 0] > 0.8 * extent[..., 1]) & present).sum(0) >= 0.7 * present.sum(0)
    motion = np.array(
        [body[seen].var(0).sum() if seen.any() else 0 for body, seen in zip(positions.swapaxes(0, 1), present.T)]
    )
    likely = np.flatnonzero((present.sum(0) > 11) & ~squat)
    people = np.zeros((len(positions), 2, 25, 3), np.float32)
    for body in sorted(likely, key=lambda body: -motion[body]) or [present.sum(0).argmax()]:
        free = np.flatnonzero(~people[present[:, body]].any((0, 2, 3)))
        if len(free):
            people[:, free[0]] += positions[:, body]
    return people
