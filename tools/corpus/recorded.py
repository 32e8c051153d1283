"""Motion from the Kinect sets and Penn Action, under our labels."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from stgcn.datasets.reading import opened
from stgcn.skeleton.catalogue import get_layout
from stgcn.skeleton.sequence import Skeletons
from tools.corpus.motion import SHOULDERS, Motion, around, faster, to_and_fro


def _table(text: str) -> dict[str, str]:
    """`ours: theirs, theirs; ...` as theirs -> ours. A label that starts with ? is a kind of unknown."""
    groups = (group.split(":") for group in text.split(";"))
    return {name.strip(): label.strip() for label, names in groups for name in names.split(",")}


_BENCHMARKS = {
    "penn-action": _table(
        "throwing: baseball_pitch; tennis_stroke: tennis_forehand, tennis_serve; golf_swing: golf_swing;"
        "bench_press: bench_press; jump_rope: jump_rope; jumping_jacks: jumping_jacks; pull_up: pullup;"
        "push_up: pushup; sit_up: situp; squat: squat; ?guitar: strum_guitar; ?bowling: bowl;"
        "?batting: baseball_swing"
    ),
    "utd-mhad": _table(
        "waving: wave; clapping: clap; throwing: throw; punching: boxing; tennis_stroke: tennis_swing, tennis_serve;"
        "running: jog; walking: walk; standing_up: sit_to_stand; sitting_down: stand_to_sit; squat: squat;"
        "?lunges: lunge; ?bowling: bowling; ?curls: arm_curl; ?arm_cross: arm_cross; ?drawing: draw_x, triangle;"
        "?batting: baseball_swing; ?basketball: basketball_shoot"
    ),
    "nw-ucla": _table(
        "bending: pick_up_one_hand, pick_up_two_hands; walking: walk_around; sitting_down: sit_down;"
        "standing_up: stand_up; throwing: throw; ?dressing: donning, doffing"
    ),
}
_MSR = _table(
    "waving: high arm wave, two hand wave; punching: forward punch, side boxing; throwing: high throw;"
    "clapping: hand clap; bending: bend; kicking: forward kick, side kick; running: jogging;"
    "tennis_stroke: tennis swing, tennis serve; golf_swing: golf swing; ?drawing: draw X, draw tick"
)
_REVERSIBLE = ("bench_press", "jump_rope", "jumping_jacks", "pull_up", "push_up", "sit_up", "squat")


def _points(skeletons: Skeletons) -> np.ndarray:
    keypoints = skeletons.converted(get_layout("body13")).keypoints[:, 0]
    points = keypoints[..., :3] if skeletons.dims == 3 else keypoints * (1, -1, 0)
    return np.where(keypoints[..., -1:] > 0, points, np.nan)


def _motions(label: str, points: np.ndarray, source: str, performer: str, name: str) -> Iterator[Motion]:
    def motion(label: str, points: np.ndarray, suffix: str = "") -> Motion:
        kind = label[1:] if label.startswith("?") else ""
        return Motion(
            "unknown" if kind else label, points, source, source + performer, f"{source}/{name}{suffix}", kind
        )

    if len(points) < 15:
        return
    if label in ("sitting_down", "standing_up"):
        down = points if label == "sitting_down" else points[::-1]
        height = np.nan_to_num(down[:, SHOULDERS, 1].mean(1))
        cut = around(down, np.abs(height - (height[0] + height[-1]) / 2).argmin())
        yield from (motion("sitting_down", cut, "/down"), motion("standing_up", cut[::-1], "/up"))
        yield motion("sitting", to_and_fro(faster(down[-5:], 0.1), 70), "/seated")
    elif label == "bending":
        yield motion(label, around(points, np.nan_to_num(points[:, 0, 1], nan=9).argmin()))
    else:
        yield motion(label, to_and_fro(points) if label in _REVERSIBLE else points)


def _benchmarks(folder: Path) -> Iterator[Motion]:
    for source, labels in _BENCHMARKS.items():
        with opened(folder / f"{source}.tar.xz") as store:
            for clip in np.unique(store.digests, return_index=True)[1]:
                if label := labels.get(store.labels[store.targets[clip]]):
                    points, name = _points(store.skeletons(clip)), store.names[clip]
                    # Its second and third cameras ran slower than the first.
                    points = faster(points, 0.5 if name.endswith("1") else 0.36) if source == "nw-ucla" else points
                    # Penn Action names no performers, but cuts one video into neighbouring numbers.
                    yield from _motions(label, points, source, store.groups[clip] or str(int(name) // 10), name)


def _msr(file: Path) -> Iterator[Motion]:
    data = dict(np.load(file))
    for i, clip in enumerate(np.split(data["keypoints"], data["offsets"][1:-1])):
        if label := _MSR.get(data["label"][i]):
            points = _points(Skeletons.of(clip[:, None], get_layout("kinect20"), fps=20).regular())
            yield from _motions(label, points, "msr", str(data["subject"][i]), str(i))


def motions(data: Path) -> Iterator[Motion]:
    yield from _benchmarks(data / "benchmarks")
    yield from _msr(data / "corpus/msr_action3d.npz")
