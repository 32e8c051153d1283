"""Which joints of footage are trained on, and what the user is told about it."""

import numpy as np
import pytest
import torch
import yaml

import stgcn
from stgcn.datasets.clips import Clip, Dataset
from stgcn.datasets.store import write_store
from stgcn.errors import StgcnError
from stgcn.skeleton.catalogue import get_layout
from stgcn.skeleton.layout import Layout
from stgcn.skeleton.sequence import Skeletons
from stgcn.training.details import classes_apart_in_details
from stgcn.training.examples import Examples
from stgcn.training.plan import make_plan
from tests.support import BODY, QUICK, gesture

OPENPOSE = get_layout("openpose25")
WITH_FINGERS = Layout.from_dict(
    "with_fingers",
    {
        "joints": [*BODY.joints, "left_ring_finger", "right_ring_finger"],
        "bones": [
            *BODY.to_dict()["bones"],
            ["left_ring_finger", "left_wrist"],
            ["right_ring_finger", "right_wrist"],
        ],
    },
)


def footage(path, layout, moving, count=5):
    """A class for each joint in `moving`, in which it alone goes round; and one of keeping still."""
    rng = np.random.default_rng(0)
    parts = {joint: part for part, joints in layout.parts for joint in joints}
    carriers = {"head": "head", "torso": "left_hip", "left_arm": "left_wrist", "right_arm": "right_wrist"}
    carriers |= {"left_leg": "left_ankle", "right_leg": "right_ankle"}
    sources = [
        joint if joint in BODY.joints else carriers[parts.get(i, "torso")] for i, joint in enumerate(layout.joints)
    ]
    clips = []
    for name in "still", *moving:
        for number in range(count):
            body = gesture("still", rng).keypoints[..., :2]
            points = body[:, :, [BODY.joints.index(joint) for joint in sources]] + rng.normal(0, 1, (len(layout), 2))
            if name in layout.joints:
                phase = np.arange(len(points)) * 0.25 + rng.uniform(0, 7)
                points[:, 0, layout.joints.index(name)] += 20 * np.stack([np.cos(phase), np.sin(phase)], 1)
            split = "test" if number >= 10 else "train"
            clips.append(Clip(f"{name}/{number}", name, Skeletons.of(points, layout), split))
    return write_store(Dataset("footage", clips, timed=True), path, path)


def test_the_joints_left_out_are_named_with_the_key_that_keeps_them(cli, tmp_path):
    store = footage(tmp_path / "store", OPENPOSE, ["left_wrist"])
    outcome = cli("train", store.path, "--output", tmp_path / "cut", "--epochs", 1)
    used, left_out = outcome.err.splitlines()[0].split("Left out:")
    assert all(joint in used for joint in BODY.joints)
    assert "left_heel" in left_out and "right_eye" in left_out and "joints: all" in left_out
    assert stgcn.Model.load(tmp_path / "cut").layout.joints == BODY.joints

    (tmp_path / "all.yaml").write_text(yaml.safe_dump(QUICK | {"joints": "all", "steps": 1}))
    outcome = cli("train", store.path, "--output", tmp_path / "all", "--config", tmp_path / "all.yaml")
    assert "Left out" not in outcome.err
    assert stgcn.Model.load(tmp_path / "all").layout.joints == OPENPOSE.joints


@pytest.mark.parametrize(
    ("layout", "joint"), [("openpose25", "left_heel"), ("blazepose33", "right_thumb"), ("coco17", "left_eye")]
)
def test_joints_that_alone_tell_two_classes_apart_are_kept(tmp_path, layout, joint):
    store = footage(tmp_path / "store", get_layout(layout), [joint, "left_knee"])
    plan = make_plan(store, {}, None)
    assert plan.model.layout == store.layout and joint in plan.joints_note


@pytest.mark.parametrize(("heel_shift", "found"), [(0.1, None), (0.3, (0, 1, "left_heel"))])
def test_a_steady_trifle_does_not_count_beside_a_large_and_varied_movement(heel_shift, found):
    windows = torch.ones(20, 1, 16, len(OPENPOSE), 3)
    windows[..., 0] = 10 * torch.arange(len(OPENPOSE))
    windows[15:, ..., OPENPOSE.joints.index("right_knee"), 1] += 2  # the second class's mean shifts by 1
    windows[10:, ..., OPENPOSE.joints.index("left_heel"), 0] += heel_shift
    examples = Examples(windows, torch.arange(20) // 10)
    assert classes_apart_in_details(examples, OPENPOSE, BODY) == found


def test_a_users_own_joints_are_kept_unless_a_config_cuts_them(tmp_path):
    store = footage(tmp_path / "store", WITH_FINGERS, ["left_knee"])
    assert make_plan(store, {}, None).model.layout == WITH_FINGERS
    assert make_plan(store, {"joints": "body13"}, None).model.layout.joints == BODY.joints


def test_classes_that_differ_only_in_a_finger_are_learned(tmp_path):
    store = footage(tmp_path / "store", WITH_FINGERS, ["right_ring_finger"], count=20)
    trained = stgcn.train(store, tmp_path / "run", config=QUICK, steps=100, validation=0)
    assert stgcn.evaluate(store, weights=trained.weights).top1 == 1


def test_given_weights_decide_the_joints(trained, tmp_path):
    store = footage(tmp_path / "store", WITH_FINGERS, ["left_knee"])
    assert "Left out: left_ring_finger, right_ring_finger" in make_plan(store, {}, trained.weights).joints_note
    with pytest.raises(StgcnError, match="has its own joints"):
        make_plan(store, {"joints": "all"}, trained.weights)
