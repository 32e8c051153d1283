"""Which way is up in keypoints from another tool. People mostly stand, so their bodies tell."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from stgcn.errors import InputError, UsageError
from stgcn.skeleton.anatomy import Joints
from stgcn.skeleton.sequence import Skeletons, body_centre, body_size

USUAL_UP = {2: "minus_y", 3: "y"}
"""Ours, by the number of dimensions."""
# For each up, the rotation that makes it y: which old axis each new one is, and with what sign.
_TO_Y_UP = {
    "y": ((0, 1, 2), (1, 1, 1)),
    "minus_y": ((0, 1, 2), (1, -1, -1)),
    "z": ((0, 2, 1), (1, 1, -1)),
    "minus_z": ((0, 2, 1), (1, -1, 1)),
    "x": ((1, 0, 2), (-1, 1, 1)),
    "minus_x": ((1, 0, 2), (1, -1, 1)),
}
_FLIP_Y = np.array([1, -1, 1], np.float32)  # x, y, confidence

_FRAMES = 30  # looked at in each clip
_MANY_CLIPS = 5  # will hardly all show somebody lying one way, or upside down
_ROUGHLY = np.cos(np.radians(35))
_SQUARELY = np.cos(np.radians(12))
_PLUMB = np.cos(np.radians(8))
_SOMETIMES = 0.15  # shares of the frames
_OFTEN = 0.3
_MOSTLY = 0.7
_CONTACT = 0.25  # body sizes above the lowest joint, within which a joint bears weight
_LIVELY = 0.15  # body sizes that a hand or a foot strays from its mean place; in a push-up, none does


@dataclass(frozen=True)
class _Postures:
    """Unit vectors (poses, dims) along the bodies, and what else tells standing from lying. NaN where unseen."""

    body: np.ndarray
    """From the hips and legs to the head and shoulders."""
    balance: np.ndarray
    """From the legs to the whole body's centre: vertical in anyone on their feet."""
    on_the_floor: np.ndarray
    """Whether, with y up, they would rest on their legs and also on their arms or hips."""
    arms_overhead: np.ndarray
    lively: np.ndarray
    negative_y: np.ndarray

    @classmethod
    def joined(cls, parts: Sequence["_Postures"]) -> "_Postures":
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))


def up_of(clips: Sequence[Skeletons], source: object, likely_a_picture: bool = False) -> str:
    """Which way is up in clips of one source. Ours, unless the bodies say otherwise; an error if they leave it open.

    3D clips that are `likely_a_picture` with a depth added, as MediaPipe's are, have y down unless they clearly stand.
    """
    clips = [clip for clip in clips if clip.present.any()]
    if not clips:
        return USUAL_UP[2]
    usual = USUAL_UP[clips[0].dims]
    postures = _Postures.joined([_postures(clip) for clip in clips])
    if likely_a_picture and usual == "y":
        return next((up for up in ("y", "z") if _share(postures.balance, up, _SQUARELY) >= _MOSTLY), "minus_y")
    if _share(postures.body, usual, _ROUGHLY) >= _SOMETIMES:
        return usual

    many = len(clips) >= _MANY_CLIPS
    candidates = _candidates_in_2d(postures, many) if clips[0].dims == 2 else _candidates_in_3d(postures, many)
    if len(candidates) > 1:
        options = " or ".join(f"up {direction}" for direction in candidates)
        raise InputError(source, f"which way is up? The body could be standing, lying or hanging; say {options}")
    return candidates[0]


def turned_upright(keypoints: np.ndarray, up: str) -> np.ndarray:
    """(..., channels) with `up` made ours. 3D is rotated; a picture is flipped."""
    dims = keypoints.shape[-1] - 1
    if up == USUAL_UP[dims]:
        return keypoints
    if dims == 2:
        if up != "y":
            raise UsageError(f"in 2D, up is y or minus_y, not {up}")
        return keypoints * _FLIP_Y
    axes, signs = _TO_Y_UP[up]
    return keypoints[..., [*axes, 3]] * np.array([*signs, 1], np.float32)


def as_picture(skeletons: Skeletons) -> Skeletons:
    """Upright 3D skeletons as a camera on the z axis sees them."""
    return replace(skeletons, keypoints=skeletons.keypoints[..., [0, 1, 3]] * _FLIP_Y)


