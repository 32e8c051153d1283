"""The `repetitions` function: counting from the motion alone, with no weights."""

import os
from typing import Any

import numpy as np

from stgcn.errors import UsageError, check_keywords
from stgcn.pose.options import PoseKeywords, PoseOptions
from stgcn.skeleton.catalogue import get_layout
from stgcn.skeleton.conversion import converts
from stgcn.skeleton.sequence import Skeletons
from stgcn.timeline.repetitions import Repetition, repetitions_in
from stgcn.tracks.cache import cached_or_extracted
from stgcn.tracks.extraction import Extractor
from stgcn.tracks.given import KeypointReader
from stgcn.tracks.linking import link
from stgcn.tracks.main_people import main_people
from stgcn.tracks.options import KeypointKeywords, KeypointOptions
from stgcn.tracks.timing import WHOLE

_DECIMALS = 3


def repetitions(source: Any, **options: Any) -> list[Repetition]:
    """The (start, end) in seconds of each repetition by the most prominent person.

    `source` is a video, or any keypoints that `Recognizer.classify` takes. `options` are `PoseOptions` for the one, and
    `KeypointOptions`, such as `fps` and `layout`, for the other.
    """
    is_a_video = isinstance(source, str | os.PathLike)
    if is_a_video and str(source).lower().endswith((".npy", ".npz")):
        raise UsageError(f"{source}: repetitions takes a video, or keypoints that are loaded, as by numpy.load")
    check_keywords(options, (PoseKeywords if is_a_video else KeypointKeywords).__annotations__, repetitions)
    body = get_layout("body13")
    if is_a_video:
        tracks = list(cached_or_extracted(Extractor(PoseOptions(**options)), source, WHOLE).people.values())
    else:
        tracks = link(KeypointReader(KeypointOptions(**options), body, dims=2).clip(source))
    if not tracks:
        return []

    # Somebody who is lost, or is seen again after a cut, comes back as another track.
    times = np.unique(np.concatenate([track.times for track in tracks]))
    frames = Skeletons(np.zeros((len(times), 0, *tracks[0].keypoints.shape[2:])), times, tracks[0].layout)
    person = main_people(tracks, frames, 1)
    found = repetitions_in(person.converted(body) if converts(person.layout, body) else person)
    return [(round(start, _DECIMALS), round(end, _DECIMALS)) for start, end in found]
