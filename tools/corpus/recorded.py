"""Motion from labelled datasets (the Kinect sets and Penn Action), under our labels."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from stgcn.datasets.reading import opened
from stgcn.figure.body import HEAD, SHOULDERS, Y, midpoint
from stgcn.skeleton.catalogue import get_layout
from stgcn.skeleton.sequence import Skeletons
from tools.corpus.labels import ACTIONS
from tools.corpus.motion import Motion, around, faster, points_of, to_and_fro

_BENCHMARKS = ("penn-action", "utd-mhad", "nw-ucla")
_FEWEST_FRAMES = 15
_MSR_FPS = 20
_PLAYED_TO_AND_FRO = {action.name for action in ACTIONS if action.repeats}

# NW-UCLA's clips play too fast, and by more from the second and third cameras, which ran slower than the first.
_UCLA_FIRST_CAMERA_SPEED = 0.5
_UCLA_OTHER_CAMERAS_SPEED = 0.36

# Penn Action names no performers, but cuts one video into clips with neighbouring numbers.
_PENN_CLIPS_A_PERFORMER = 10

# A clip of sitting is made from the last frames of sitting down, slowed and played to and fro.
_SEATED_FRAMES = 5
_SEATED_SPEED = 0.1
_SITTING_FRAMES = 70


def motions(data: Path, split: str = "train") -> Iterator[Motion]:
    """The clips that the table asks for, from one standard split of the datasets in the folder `data`."""
    recordings: list[Motion] = []
    for source in _BENCHMARKS:
        recordings += _benchmark(source, data / "benchmarks" / f"{source}.tar.xz", split)
    recordings += _msr_action3d(data / "corpus" / "msr_action3d.npz", split)
    for recording in recordings:
        if len(recording.points) >= _FEWEST_FRAMES:
            yield from _clips_of(recording)


def _benchmark(source: str, archive: Path, split: str) -> Iterator[Motion]:
    actions = _actions_in(source)
    with opened(archive) as store:
        in_both_splits = {clip for copies in store.repeated() for clip in copies}
        for clip in np.flatnonzero(store.splits == split).tolist():
            action = actions.get(store.labels[store.targets[clip]])
            if action is None or clip in in_both_splits:
                continue
            name = store.names[clip]
            points = points_of(store.skeletons(clip))
            if source == "nw-ucla":
                first_camera = name.endswith("1")
                points = faster(points, _UCLA_FIRST_CAMERA_SPEED if first_camera else _UCLA_OTHER_CAMERAS_SPEED)
            subject = store.groups[clip] or int(name) // _PENN_CLIPS_A_PERFORMER
            yield Motion(action, points, source, f"{source}{subject}", f"{source}/{name}")


def _msr_action3d(file: Path, split: str) -> Iterator[Motion]:
    actions = _actions_in("msr")
    arrays = dict(np.load(file))
    for number, keypoints in enumerate(np.split(arrays["keypoints"], arrays["offsets"][1:-1])):
        action = actions.get(arrays["label"][number])
        subject = arrays["subject"][number]
        its_split = "train" if subject % 2 else "test"
        if action and its_split == split:
            skeletons = Skeletons.of(keypoints[:, None], get_layout("kinect20"), fps=_MSR_FPS)
            yield Motion(action, points_of(skeletons), "msr", f"msr{subject}", f"msr/{number}")


def _actions_in(source: str) -> dict[str, str]:
    """By the dataset's own names for them."""
    return {name: action.name for action in ACTIONS for name in action.recorded.get(source, ())}


def _clips_of(recording: Motion) -> list[Motion]:
    """A recording, cut down to its event or lengthened to several repetitions."""
    points = recording.points
    if recording.action == "sitting_down":
        return _clips_of_a_seat(recording, way_down=points)
    if recording.action == "standing_up":
        return _clips_of_a_seat(recording, way_down=points[::-1])
    if recording.action == "bending":
        head_height = np.nan_to_num(points[:, HEAD, Y], nan=np.inf)
        return [replace(recording, points=around(points, head_height.argmin()))]
    if recording.action in _PLAYED_TO_AND_FRO:
        return [replace(recording, points=to_and_fro(points))]
    return [recording]


def _clips_of_a_seat(recording: Motion, way_down: np.ndarray) -> list[Motion]:
    """Sitting down is standing up played backwards, and ends in sitting, so one recording gives all three."""
    shoulder_height = np.nan_to_num(midpoint(way_down, SHOULDERS)[:, Y])
    halfway = (shoulder_height[0] + shoulder_height[-1]) / 2
    down = around(way_down, np.abs(shoulder_height - halfway).argmin())
    seated = to_and_fro(faster(way_down[-_SEATED_FRAMES:], _SEATED_SPEED), _SITTING_FRAMES)
    return [
        replace(recording, action="sitting_down", points=down, name=f"{recording.name}/down"),
        replace(recording, action="standing_up", points=down[::-1], name=f"{recording.name}/up"),
        replace(recording, action="sitting", points=seated, name=f"{recording.name}/seated"),
    ]