def _candidates_in_2d(postures: _Postures, many: bool) -> list[str]:
    """The directions that remain possible in 2D. A head that is low in a picture may just be near the camera."""
    if _share(postures.body, "y", _ROUGHLY) < _OFTEN:
        return ["minus_y"]
    are_pixels = postures.negative_y.mean() < _OFTEN
    if not are_pixels or (many and _share(postures.body, "y", _ROUGHLY) >= _MOSTLY):
        return ["y"]
    if _share(postures.balance, "y", _SQUARELY) >= _MOSTLY:
        return ["minus_y", "y"]
    return ["minus_y"]


def _candidates_in_3d(postures: _Postures, many: bool) -> list[str]:
    """The directions that remain possible in 3D. Cameras have y down and much software has z up; the rest is rare."""
    along_minus_y = _share(postures.body, "minus_y", _ROUGHLY)
    along_z = _share(postures.body, "z", _ROUGHLY)
    if min(along_minus_y, along_z) >= _SOMETIMES and not many:  # a fall, or getting up
        return ["minus_y", "z"]
    if along_minus_y >= max(_OFTEN, along_z):
        could_be_a_handstand = postures.arms_overhead.mean() >= _MOSTLY and not many
        return ["y", "minus_y"] if could_be_a_handstand else ["minus_y"]

    for direction in "z", "minus_z", "x", "minus_x":
        if _share(postures.body, direction, _ROUGHLY) < _OFTEN:
            continue
        if postures.on_the_floor.mean() >= _MOSTLY and _share(postures.balance, direction, _PLUMB) < _MOSTLY:
            return ["y"]  # a push-up or a sit-up: nobody could stand on end like that
        on_their_feet = _share(postures.balance, direction, _SQUARELY) >= _OFTEN and postures.lively.any()
        if on_their_feet and (many or direction == "z"):
            return [direction]
        if on_their_feet or direction == "z":
            return ["y", direction]
    return ["y"]


def _along(vectors: np.ndarray, direction: str) -> np.ndarray:
    component = vectors[..., "xyz".index(direction[-1])]
    return -component if direction.startswith("minus") else component


def _share(vectors: np.ndarray, direction: str, least_cosine: float) -> float:
    """How many of the known (poses, dims) point that way."""
    along = _along(vectors, direction)
    along = along[~np.isnan(along)]
    return float(np.mean(along >= least_cosine)) if len(along) else 0.0


def _postures(clip: Skeletons) -> _Postures:
    some = clip.sample(_FRAMES)
    poses = some.keypoints[some.present]  # (poses, joints, channels)
    anatomy = clip.layout.anatomy

    def middle(joints: Joints) -> np.ndarray:
        chosen = poses[:, list(joints)]
        return np.where(chosen[..., -1].any(1)[:, None], body_centre(chosen), np.nan)

    def unit(vectors: np.ndarray) -> np.ndarray:
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)

    def rests_on(joints: Joints) -> np.ndarray:
        heights = np.where(poses[..., -1] > 0, poses[..., 1], np.inf)
        return heights[:, list(joints)].min(1, initial=np.inf) < heights.min(1) + _CONTACT * body_size(poses)

    shoulders = middle(anatomy.shoulders)
    below = middle(anatomy.hips + anatomy.legs)
    head_and_shoulders_only = np.isnan(below)
    top = np.where(head_and_shoulders_only, middle(anatomy.head), middle(anatomy.head + anatomy.shoulders))
    body = unit(top - np.where(head_and_shoulders_only, shoulders, below))
    return _Postures(
        body=body,
        balance=unit(middle(anatomy.shoulders + anatomy.hips) - middle(anatomy.legs)),
        on_the_floor=rests_on(anatomy.legs) & rests_on(anatomy.arms + anatomy.hips),
        arms_overhead=((middle(anatomy.arms) - shoulders) * body).sum(1) > 0,
        lively=np.full(len(poses), _liveliness(some) > _LIVELY),
        negative_y=body_centre(poses)[:, 1] < body_size(poses),  # the body straddles y = 0, or is below it
    )


def _liveliness(clip: Skeletons) -> float:
    """How far the liveliest hand or foot strays from its mean place, in body sizes."""
    extremities = clip.keypoints[:, :, list(clip.layout.anatomy.extremities)]
    paths = extremities.transpose(1, 2, 0, 3)  # (people, joints, frames, channels)
    return float(body_size(paths).max(initial=0) / max(body_size(clip.keypoints).max(), 1e-9))
