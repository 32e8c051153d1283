"""The small public benchmarks, as they circulate, with their standard splits."""

import io
import json
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from stgcn.datasets.clips import Clip, Dataset
from stgcn.datasets.entries import Entry, matching, numbers, read_each
from stgcn.datasets.options import ReadOptions
from stgcn.limits import check_limit
from stgcn.skeleton.catalogue import get_layout
from stgcn.skeleton.sequence import Skeletons

_UCLA = dict(
    zip(
        (1, 2, 3, 4, 5, 6, 8, 9, 11, 12),
        (
            "pick_up_one_hand pick_up_two_hands drop_trash walk_around sit_down stand_up donning doffing throw carry"
        ).split(),
    )
)
_UTD = (
    "swipe_left swipe_right wave clap throw arm_cross basketball_shoot draw_x circle_clockwise "
    "circle_counter_clockwise triangle bowling boxing baseball_swing tennis_swing arm_curl tennis_serve push "
    "knock catch pick_up_and_throw jog walk sit_to_stand stand_to_sit lunge squat"
).split()
_SBU = ["approach", "depart", "kick", "push", "shake_hands", "hug", "exchange", "punch"]
_SBU_FOLDS = (
    "s01s02 s03s04 s05s02 s06s04",
    "s02s03 s02s07 s03s05 s05s03",
    "s01s03 s01s07 s07s01 s07s03",
    "s02s01 s02s06 s03s02 s03s06",
)


def _matlab(entry: Entry, *names: str) -> dict[str, Any]:
    from scipy.io import loadmat, whosmat

    content = entry.read()
    for _, shape, _ in whosmat(io.BytesIO(content)):
        check_limit("keypoints", np.prod(shape, dtype=float), entry)
    return loadmat(io.BytesIO(content), variable_names=names)


def _ucla(protocol: str, entry: Entry) -> Clip:
    action, subject, _, view = numbers(entry.path.stem)
    skeletons = Skeletons.of(np.array(json.loads(entry.read())["skeletons"])[:, None], get_layout("kinect20"))
    return Clip(entry.path.stem, _UCLA[action], skeletons, "test" if view == 3 else "train", str(subject))


def _utd(protocol: str, entry: Entry) -> Clip:
    action, subject, _ = numbers(entry.path.stem)
    skeletons = Skeletons.of(_matlab(entry, "d_skel")["d_skel"].transpose(2, 0, 1)[:, None], get_layout("utd20"))
    return Clip(entry.path.stem, _UTD[action - 1], skeletons, "train" if subject % 2 else "test", str(subject))


def _penn(protocol: str, entry: Entry) -> Clip:
    clip = _matlab(entry, "x", "y", "action", "train")
    positions = np.stack([clip["x"], clip["y"]], -1)[:, None]
    skeletons = Skeletons.of(positions, get_layout("penn13"), positions.min(-1) > 1)
    return Clip(
        entry.path.stem, str(clip["action"].item()), skeletons, "train" if clip["train"].item() == 1 else "test"
    )


def _sbu(protocol: str, entry: Entry) -> Clip:
    pair, action, take = (
        part.lower() for part in entry.file.absolute().joinpath(entry.name * entry.zipped).parts[-4:-1]
    )
    x, y, z = np.loadtxt(io.BytesIO(entry.read()), delimiter=",", ndmin=2)[:, 1:].reshape(-1, 2, 15, 3).T
    depth = z * 1.28  # metres; x and y are fractions of the picture, whose field of view is Kinect's
    positions = np.stack([(0.5 - x) * 1.12 * depth, (0.5 - y) * 0.84 * depth, depth]).T
    fold = next((i for i, pairs in enumerate(_SBU_FOLDS, 1) if pair in pairs), 5)
    split = "test" if protocol == f"fold{fold}" else "train"
    return Clip(
        f"{pair}/{action}/{take}", _SBU[int(action) - 1], Skeletons.of(positions, get_layout("sbu15")), split, pair
    )


_FORMATS: tuple[tuple[str, str, Callable[[str, Entry], Clip], Sequence[str], Sequence[str]], ...] = (
    ("NW-UCLA", r"a\d+_s\d+_e\d+_v\d+\.json", _ucla, [*_UCLA.values()], ["xview"]),
    ("UTD-MHAD", r"a\d+_s\d+_t\d+_skeleton\.mat", _utd, _UTD, ["xsub"]),
    ("Penn Action", r"\d{4}\.mat", _penn, [], ["standard"]),
    ("SBU", r"skeleton_pos\.txt", _sbu, _SBU, [f"fold{i}" for i in range(1, 6)]),
)


def recognise(entries: Sequence[Entry], options: ReadOptions) -> Dataset | None:
    for name, pattern, read, labels, protocols in _FORMATS:
        if files := matching(entries, pattern):
            protocol = options.protocol_among(protocols)
            return Dataset(
                name, read_each(partial(read, protocol), files, f"a {name} clip"), len(files), labels, protocol
            )
    return None
