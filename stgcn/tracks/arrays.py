"""From an array of keypoints that another tool made to `Skeletons`: which joints they are, and what each channel is."""

from dataclasses import replace

import numpy as np

from stgcn.errors import InputError
from stgcn.limits import check_clip
from stgcn.samples import sample_of
from stgcn.skeleton.catalogue import get_layout, layout_for, layouts_with
from stgcn.skeleton.layout import Layout
from stgcn.skeleton.sequence import Skeletons, body_size
from stgcn.tracks.options import KeypointOptions

_SAMPLE = 200  # frames that are looked at
_LOPSIDED = 0.2  # a real body is less, unless it is seen end on
_FAR_LESS = 0.35
_LARGEST_BODY, _LARGEST_ROOM = 5.0, 50.0  # in metres; what is larger is in pixels or finer units
_HIGHEST_FRACTION = 1.001
_LOWEST_SCORE, _HIGHEST_SCORE = -0.05, 3.0  # COCO marks a visible joint with 2, and heatmaps overshoot both ways
_PERCENT = 100
_MISSING_SCORE = -1.0
_LIKELY_SCORE = 0.5  # the median of a third channel from 0 to 1, from which it may be a confidence...
_SURE_SCORE = 0.7  # ...and from which it is one, beside fractions of a picture
_FRACTION = 2.0  # typical coordinates under this are not pixels
_MOSTLY = 0.75


def described(
    array: np.ndarray, options: KeypointOptions, source: object, usual: Layout | None = None, dims: int | None = None
) -> KeypointOptions:
    """`options`, with the layout and the channels worked out from (frames, people, joints, channels).

    In doubt, the `usual` layout and `dims` are taken, such as those of the weights that the array is for.
    """
    check_clip(array.shape[:3], source)
    filled = np.flatnonzero(np.nan_to_num(array[..., 0]).any((1, 2)))
    sample = np.asarray(array[sample_of(filled, _SAMPLE)], np.float32)
    joints = array.shape[2]
    given = options.layout
    if given is None and usual and len(usual) == joints:
        given = usual
    layout = layout_for(joints, given, source)
    channels = options.channels or _channels(sample, layout, source, dims)
    if options.layout is None and len(channels) == sample.shape[-1]:
        layout = _best_fitting(layout, sample, channels)
    return replace(options, layout=layout, channels=channels)


def to_skeletons(array: np.ndarray, options: KeypointOptions, source: object) -> Skeletons:
    """From (frames, people, joints, channels), and options that `described` has filled in. Up is left as it is."""
    assert options.layout and options.channels
    check_clip(array.shape[:3], source)
    layout = layout_for(array.shape[2], get_layout(options.layout), source)
    if array.shape[-1] != len(options.channels):
        raise InputError(source, f"has {array.shape[-1]} channels, so they are not {options.channels}")
    dims = 3 if "z" in options.channels else 2
    confidence = array[..., -1] if "c" in options.channels else None
    if confidence is not None and _HIGHEST_SCORE < np.fmax.reduce(confidence, None, initial=0) <= _PERCENT:
        confidence = confidence / _PERCENT
    skeletons = Skeletons.of(array[..., :dims], layout, confidence, options.fps)
    if options.size is None:
        return skeletons

    positions = skeletons.keypoints[..., :dims]
    if is_small(skeletons):
        width, height = options.size
        positions *= (width, height, width)[:dims]  # MediaPipe's z is on the scale of its x
    picture = options.size if _starts_at_a_corner(skeletons) else None
    return Skeletons.of(positions, layout, skeletons.keypoints[..., -1], options.fps, picture)


def is_small(skeletons: Skeletons) -> bool:
    """Whether the coordinates are too small for pixels: they are fractions of the picture, or metres."""
    points = _some_points(skeletons)
    return bool(len(points) and np.median(np.abs(points).max(1)) < _FRACTION)


def is_in_unit_square(skeletons: Skeletons) -> bool:
    points = _some_points(skeletons)
    return bool(len(points) and ((points >= 0) & (points <= 1)).all(1).mean() >= _MOSTLY)


