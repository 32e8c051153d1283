"""The small public benchmarks, as they circulate, with their standard splits."""

import io
import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from stgcn.datasets.clips import Clip, Dataset, Notes
from stgcn.datasets.entries import Entry, Listing
from stgcn.datasets.options import ReadOptions
from stgcn.datasets.people import main_people_of
from stgcn.datasets.workers import read_each
from stgcn.limits import check_limit
from stgcn.skeleton.catalogue import get_layout
from stgcn.skeleton.sequence import Skeletons

_UCLA_ACTIONS = {
    1: "pick_up_one_hand",
    2: "pick_up_two_hands",
    3: "drop_trash",
    4: "walk_around",
    5: "sit_down",
    6: "stand_up",
    8: "donning",
    9: "doffing",
    11: "throw",
    12: "carry",
}
_UCLA_TEST_VIEW = 3
_UTD_ACTIONS = (
    "swipe_left swipe_right wave clap throw arm_cross basketball_shoot draw_x circle_clockwise "
    "circle_counter_clockwise triangle bowling boxing baseball_swing tennis_swing arm_curl tennis_serve push "
    "knock catch pick_up_and_throw jog walk sit_to_stand stand_to_sit lunge squat"
).split()
_SBU_ACTIONS = ("approach", "depart", "kick", "push", "shake_hands", "hug", "exchange", "punch")
# The pairs of performers that each fold tests on. The last fold has all the others.
_SBU_FOLDS = {
    "fold1": ("s01s02", "s03s04", "s05s02", "s06s04"),
    "fold2": ("s02s03", "s02s07", "s03s05", "s05s03"),
    "fold3": ("s01s03", "s01s07", "s07s01", "s07s03"),
    "fold4": ("s02s01", "s02s06", "s03s02", "s03s06"),
}
_SBU_LAST_FOLD = "fold5"
_SBU_METRES = 1.28  # in a unit of its z
# What Kinect's picture spans at a distance of one metre.
_KINECT_WIDTH = 1.12
_KINECT_HEIGHT = 0.84


def _numbers(entry: Entry) -> list[int]:
    return [int(digits) for digits in re.findall(r"[0-9]+", entry.path.stem)]


def _matlab(entry: Entry, *variables: str) -> dict[str, Any]:
    from scipy.io import loadmat, whosmat

    content = entry.read()
    for _, shape, _ in whosmat(io.BytesIO(content)):
        check_limit("keypoints", np.prod(shape, dtype=float), entry)
    return loadmat(io.BytesIO(content), variable_names=variables)


def _ucla(protocol: str, entry: Entry) -> Clip:
    action, subject, _, view = _numbers(entry)
    positions = np.array(json.loads(entry.read())["skeletons"])  # (frames, joints, 3)
    skeletons = Skeletons.of(positions[:, None], get_layout("kinect20"))
    split = "test" if view == _UCLA_TEST_VIEW else "train"
    return Clip(entry.path.stem, _UCLA_ACTIONS[action], skeletons, split, str(subject))


def _utd(protocol: str, entry: Entry) -> Clip:
    action, subject, _ = _numbers(entry)
    positions = _matlab(entry, "d_skel")["d_skel"].transpose(2, 0, 1)  # (frames, joints, 3)
    skeletons = Skeletons.of(positions[:, None], get_layout("utd20"))
    split = "train" if subject % 2 else "test"
    return Clip(entry.path.stem, _UTD_ACTIONS[action - 1], skeletons, split, str(subject))


def _penn(protocol: str, entry: Entry) -> Clip:
    variables = _matlab(entry, "x", "y", "action", "train")
    positions = np.stack([variables["x"], variables["y"]], -1)[:, None]  # (frames, 1, joints, 2)
    is_marked = positions.min(-1) > 1  # a missing joint is put in the corner
    skeletons = Skeletons.of(positions, get_layout("penn13"), is_marked)
    split = "train" if variables["train"].item() == 1 else "test"
    return Clip(entry.path.stem, str(variables["action"].item()), skeletons, split)


def _sbu(protocol: str, entry: Entry) -> Clip:
    pair, action, take = (folder.lower() for folder in Path(str(entry)).absolute().parts[-4:-1])
    table = np.loadtxt(io.BytesIO(entry.read()), delimiter=",", ndmin=2)
    points = table[:, 1:].reshape(-1, 2, 15, 3)  # after the frame's number; x and y are fractions of the picture
    depth = points[..., 2] * _SBU_METRES
    x = (0.5 - points[..., 0]) * _KINECT_WIDTH * depth
    y = (0.5 - points[..., 1]) * _KINECT_HEIGHT * depth
    both = Skeletons.of(np.stack([x, y, depth], -1), get_layout("sbu15"))
    skeletons, left_out = main_people_of(both, tracked=True)
    fold = next((fold for fold, pairs in _SBU_FOLDS.items() if pair in pairs), _SBU_LAST_FOLD)
    split = "test" if protocol == fold else "train"
    return Clip(f"{pair}/{action}/{take}", _SBU_ACTIONS[int(action) - 1], skeletons, split, pair, left_out=left_out)


@dataclass(frozen=True)
class _Benchmark:
    name: str
    file_names: str
    read: Callable[[str, Entry], Clip]
    """From the protocol and a file."""
    labels: Sequence[str]
    protocols: Sequence[str]
    used: Sequence[str] = ()


_BENCHMARKS = (
    _Benchmark("NW-UCLA", r"a\d+_s\d+_e\d+_v\d+\.json", _ucla, [*_UCLA_ACTIONS.values()], ["xview"]),
    _Benchmark("UTD-MHAD", r"a\d+_s\d+_t\d+_skeleton\.mat", _utd, _UTD_ACTIONS, ["xsub"]),
    _Benchmark(
        "Penn Action", r"\d{4}\.mat", _penn, [], ["standard"], ["Of each joint: x and y, and not its visibility"]
    ),
    _Benchmark("SBU", r"skeleton_pos\.txt", _sbu, _SBU_ACTIONS, [*_SBU_FOLDS, _SBU_LAST_FOLD]),
)


def recognise(listing: Listing, options: ReadOptions) -> Dataset | None:
    for benchmark in _BENCHMARKS:
        if files := listing.matching(benchmark.file_names):
            protocol = options.protocol_among(benchmark.protocols)
            clips = read_each(partial(benchmark.read, protocol), files, f"a {benchmark.name} clip")
            notes = Notes(used=list(benchmark.used))
            return Dataset(benchmark.name, clips, len(files), benchmark.labels, protocol, files=files, notes=notes)
    return None
