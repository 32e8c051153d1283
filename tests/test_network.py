"""What must never change a score; the inputs; the weights file."""

import pickle

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import save_file

import stgcn
from stgcn import tensor_files as weights_file
from stgcn.errors import InputError
from stgcn.figure import moves
from stgcn.network.architecture import SIZES, Architecture
from stgcn.network.model import Description, Model
from stgcn.skeleton.layout import Layout
from stgcn.training.config import read_config
from stgcn.windows.augment import Augmentation, Augmenter
from stgcn.windows.draws import drift
from stgcn.windows.geometry import rms_size
from stgcn.windows.simulation import EstimatorFaults, Parts
from tests.support import BODY, pixels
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


def test_a_class_is_as_likely_as_all_of_its_kinds_together(tmp_path):
    kinds = {"trot": "run", "cook": "unknown", "sprint": "run"}
    model = Model.untrained(Description(labels=("sit", "run", "unknown"), kinds=kinds, layout=BODY.to_dict()))
    with torch.no_grad():
        model.network.head.weight.zero_()
        model.network.head.bias.copy_(torch.tensor([0.3, 0.1, 0.05, 0.2, 0.1, 0.25]).log())
    model.save(tmp_path / "kinds.safetensors")
    scores = Model.load(tmp_path / "kinds.safetensors").network(torch.rand(2, 1, 32, 13, 3)).softmax(-1)
    assert torch.allclose(scores, torch.tensor([0.3, 0.55, 0.15]))
    with pytest.raises(InputError, match="each kind must belong"):
        Description.parse({"labels": ["sit"], "kinds": kinds, "layout": BODY.to_dict()}, "weights")


def test_pictures_among_3d_clips_get_half_the_faults():
    torch.manual_seed(0)
    windows = torch.tensor(moves.standing(np.zeros(32))).float().expand(3000, 1, 32, 13, 3)
    windows = torch.cat([windows, torch.ones(3000, 1, 32, 13, 1)], -1)
    flat = windows * torch.tensor([1, 1, 0, 1])
    augment = Augmenter(Augmentation(for_video=True, pose_faults=1), BODY, np.array([True]), torch.device("cpu"))

    def share_lost_for_a_moment(clips):
        seen = augment(clips, torch.zeros(len(clips), dtype=int))[..., -1]
        return (seen.amax(-1) == 0).any(-1).float().mean()

    assert share_lost_for_a_moment(windows) == pytest.approx(0.08, abs=0.015)
    assert share_lost_for_a_moment(flat) == pytest.approx(0.04, abs=0.015)


def test_hands_are_invented_only_for_somebody_whose_own_hang_down():
    torch.manual_seed(0)
    faults = EstimatorFaults(Parts(BODY, torch.device("cpu")), strength=torch.tensor(1 / 0.12))  # so, always

    def legs_seen(move):
        points = torch.tensor(pixels(move, 1)).float().expand(8, 1, -1, -1, -1)
        seen = torch.ones_like(points[..., :1])
        return faults._invent_hands(points, seen, rms_size(points, seen))[1][..., 9:, :].mean()

    assert (legs_seen(moves.standing), legs_seen(moves.waving)) == (0, 1)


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


@pytest.mark.parametrize(("ends_seen", "size"), [(True, 1), (False, 3)])
def test_body_size_is_measured_on_the_layouts_scale_joints(ends_seen, size):
    """The ends of the back are 1 from their middle. Without them, the tail's two joints are 3 from theirs."""
    joints = ["nose", "rump", "tail", "tip"]
    layout = Layout.from_dict("mouse", {"joints": joints, "anatomy": {"scale": joints[:2]}})
    pose = torch.tensor([[0.0, 0, ends_seen], [2, 0, ends_seen], [4, 0, 1], [10, 0, 1]])
    features = stgcn.STGCN(layout, 2).features(pose.expand(1, 1, 4, 4, 3))
    tail, tip = features[0, 0, 0, 2:, 0]
    assert (tip - tail).item() == pytest.approx(6 / size)


def test_drift_is_linear_interpolation_done_as_a_matrix_product():
    like = torch.zeros(3, 2, 32, 13, 2)
    torch.manual_seed(0)
    expected = torch.nn.functional.interpolate(torch.randn(6, 26, 7), 32, mode="linear", align_corners=True)
    torch.manual_seed(0)
    assert torch.allclose(drift(like, 7, 13, 2), expected.mT.reshape(like.shape), atol=1e-5)


def test_augmenting_avoids_the_interpolation_that_is_serial_on_cuda():
    augment = Augmenter(Augmentation(pose_faults=1), BODY, np.ones(1, bool), torch.device("cpu"))
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
        augment(torch.rand(2, 1, 8, 13, 3), torch.zeros(2, dtype=torch.long))
    operators = {event.name for event in profile.events()}
    assert "aten::randn" in operators and "aten::upsample_linear1d" not in operators


def test_sizes():
    def millions(**settings):
        made = stgcn.STGCN(stgcn.get_layout("ntu25"), 60, 3, 2, Architecture(**settings))
        return sum(parameter.numel() for parameter in made.parameters()) / 1e6

    classic = {key: value for key, value in read_config("stgcn-2018").items() if key != "frames"}
    assert [millions(widths=SIZES["small"]), millions(widths=SIZES["base"]), millions(**classic)] == pytest.approx(
        [0.4, 1.1, 3.1], rel=0.08
    )


def test_weights_load_and_save_by_a_plain_name_and_use_none_of_the_callers_random_numbers(tmp_path):
    before = torch.get_rng_state()
    model = Model.load()
    model.save(str(tmp_path / "copy.safetensors"))
    assert Model.load(str(tmp_path / "copy.safetensors")).description == model.description
    assert torch.get_rng_state().equal(before)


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
