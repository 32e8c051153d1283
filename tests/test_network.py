"""What must never change a score; the weights file; ONNX."""

import json
import os
import pickle

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import save_file

import stgcn
from stgcn import tensor_files as weights_file
from stgcn.network.architecture import SIZES, Architecture
from stgcn.network.model import Description, Model
from stgcn.training.config import read_config
from tests.support import BODY, ROOT
from tools.compare_graphs import CHOICES


def network(dims=2, people=2, **settings):
    """With every weight and statistic away from its start, so that no part is switched off."""
    torch.manual_seed(0)
    made = stgcn.STGCN(BODY, 5, dims, people, Architecture(**{"widths": (16, 16, 32)} | settings))
    for parameter in made.parameters():
        parameter.data += 0.1 * torch.randn_like(parameter)
    made(torch.rand(8, people, 16, 13, dims + 1))
    return made.eval()


@pytest.mark.parametrize("name", CHOICES)
def test_padding_never_changes_a_score(name):
    model, clip = network(**CHOICES[name]), torch.rand(1, 1, 11, 13, 3)
    padded = 99 * torch.rand(3, 2, 32, 13, 3)
    padded[0, ..., 2] = 0
    padded[0, :1, :11] = clip
    assert torch.allclose(model(padded)[0], model(clip)[0], atol=1e-4)
    assert torch.allclose(model.folded()(padded), model(padded), atol=1e-4)


@given(st.integers(0, 999), st.floats(0.01, 100), st.floats(-500, 500), st.sampled_from([0.0, 1e30, float("nan")]))
def test_place_size_order_and_unseen_joints_do_not_matter(seed, scale, shift, junk):
    model = network()
    clip = torch.rand(2, 2, 16, 13, 3, generator=torch.Generator().manual_seed(seed))
    clip[..., 2] = clip[..., 2] > 0.2
    changed = torch.cat([torch.where(clip[..., 2:] > 0, (clip[..., :2] + shift) * scale, junk), clip[..., 2:]], -1)
    assert torch.allclose(model(changed.flip(1)), model(clip), atol=5e-3)


def test_absent_people_are_not_computed_and_nobody_gives_no_nan():
    model, seen = network(), []
    model.blocks[0].register_forward_hook(lambda _, inputs, __: seen.append(len(inputs[0])))
    clips = torch.rand(4, 2, 16, 13, 3)
    clips[:3, 1] = clips[0] = 0
    assert model(clips).isfinite().all() and seen == [5]


@pytest.mark.parametrize(("inputs", "moved"), [(("joints",), True), (("bones",), False), (("bones", "motion"), False)])
def test_bones_alone_do_not_see_the_path(inputs, moved):
    model, clip = network(people=1, inputs=inputs), torch.rand(1, 1, 16, 13, 3)
    travelling = clip + torch.arange(16.0).view(-1, 1, 1) * torch.tensor([0.1, 0, 0])
    assert torch.allclose(model(clip), model(travelling), atol=1e-4) != moved


def test_sizes():
    def millions(**settings):
        return (
            sum(
                p.numel()
                for p in stgcn.STGCN(stgcn.get_layout("ntu25"), 60, 3, 2, Architecture(**settings)).parameters()
            )
            / 1e6
        )

    classic = {key: value for key, value in read_config("stgcn-2018").items() if key != "frames"}
    assert [millions(widths=SIZES["small"]), millions(widths=SIZES["base"]), millions(**classic)] == pytest.approx(
        [0.4, 1.1, 3.1], rel=0.08
    )


def test_damaged_and_foreign_weights_are_refused(cli, trained, jacks, tmp_path, monkeypatch):
    whole = trained.weights.read_bytes()
    (tmp_path / "cut").write_bytes(whole[:-50])
    (tmp_path / "flipped").write_bytes(whole[:-50] + bytes([whole[-50] ^ 4]) + whole[-49:])
    (tmp_path / "pickled").write_bytes(pickle.dumps({"a": 1}))
    save_file({"weight": torch.zeros(3)}, tmp_path / "foreign")
    model = Model.load(trained.weights)
    with monkeypatch.context() as patch:
        patch.setattr(weights_file, "FORMAT_VERSION", 99)
        model.save(tmp_path / "later")
    for path in [*tmp_path.iterdir(), tmp_path / "gone", trained.weights.with_name("checkpoint.safetensors")]:
        outcome = cli("classify", jacks, "--weights", path)
        assert outcome.status == 1 and outcome.err.startswith(f"stgcn: {path}: ")


@pytest.mark.parametrize("settings", [None, {"face_forward": True}])
def test_onnx_agrees_with_torch_at_any_batch_size(cli, tmp_path, settings):
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    model = Model.load()
    if settings:
        architecture = Architecture(widths=(16, 16, 32), **settings)
        description = Description(
            labels=(*"abcde",), layout=BODY.to_dict(), dims=3, people=2, architecture=architecture
        )
        model = Model(description, network(3, **settings))
    model.save(tmp_path / "w.safetensors")
    assert cli("export", "--weights", tmp_path / "w.safetensors", tmp_path / "m.onnx").status == 0
    session = onnxruntime.InferenceSession(tmp_path / "m.onnx")
    metadata = {key: json.loads(value) for key, value in session.get_modelmeta().custom_metadata_map.items()}
    assert (metadata["labels"], metadata["layout"]["joints"]) == ([*model.labels], [*BODY.joints])
    assert bytes(ROOT) not in (tmp_path / "m.onnx").read_bytes()
    for batch in 1, 7:
        clips = 300 * torch.rand(batch, *session.get_inputs()[0].shape[1:])
        clips[0, 1:] = clips[:, :, 20:] = clips[:, :, :5, 3] = 0
        logits, scores = session.run(None, {"keypoints": clips.numpy()})
        assert np.abs(logits - model.network(clips).detach().numpy()).max() < 1e-4 and scores.sum(1) == pytest.approx(1)
