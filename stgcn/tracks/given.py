"""Keypoints that a Python caller gives, in whatever container, as skeletons that a model can take."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from stgcn.errors import InputError, UsageError
from stgcn.limits import check_clip
from stgcn.skeleton.layout import Layout
from stgcn.skeleton.sequence import LONGEST_INTERVAL, Skeletons
from stgcn.skeleton.visibility import LEAST_CONFIDENCE
from stgcn.tracks.arrays import described, is_like_a_picture, is_small, to_skeletons
from stgcn.tracks.axes import in_our_order
from stgcn.tracks.options import KeypointOptions
from stgcn.tracks.upright import USUAL_UP, as_picture, turned_upright, up_of

log = logging.getLogger(__name__)
SOURCE = "keypoints"
"""What they are called in results and messages."""
_JOINTS_TO_JUDGE_BY = 7  # somebody who is just coming into view shows too few
_NOT_NUMBERS = "must be an array of numbers, a list of frames, or MediaPipe's results"


class KeypointReader:
    """Reads keypoints for a model on the layout `usual` in `dims` dimensions.

    What `options` leave open is worked out from the first keypoints that show a body, and then kept.
    """

    def __init__(self, options: KeypointOptions, usual: Layout, dims: int) -> None:
        self.given = options
        self._options = options
        self._usual = usual
        self._dims = dims
        self._is_settled = False

    def clip(self, given: Any) -> Skeletons:
        """From `Skeletons`, an array or tensor of a whole clip, or a list with an entry for each frame."""
        if isinstance(given, Skeletons):
            return self._checked(given)
        if isinstance(given, Iterator):
            given = list(given)
        if isinstance(given, list | tuple) and not _is_rectangular(given):
            return self.frames(given)
        array = _numbers(given)
        if not array.size:
            return self._nobody(len(array))
        return self._skeletons(in_our_order(array, self._options, SOURCE, len(self._usual)))

    def frames(self, given: Sequence[Any]) -> Skeletons:
        """From each frame's ([people,] joints, channels) or MediaPipe result. An empty one, or None, has nobody."""
        frames = [self._people_in(frame) for frame in given]
        shapes = {frame.shape[1:] for frame in frames if frame.size}
        if not shapes:
            return self._nobody(len(frames))
        shape = shapes.pop()
        if shapes or len(shape) != 2 or not 2 <= shape[1] <= 4:
            raise InputError(SOURCE, f"every frame must be ([people,] joints, 2 to 4 channels), alike; one has {shape}")
        most = max(len(frame) for frame in frames if frame.size)
        check_clip((len(frames), most, shape[0]), SOURCE)
        array = np.zeros((len(frames), most, *shape), np.float32)
        for row, frame in zip(array, frames):
            if frame.size:
                row[: len(frame)] = frame
        return self._skeletons(array)

    def _people_in(self, frame: Any) -> np.ndarray:
        """(people, joints, channels), or an empty array."""
        if frame is None:
            return np.zeros(0)
        if hasattr(frame, "pose_landmarks"):
            self._options = replace(self._options, layout="blazepose33", channels="xyc", up="minus_y")
            return _from_mediapipe(frame)
        array = _numbers(frame)
        return array[None] if array.ndim == 2 else array

    def _skeletons(self, array: np.ndarray) -> Skeletons:
        options = self._options
        if not self._is_settled:
            options = described(array, options, SOURCE, self._usual, self._dims)
        skeletons = to_skeletons(array, options, SOURCE)
        if not skeletons.present.any():
            self._say_if_all_are_doubted(array, options)
            return self._nobody(len(array))
        if _has_only_zero_scores(array, options):
            return self._nobody(len(array))

        up = options.up if self._is_settled else self._settle(skeletons, options)
        return self._for_the_model(replace(skeletons, keypoints=turned_upright(skeletons.keypoints, str(up))))

    def _settle(self, skeletons: Skeletons, options: KeypointOptions) -> str:
        """Which way is up. If these skeletons show a body, that and `options` hold for all later ones."""
        likely_a_picture = self._dims == 2 and is_like_a_picture(skeletons)
        shows_a_body = skeletons.seen.sum(2).max() >= min(_JOINTS_TO_JUDGE_BY, len(skeletons.layout))
        if options.up:
            up = options.up
        elif shows_a_body:
            up = up_of([skeletons], SOURCE, likely_a_picture)
        else:
            up = USUAL_UP[2 if likely_a_picture else skeletons.dims]

        is_a_picture = skeletons.dims == 2 or (likely_a_picture and up == "minus_y")
        if is_a_picture and options.size is None and is_small(skeletons):
            raise UsageError("these keypoints look like fractions of the picture, so pass its size=(width, height) too")
        if shows_a_body:
            self._options = replace(options, up=up)
            self._is_settled = True
        return up

    def _say_if_all_are_doubted(self, array: np.ndarray, options: KeypointOptions) -> None:
        is_a_clip_with_scores = len(array) > 1 and "c" in str(options.channels)
        if is_a_clip_with_scores and (array[..., -1] > 0).any():
            log.warning(
                f"{SOURCE}: nobody is seen, since no joint in the picture has a confidence of {LEAST_CONFIDENCE}. "
                "If that is sure on this estimator's scale, rescale the confidences"
            )

    def _checked(self, skeletons: Skeletons) -> Skeletons:
        """`Skeletons` say everything about themselves, but may have been made by hand."""
        if skeletons.interval > LONGEST_INTERVAL:
            raise InputError(SOURCE, f"its frames are {skeletons.interval:g} s apart; times must be in seconds")
        keypoints = skeletons.keypoints
        settled = Skeletons.of(keypoints[..., :-1], skeletons.layout, keypoints[..., -1])
        return self._for_the_model(replace(settled, times=skeletons.times))

    def _for_the_model(self, skeletons: Skeletons) -> Skeletons:
        return as_picture(skeletons) if skeletons.dims > self._dims else skeletons

    def _nobody(self, frames: int) -> Skeletons:
        positions = np.zeros((frames, 0, len(self._usual), self._dims))
        return Skeletons.of(positions, self._usual, fps=self._options.fps)


