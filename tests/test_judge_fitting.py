"""What the judge of poses learns from, and that the tracker reads what is fitted."""

import numpy as np

from stgcn.figure import moves
from stgcn.figure.painting import paint, room
from stgcn.pose import judge
from stgcn.pose.litert import LiteRuntime
from stgcn.pose.models import load_models
from tools.judge.candidates import candidates
from tools.judge.fitting import fit
from tools.judge.stills import Still, varied
from tools.judge.truth import truths


def test_a_pose_is_right_only_where_there_is_a_box_around_it():
    image = room(640, 360)
    joints = paint(image, moves.waving(np.zeros(1))[0], 0.3)
    box = np.array([[*joints.min(0) - 15, *joints.max(0) + 15, 0.99]])
    poses = list(candidates(LiteRuntime(load_models()), Still(image, box), np.random.default_rng(0)))
    right = [pose for pose, truth in zip(poses, truths(poses, image.shape, box)) if truth]
    assert len(right) >= 3 and all(np.hypot(*(pose.keypoints[0, :2] - joints[0])) < 20 for pose in right)
    assert set(truths(right, image.shape, box + (300, 0, 300, 0, 0))) == {False}


def test_boxes_turn_and_shrink_with_their_picture():
    image = np.zeros((240, 320, 3), np.uint8)
    image[40:120, 200:260] = 255
    shapes = set()
    for seed in range(60):
        still = varied(Still(image, np.array([[200.0, 40, 260, 120, 1]])), np.random.default_rng(seed))
        rows, columns = np.nonzero(still.image[..., 0] > 127)
        assert np.allclose(still.boxes[0, :4], [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1], atol=1)
        shapes.add(still.image.shape)
    assert (320, 240, 3) in shapes and len(shapes) > 3


def test_the_fitted_weights_take_evidence_on_its_own_scale():
    evidence = np.random.default_rng(0).normal([100, -3], [20, 0.1], (2000, 2)).astype(np.float32)
    is_person = (evidence[:, 0] > 100) & (evidence[:, 1] > -3)
    odds = judge.forward(fit(evidence[:1500], is_person[:1500]), evidence[1500:])
    assert ((odds > 0) == is_person[1500:]).mean() > 0.9