def is_like_a_picture(skeletons: Skeletons) -> bool:
    """Whether x and y are as a picture's would be: from its corner, in pixels or in fractions of it."""
    return is_in_unit_square(skeletons) or (_starts_at_a_corner(skeletons) and _is_in_pixels(skeletons))


def _starts_at_a_corner(skeletons: Skeletons) -> bool:
    points = _some_points(skeletons)
    return bool(len(points) and (points >= 0).all(1).mean() >= _MOSTLY)


def _some_points(skeletons: Skeletons) -> np.ndarray:
    """(points, 2): x and y of seen joints from all over a clip."""
    some = skeletons.sample(_SAMPLE)
    return some.keypoints[some.seen, :2]


def _best_fitting(assumed: Layout, sample: np.ndarray, channels: str) -> Layout:
    """`assumed`, unless it makes a lopsided body of these points, and another of as many joints makes an even one."""
    others = [layout for layout in layouts_with(len(assumed)) if layout != assumed]
    if not others:
        return assumed
    skeletons = to_skeletons(sample, KeypointOptions(assumed, channels=channels), "")
    whole_poses = skeletons.keypoints[skeletons.seen.all(2)][..., :-1]
    lopsidedness = _lopsidedness(whole_poses, assumed)
    if lopsidedness < _LOPSIDED:
        return assumed
    return next((other for other in others if _lopsidedness(whole_poses, other) < _FAR_LESS * lopsidedness), assumed)


def _lopsidedness(poses: np.ndarray, layout: Layout) -> float:
    """From 0 to 1, how far the bones of (poses, joints, dims) differ in length from their twins on the other side."""
    bones = np.array([bone for bone in layout.bones if bone[0] in layout.anatomy.left], int).reshape(-1, 2)
    twins = np.array(layout.mirrored)[bones]
    left, right = (np.linalg.norm(poses[:, ends[:, 0]] - poses[:, ends[:, 1]], axis=-1) for ends in (bones, twins))
    return float(np.abs(left - right).sum() / max((left + right).sum(), 1e-9))


def _channels(sample: np.ndarray, layout: Layout, source: object, dims: int | None) -> str:
    """Two channels and four are plain. A third is depth or confidence, as its values tell; in doubt, `dims` does."""
    if sample.shape[-1] == 2:
        return "xy"
    if sample.shape[-1] == 4:
        return "xyzc"
    flat = Skeletons.of(sample[..., :2], layout)
    third = sample[..., 2][flat.seen]
    third = third[np.isfinite(third) & (third != _MISSING_SCORE)]
    if not third.size:
        return "xyc" if dims == 2 else "xyz"

    is_flat = not third.any()
    if is_flat or third.min() < _LOWEST_SCORE:
        return "xyz"
    if third.max() > _HIGHEST_SCORE:
        could_be_percent = third.max() <= _PERCENT and np.median(third) >= _LIKELY_SCORE * _PERCENT
        return _in_doubt(dims, source) if could_be_percent and is_like_a_picture(flat) else "xyz"
    if _is_in_pixels(flat):  # beside which so small a depth would mean nothing
        return "xyc"
    if third.max() > _HIGHEST_FRACTION:
        return "xyz"

    typical = np.median(np.abs(third[third != 0]))
    beside_fractions = is_in_unit_square(flat)
    if not beside_fractions and typical < _LIKELY_SCORE:
        return "xyz"
    if beside_fractions and typical >= _SURE_SCORE and dims is None:
        return "xyc"
    return _in_doubt(dims, source)


def _in_doubt(dims: int | None, source: object) -> str:
    if dims is None:
        raise InputError(source, "its third channel may be confidence or depth; say which: channels xyc or xyz")
    return "xyc" if dims == 2 else "xyz"


def _is_in_pixels(skeletons: Skeletons) -> bool:
    some = skeletons.sample(_SAMPLE)
    flat = some.keypoints[some.present][..., [0, 1, -1]]  # (poses, joints, 3)
    return bool(np.median(body_size(flat)) > _LARGEST_BODY or np.abs(flat[..., :2]).max() > _LARGEST_ROOM)
