"""Which axis of an array is time, people, joints and channels. Toolkits differ, so the bodies in it decide."""

import numpy as np

from stgcn.errors import InputError
from stgcn.limits import LIMITS
from stgcn.samples import sample_of
from stgcn.skeleton.catalogue import AUTO, get_layout, layouts_with
from stgcn.skeleton.layout import Layout
from stgcn.skeleton.sequence import Skeletons, body_centre, body_size
from stgcn.skeleton.visibility import is_seen
from stgcn.tracks.options import KeypointOptions

_OURS = "TMVC"
# T is frames, M people, V joints and C channels. After ours: MMAction2's, ST-GCN's, and MATLAB's habits.
_ORDERS = {3: ("TVC", "CTV", "TCV", "VCT", "VTC"), 4: ("TMVC", "MTVC", "CTVM", "MCTV")}
_SAMPLE = 30  # frames
_UPRIGHT = 0.9  # a cosine
_ALONE = 0.6  # body sizes, in place of a distance where nobody has a neighbour: between a frame's step and a person's


def in_our_order(array: np.ndarray, options: KeypointOptions, source: object, joints: int | None = None) -> np.ndarray:
    """A view of `array` as (frames, people, joints, channels). `joints` is one more count to expect."""
    orders = possible_orders(array.shape, options, source, joints)
    order = orders[0]
    if "CTVM" in orders[1:] and _has_channels_first(array, options, order, source):
        order = "CTVM"
    elif orders[:2] == ["TMVC", "MTVC"]:
        order = _frames_or_people_first(array, source)
    return _transposed(array, order)


def possible_orders(
    shape: tuple[int, ...], options: KeypointOptions, source: object, joints: int | None = None
) -> list[str]:
    """The orders that an array of this shape may have, the likeliest first."""
    if options.order:
        orders = [options.order] if len(options.order) == len(shape) else []
    else:
        orders = list(_ORDERS.get(len(shape), ()))
    orders = [order for order in orders if 2 <= shape[order.index("C")] <= 4]
    if not orders:
        expected = options.order or "(frames, [people,] joints, channels)"
        raise InputError(source, f"shape {shape} is not {expected} with 2 to 4 channels")

    def has_known_joints(order: str) -> bool:
        count = shape[order.index("V")]
        return bool(_layouts_for(count, options)) or (options.layout is None and count == joints)

    if options.layout == AUTO:  # any count will do, so only the place of the channels tells
        return orders
    return [order for order in orders if has_known_joints(order)] or orders


def _layouts_for(joints: int, options: KeypointOptions) -> list[Layout]:
    """Those that so many joints could be on."""
    if options.layout is None:
        return layouts_with(joints)
    if options.layout == AUTO:
        return []
    given = get_layout(options.layout)
    return [given] if len(given) == joints else []


def _transposed(array: np.ndarray, order: str) -> np.ndarray:
    if "M" not in order:
        return _transposed(array[None], "M" + order)
    return array.transpose([order.index(axis) for axis in _OURS])


def _has_channels_first(array: np.ndarray, options: KeypointOptions, usual: str, source: object) -> bool:
    """For a short axis at both ends. Two people's heights, taken for one body's x and y, make it lean far over."""
    layouts = [layout for layout in _layouts_for(array.shape[2], options) if layout.anatomy.shoulders]
    if not layouts:
        return False
    some = sample_of(array.swapaxes(0, 1), _SAMPLE).swapaxes(0, 1)
    as_usual, channels_first = (
        max(_uprightness(_transposed(some, order), layout) for layout in layouts) for order in (usual, "CTVM")
    )
    if max(as_usual, channels_first) < _UPRIGHT and min(as_usual, channels_first) > 0:
        reason = f"shape {array.shape} could have its channels first or last; say which, with order CTVM or MTVC"
        raise InputError(source, reason)
    return channels_first > as_usual


def _uprightness(array: np.ndarray, layout: Layout) -> float:
    """The mean cosine between the bodies of (frames, people, joints, channels) and the nearer of y and z."""
    poses = Skeletons.of(array[..., :3], layout).keypoints.reshape(-1, len(layout), min(array.shape[-1], 3) + 1)
    upper = poses[:, list(layout.anatomy.shoulders)]
    lower = poses[:, list(layout.anatomy.hips + layout.anatomy.legs)]
    whole = upper[..., -1].any(1) & lower[..., -1].any(1)
    along = np.abs(body_centre(upper) - body_centre(lower))[whole]
    lengths = np.linalg.norm(along, axis=1)
    return float(along[:, 1:].max(1).sum() / lengths.sum()) if lengths.any() else 0.0


def _frames_or_people_first(array: np.ndarray, source: object) -> str:
    """Frames mistaken for people would stand on top of each other. Failing that sign, time is the longer axis."""
    first, second = array.shape[:2]
    if max(first, second) <= LIMITS["bodies"]:
        if_frames_first = _distance_to_neighbours(array)
        if_people_first = _distance_to_neighbours(array.swapaxes(0, 1))
        if if_frames_first > 2 * if_people_first:
            return "TMVC"
        if if_people_first > 2 * if_frames_first:
            return "MTVC"
    if first == second > 1 and np.nan_to_num(array).any():
        reason = f"shape {array.shape} could have its frames or its people first; say which, with order TMVC or MTVC"
        raise InputError(source, reason)
    return "TMVC" if first >= second else "MTVC"


def _distance_to_neighbours(array: np.ndarray) -> float:
    """In (frames, people, joints, channels), how far a pose typically is from the nearest other, in body sizes."""
    points = np.ones((*array.shape[:3], 3), np.float32)
    points[..., :2] = array[..., :2]
    points[~is_seen(points)] = 0
    nearest = []
    for frame in points:
        people = frame[body_size(frame) > 0]
        if len(people) > 1:
            pose, others = people[0], people[1:]
            shared = pose[:, 2] * others[..., 2]  # (others, joints): 1 where both are seen
            distances = np.linalg.norm(others[..., :2] - pose[:, :2], axis=-1)
            means = (distances * shared).sum(1) / shared.sum(1).clip(1)
            nearest.append(means.min() / body_size(pose))
    return float(np.median(nearest)) if nearest else _ALONE