def _has_only_zero_scores(array: np.ndarray, options: KeypointOptions) -> bool:
    """A third channel of zeros in a single frame: a detector that saw nobody, which says nothing of later ones."""
    return options.channels == "xyz" and len(array) == 1 and not array[..., 2].any()


def _is_rectangular(given: Sequence[Any]) -> bool:
    """Whether a list is one array, rather than frames with different numbers of people."""
    if any(entry is None or hasattr(entry, "pose_landmarks") for entry in given):
        return False
    return len({len(entry) if hasattr(entry, "__len__") else 0 for entry in given}) <= 1


def _numbers(given: Any) -> np.ndarray:
    """As float32, from arrays, from tensors of any type on any device, and from lists of them. Masked is unseen."""
    try:
        array = np.asarray(_without_tensors(given), np.float32)
    except (TypeError, ValueError, OverflowError):
        raise InputError(SOURCE, _NOT_NUMBERS) from None
    if not array.ndim:
        raise InputError(SOURCE, _NOT_NUMBERS)
    return array


def _without_tensors(given: Any) -> Any:
    if hasattr(given, "detach"):
        return given.detach().float().cpu().numpy()
    if isinstance(given, np.ma.MaskedArray):
        return np.ma.filled(given.astype(np.float32), np.nan)
    if isinstance(given, list | tuple):
        return [_without_tensors(entry) for entry in given]
    return given


def _from_mediapipe(result: Any) -> np.ndarray:
    """(people, 33, 3) in fractions, from a `PoseLandmarkerResult` or a result of the older `solutions.pose`."""
    found = result.pose_landmarks or []
    people = [found.landmark] if hasattr(found, "landmark") else found

    def visibility(mark: Any) -> float:
        stated = getattr(mark, "visibility", None)
        return 1.0 if stated is None else stated

    return np.array([[(mark.x, mark.y, visibility(mark)) for mark in person] for person in people], np.float32)
