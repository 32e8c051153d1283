"""The ONNX file: the same network, and enough beside it to do what `classify` does."""

import json
import logging
import os

import numpy as np
import pytest
import torch

import stgcn
from stgcn.figure import moves
from stgcn.network.architecture import Architecture
from stgcn.network.model import Description, Model
from tests.support import BODY, ROOT, pixels
from tests.test_network import network


def opened(path):
    """The session, and the file's metadata."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    session = onnxruntime.InferenceSession(path)
    return session, {key: json.loads(value) for key, value in session.get_modelmeta().custom_metadata_map.items()}


def assert_agrees_at_any_batch_size(path, model):
    session, about = opened(path)
    assert (about["labels"], about["layout"]["joints"]) == ([*model.labels], [*BODY.joints])
    for batch in 1, 7:
        clips = 300 * torch.rand(batch, *session.get_inputs()[0].shape[1:])
        clips[0, 1:] = clips[:, :, 20:] = clips[:, :, :5, 3] = 0
        logits, scores = session.run(None, {"keypoints": clips.numpy()})
        assert np.abs(logits - model.network(clips).detach().numpy()).max() < 1e-4
        assert scores.sum(1) == pytest.approx(1)


@pytest.fixture(scope="module")
def shipped(tmp_path_factory):
    return stgcn.export(tmp_path_factory.mktemp("onnx") / "model.onnx")


def test_the_shipped_weights_agree_with_torch_and_the_file_holds_no_paths(shipped):
    assert_agrees_at_any_batch_size(shipped, Model.load())
    assert bytes(ROOT) not in shipped.read_bytes()


def test_two_people_in_3d_agree_with_torch_and_the_caller_is_left_as_it_was(cli, tmp_path, caplog):
    architecture = Architecture(widths=(16, 16, 32), face_forward=True)
    description = Description(labels=(*"abcde",), layout=BODY.to_dict(), dims=3, people=2, architecture=architecture)
    model = Model(description, network(3, face_forward=True))
    model.save(tmp_path / "w.safetensors")
    caplog.set_level(logging.INFO, "torch.onnx")
    generator = torch.get_rng_state()

    assert cli("export", "--weights", tmp_path / "w.safetensors", tmp_path / "m.ONNX").status == 0
    assert logging.getLogger("torch.onnx").level == logging.INFO and torch.get_rng_state().equal(generator)
    assert_agrees_at_any_batch_size(tmp_path / "m.ONNX", model)


def window_scores(session, about, points, start, span):
    """Of the window from `start` to `start + span`, in frames of `points` (frames, joints, 2)."""
    window = about["window"]
    offsets = np.arange(window["frames"]) * window["seconds"] * about["rate"] / window["frames"]
    real = offsets <= span
    keypoints = np.zeros((1, 1, window["frames"], points.shape[1], 3), np.float32)
    for joint, axis in np.ndindex(points.shape[1:]):
        keypoints[0, 0, :, joint, axis] = np.interp(start + offsets, np.arange(len(points)), points[:, joint, axis])
    keypoints[0, 0, real, :, 2] = 1
    return session.run(["scores"], {"keypoints": keypoints})[0][0]


def test_the_file_alone_gives_the_scores_of_classify(shipped, recognizer):
    session, about = opened(shipped)
    rate = about["rate"]
    points = np.concatenate([pixels(moves.standing, 4, rate), pixels(moves.jumping_jacks, 2, rate)])
    moments = np.arange(0, len(points), about["hop"] * rate)

    views = []
    for span in np.multiply(about["spans"], rate):
        last_start = len(points) - 1 - span
        starts = np.linspace(0, last_start, round(last_start / max(about["hop"] * rate, span / 5)) + 1)
        scores = np.array([window_scores(session, about, points, start, span) for start in starts])
        views.append(scores[np.abs(starts + span / 2 - moments[:, None]).argmin(1)])
    timeline = np.mean(views, 0)
    salience = np.array([about["salience"][label] for label in about["labels"]])
    pooled = np.average(timeline, 0, np.exp(timeline @ np.log(salience)) * timeline.max(1) ** 2)

    result = recognizer.classify(points, fps=rate, layout="body13")
    assert about["labels"][pooled.argmax()] == result.label == "jumping_jacks"
    assert pooled.max() == pytest.approx(result.score, abs=0.002)
    assert about["labels"][timeline.mean(0).argmax()] == "standing"  # so salience is what decided it
    assert "jumping_jacks" in about["counted"]


@pytest.mark.parametrize("name", ["model.tflite", "model.pt", "model"])
def test_a_name_that_is_not_onnx_is_refused(cli, tmp_path, name):
    outcome = cli("export", tmp_path / name)
    assert outcome.status == 2 and ".onnx" in outcome.err and not [*tmp_path.iterdir()]


def test_a_bad_output_is_refused_before_the_weights_are_read(tmp_path):
    (tmp_path / "model.onnx").touch()
    with pytest.raises(stgcn.StgcnError, match="already exists"):
        stgcn.export(tmp_path / "model.onnx", weights=tmp_path / "missing")
