"""The joints and channels of a dataset of bare arrays. They are worked out once, so that all its clips agree."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from stgcn.datasets.clips import Notes
from stgcn.samples import sample_of
from stgcn.skeleton.catalogue import get_layout
from stgcn.tracks.arrays import described, is_in_unit_square, to_skeletons
from stgcn.tracks.options import KeypointOptions

KEYWORDS = frozenset({"fps", "size", "channels", "up"})
"""The options that apply to any such dataset."""
SAMPLE_CLIPS = 24
_SAMPLE_FRAMES = 16  # from each of them


def some_poses(clip: np.ndarray) -> np.ndarray:
    """From (frames, people, joints, channels), a copy of a few frames' (poses, joints, channels)."""
    first_coordinates = clip[..., 0]
    is_placed = (first_coordinates > 0) | (first_coordinates < 0)  # neither zero nor NaN
    filled = np.flatnonzero(is_placed.any((1, 2)))
    frames = clip[sample_of(filled, _SAMPLE_FRAMES)]
    return frames.reshape(-1, *clip.shape[2:])


def agreed(
    samples: Iterable[np.ndarray],
    options: KeypointOptions,
    source: object,
    notes: Notes,
    usual_layout: str | None = None,
    usual_dims: int | None = None,
) -> KeypointOptions:
    """`options`, completed from `some_poses` of several clips. In doubt, the format's usual values hold."""
    samples = list(samples)
    (commonest_shape, _), *_ = Counter(poses.shape[1:] for poses in samples).most_common()
    poses = np.concatenate([poses for poses in samples if poses.shape[1:] == commonest_shape])[:, None]
    usual = get_layout(usual_layout) if usual_layout else None
    completed = described(poses, options, source, usual, usual_dims)

    is_inferred = options.channels is None and completed.channels not in ("xy", "xyz")
    notes.add(f"Channels: {completed.channels}, at {completed.fps:g} frames a second", is_inferred)
    skeletons = to_skeletons(poses, completed, source)
    if options.size is None and skeletons.dims == 2 and is_in_unit_square(skeletons):
        notes.left_out.append("the picture's shape: these look like fractions of it, and --size WxH would give it")
    return completed
