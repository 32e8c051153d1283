"""Every path that differs by device, on each device that this machine has. `make cuda` runs it on a GPU.

Devices are always named here, so that a failure is an error and never a quiet move to the CPU.
"""

from dataclasses import replace

import numpy as np
import pytest
import torch

import stgcn
from stgcn.cuda_graphs import WARM_UP_CALLS, CudaGraphRunner
from stgcn.datasets.clips import Clip, Dataset
from stgcn.datasets.store import write_store
from stgcn.network.model import Model
from stgcn.network.scoring import Scorer
from stgcn.timeline.clips import clip_scores
from stgcn.training import step
from stgcn.training.config import read_config
from stgcn.training.plan import make_plan
from stgcn.video.reader import read_frames
from stgcn.windows.bank import Bank
from tests.support import QUICK, gesture_store

CUDA = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")
MPS = pytest.mark.skipif(not torch.mps.is_available(), reason="no MPS device")
DEVICES = ["cpu", pytest.param("cuda", marks=CUDA), pytest.param("mps", marks=MPS)]


@pytest.fixture(scope="module")
def pairs(tmp_path_factory):
    """3D clips, of which every third has a second person."""
    folder = tmp_path_factory.mktemp("pairs")
    single = gesture_store(folder / "single", dims=3)

    def clip(i):
        one = single.skeletons(i)
        keypoints = np.concatenate([one.keypoints, one.keypoints + (1, 0, 0, 0)], 1)[:, : 1 + (i % 3 == 0)]
        return Clip(str(i), single.labels[single.targets[i]], replace(one, keypoints=keypoints), single.splits[i])

    return write_store(Dataset("pairs", map(clip, range(len(single)))), folder / "pairs", "pairs")


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("settings", [{}, {"for_video": True}, {"precision": "float32", "face_forward": True}])
def test_training_and_evaluation(pairs, tmp_path, device, settings):
    trained = stgcn.train(pairs, tmp_path, config=QUICK | {"steps": 200} | settings, device=device)
    here, on_cpu = (stgcn.evaluate(pairs, weights=trained.weights, device=where) for where in (device, "cpu"))
    assert here.top1 > 0.8 and np.abs(here.scores - on_cpu.scores).max() < 0.05


@CUDA
@pytest.mark.parametrize("limit", ["memory", "float16"])
def test_streamed_data_and_float16(pairs, tmp_path, monkeypatch, limit):
    if limit == "memory":
        monkeypatch.setattr(torch.cuda, "mem_get_info", lambda device: (0, 0))
    else:
        monkeypatch.setattr(step, "fast_precision", lambda device: torch.float16)
    trained = stgcn.train(pairs, tmp_path, config=QUICK | {"steps": 200}, device="cuda")
    assert stgcn.evaluate(pairs, weights=trained.weights).top1 > 0.8


@CUDA
def test_replay_follows_its_inputs():
    calls = []

    def double(x):
        calls.append(len(x))
        return 2 * x

    runner = CudaGraphRunner(double, required=True)
    for turn in range(30):
        x = torch.full((1 + turn % 2,), float(turn), device="cuda")
        assert runner(x).tolist() == [2 * turn] * len(x)
    assert len(calls) == 2 * (WARM_UP_CALLS + 2)  # each shape is also checked once, and captured once


@CUDA
def test_cuda_still_works_after_a_capture_fails(caplog):
    runner = CudaGraphRunner(lambda x: x * x.item() + 0 * torch.rand_like(x))
    for turn in range(8):
        assert runner(torch.tensor([float(turn)], device="cuda")).item() == turn**2
    assert len(caplog.messages) == 1
    assert torch.cuda.current_stream() == torch.cuda.default_stream()


@pytest.mark.parametrize("device", DEVICES)
def test_steps_follow_the_seed_and_leave_the_callers_generators_alone(pairs, device):
    def generators():
        on_device = [] if device == "cpu" else torch.get_device_module(device).get_rng_state().tolist()
        return torch.get_rng_state().tolist(), on_device

    def losses(callers_seed):
        plan = make_plan(pairs, read_config(QUICK | {"precision": "float32"}), None)
        torch.manual_seed(callers_seed)
        before = generators()
        stepper = step.Stepper(plan, torch.device(device), required=True)
        found = [stepper(number, 1e-5).item() for number in range(24)]
        assert generators() == before
        return found

    assert losses(1) == pytest.approx(losses(2), abs=1e-3)


@pytest.mark.parametrize("device", DEVICES)
def test_bulk_scores_are_close_to_exact_ones(gestures, device):
    model = Model.load()
    bank = Bank.packed(gestures.rows, gestures.frames, gestures.people)
    clips = np.arange(len(gestures))
    exact = clip_scores(Scorer(model, torch.device("cpu")), bank, clips)
    fast = Scorer(model, torch.device(device), bulk=True, required=True)
    for _ in range(WARM_UP_CALLS + 2):  # past the point where CUDA starts replaying
        assert np.abs(clip_scores(fast, bank.resident(fast.device), clips) - exact).max() < 0.05


@pytest.mark.parametrize("device", DEVICES)
def test_the_pose_models_in_torch_agree_with_litert(jacks, device):
    from stgcn.parallel import ordered_map
    from stgcn.pose.blazepose import Square
    from stgcn.pose.options import PoseOptions
    from stgcn.tracks.extraction import Extractor
    from stgcn.tracks.timing import Timing

    estimators = Extractor(PoseOptions(pose="litert")), Extractor(PoseOptions(pose="torch", device=device))
    image, squares = read_frames(jacks)[0].image, [Square(213, 120, 426), Square(200, 130, 240, 0.2)]
    ours, theirs = (
        [(score, *square) for found in e.source.runtime.detect(image, squares) for score, square, _ in found]
        for e in estimators
    )
    assert len(ours) == 2 and np.array(theirs) == pytest.approx(np.array(ours), rel=0.02, abs=0.02)
    expected = estimators[0].extract(jacks, Timing(end=0.7)).people[1].keypoints
    for tracks in ordered_map(lambda video: estimators[1].extract(video, Timing(end=0.7)), [jacks] * 3, 3):
        assert np.median(np.abs(tracks.people[1].keypoints - expected)[..., :2]) < 0.5
