"""The code that runs as CUDA graphs, on imitations of CUDA. Each check is also shown to catch a planted fault."""

import gc
import weakref
from contextlib import nullcontext
from itertools import count
from unittest.mock import MagicMock

import numpy as np
import pytest
import torch

import stgcn
from stgcn.cuda_graphs import WARM_UP_CALLS, CudaGraphRunner
from stgcn.datasets.clips import Clip, Dataset
from stgcn.datasets.store import write_store
from stgcn.devices import CPU
from stgcn.errors import StgcnError
from stgcn.network import inference
from stgcn.network.model import Model
from stgcn.network.scoring import Scorer
from stgcn.pose.blazepose import DETECTOR_SIZE, LANDMARK_SIZE
from stgcn.pose.models import load_models
from stgcn.pose.translation import TranslatedModel
from stgcn.skeleton.catalogue import get_layout
from stgcn.skeleton.sequence import Skeletons
from stgcn.timeline.clips import clip_scores
from stgcn.training import step
from stgcn.training.config import read_config
from stgcn.training.plan import make_plan
from stgcn.windows.augment import Augmenter
from tests.pretend_cuda import GPU, Tape, fake_gpu, patched, taped_graphs
from tests.support import QUICK

TINY = {"widths": [8, 16], "frames": 8, "batch": 2, "pretrained": False, "mirror": True}
VARIANTS = {
    "video": {"for_video": True},
    "pair": {"face_forward": True, "pair_graph": True, "pool_parts": True, "learn": ["spectral", "sampled"]},
    "classic": {"block": "classic", "learn": ["importance", "attention"], "pose_faults": 1.0},
    "line": {"graph": "line", "aggregate": "max", "learn": []},
}


@pytest.fixture(scope="module")
def plan_for(tmp_path_factory):
    """Plans for training on 3D clips of one person or two."""
    rng = np.random.default_rng(0)
    clips = []
    for number in range(12):
        people = 2 if number % 3 == 0 else 1
        skeletons = Skeletons.of(rng.normal(2, 1, (20, people, 25, 3)), get_layout("ntu25"))
        clips.append(Clip(str(number), "ab"[number % 2], skeletons, "train"))
    store = write_store(Dataset("noise", clips), tmp_path_factory.mktemp("noise") / "store", "noise")
    return lambda **settings: make_plan(store, read_config(TINY | settings), None)


def plant_in_augmenter(monkeypatch, fault):
    augment = Augmenter.__call__
    monkeypatch.setattr(Augmenter, "__call__", lambda *arguments: fault(augment(*arguments)))


def training(plan, steps=14, required=False):
    """The losses, then the weights."""
    stepper = step.Stepper(plan, CPU, required)
    losses = [stepper(number, 0.01 * step.schedule(number, steps)).item() for number in range(steps)]
    return losses, [tensor.tolist() for tensor in stepper.network.state_dict().values()]


def test_replays_follow_their_inputs_and_run_no_python():
    calls = []

    def double(x):
        calls.append(len(x))
        return 2 * x

    with taped_graphs():
        runner = CudaGraphRunner(double, required=True)
        for turn in range(30):
            x = torch.full((1 + turn % 2,), float(turn))
            assert runner(x).tolist() == [2 * turn] * len(x)
    assert calls == [1, 2] * WARM_UP_CALLS + [1, 1, 2, 2]  # the last four are the checks and the captures


@pytest.mark.parametrize("variant", VARIANTS)
def test_replayed_training_is_plain_training_bit_for_bit(plan_for, variant):
    expected = training(plan_for(**VARIANTS[variant]))
    with taped_graphs():
        assert training(plan_for(**VARIANTS[variant]), required=True) == expected
    assert Tape.replays >= 5


def test_a_python_value_that_a_graph_would_freeze_shows(plan_for, monkeypatch):
    now = {}
    take_step = step.Stepper.__call__

    def noting_the_step(stepper, number, rate):
        now["step"] = number
        return take_step(stepper, number, rate)

    monkeypatch.setattr(step.Stepper, "__call__", noting_the_step)
    plant_in_augmenter(monkeypatch, lambda windows: windows.roll(now["step"], 2))
    expected = training(plan_for())
    with taped_graphs():
        assert training(plan_for(), required=True) != expected


def replay_that_skips_the_update(tape, replay=Tape.replay):
    tape.calls = [call for call in tape.calls if "adam" not in call[0].name()]
    replay(tape)


def replay_that_wrecks_everything(tape):
    for _, arguments, _, _ in tape.calls:
        for tensor in torch.utils._pytree.tree_leaves(arguments):
            if isinstance(tensor, torch.Tensor) and tensor.is_floating_point():
                tensor.data.fill_(torch.nan)


def replay_out_of_memory(tape):
    raise torch.OutOfMemoryError("CUDA out of memory")


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (replay_that_skips_the_update, "updates the network wrongly"),
        (replay_that_wrecks_everything, "not finite"),
        (replay_out_of_memory, "out of memory"),
    ],
)
def test_training_goes_on_unharmed_when_a_graph_fails(plan_for, monkeypatch, caplog, fault, cause):
    expected = training(plan_for())
    monkeypatch.setattr(Tape, "replay", fault)
    with taped_graphs():
        assert training(plan_for()) == expected
        (line,) = caplog.messages
        assert "CUDA graphs" in line and cause in line
        with pytest.raises(StgcnError, match=cause):
            training(plan_for(), required=True)


def test_a_function_that_cannot_be_captured_is_called_plainly(caplog):
    runner = CudaGraphRunner(lambda x: x * x.item())
    with taped_graphs():
        assert [runner(torch.tensor([turn])).item() for turn in range(8)] == [turn**2 for turn in range(8)]
    (line,) = caplog.messages
    assert "not permitted" in line and "\n" not in line


def test_a_replay_with_a_wrong_result_is_never_used(caplog):
    calls = count()
    runner = CudaGraphRunner(lambda x: -x if next(calls) == WARM_UP_CALLS + 1 else x + 0)  # wrong in the capture
    with taped_graphs():
        assert [runner(torch.tensor([turn])).item() for turn in range(8)] == list(range(8))
    assert len(caplog.messages) == 1


def test_a_graphed_scorer_takes_new_weights_in_place(plan_for):
    plan = plan_for()
    clips = np.arange(5)
    with taped_graphs():
        scorer = Scorer(plan.model, CPU, bulk=True, required=True)
        for _ in range(WARM_UP_CALLS + 1):
            before = clip_scores(scorer, plan.bank, clips)
        plan.model.network.load_state_dict(Model.untrained(plan.model.description).network.state_dict())
        scorer.refresh()
        after = clip_scores(scorer, plan.bank, clips)
    assert Tape.replays == 2
    assert after.tolist() == clip_scores(Scorer(plan.model, CPU, bulk=True), plan.bank, clips).tolist()
    assert after.tolist() != before.tolist()


def test_a_graphed_run_captures_its_validation_once_and_gives_the_plain_runs_weights(gestures, tmp_path):
    config = QUICK | {"steps": 130, "batch": 4, "widths": [8], "frames": 8}
    expected = stgcn.train(gestures, tmp_path / "plain", config=config, device="cpu")
    with taped_graphs(), patched(torch.cuda, CUDAGraph=MagicMock(side_effect=Tape)):
        graphed = stgcn.train(gestures, tmp_path / "graphed", config=config, device="cpu")
        assert torch.cuda.CUDAGraph.call_count == 2  # the step's, and the validation's
    assert graphed.weights.read_bytes() == expected.weights.read_bytes()


def runners_left_by(work):
    """How many of the runners made during `work` would wait for the garbage collector."""
    made = []
    initialise = CudaGraphRunner.__init__

    def noting(runner, *arguments, **options):
        made.append(weakref.ref(runner))
        initialise(runner, *arguments, **options)

    work()  # torch's lazy imports keep their first caller's frames
    gc.disable()
    try:
        with patched(CudaGraphRunner, __init__=noting):
            work()
        assert made
        return sum(reference() is not None for reference in made)
    finally:
        gc.enable()


def test_graphs_die_with_their_owners(plan_for):
    from stgcn.pose.torch_runtime import TorchRuntime

    plan = plan_for()
    assert runners_left_by(lambda: step.Stepper(plan, CPU)(0, 0.01)) == 0
    assert runners_left_by(lambda: clip_scores(Scorer(plan.model, CPU, bulk=True), plan.bank, np.arange(2))) == 0
    assert runners_left_by(lambda: TorchRuntime(load_models(), CPU)) == 0


def test_a_finished_run_leaves_no_graphs_behind(gestures, tmp_path):
    runs = (tmp_path / str(number) for number in count())
    assert runners_left_by(lambda: stgcn.train(gestures, next(runs), config=QUICK | {"steps": 1}, device="cpu")) == 0


def test_an_owner_in_a_cycle_with_its_graphs_shows():
    class Owner:
        def __init__(self):
            self.runner = CudaGraphRunner(self.work)

        def work(self, x):
            return x

    assert runners_left_by(Owner) == 1


def step_on_fake_gpu(plan, precision=torch.bfloat16, free_memory=1 << 40):
    """A fake tensor has no values to prove a device with, nor gradients; the tape checks the rest of a step."""
    with (
        patched(step, proven_device=lambda device, *_: device, seeded=lambda *_: nullcontext()),
        patched(torch, GradScaler=MagicMock(**{"return_value.is_enabled.return_value": False})),
        patched(torch.optim, AdamW=MagicMock()),
        fake_gpu(precision, free_memory) as findings,
    ):
        assert step.Stepper(plan, GPU)(0, 0.01).is_cuda
        _, rate, _ = torch.optim.AdamW.call_args.args
        assert rate.is_cuda
    return findings


@pytest.mark.parametrize(
    ("variant", "precision", "free_memory"),
    [
        ("video", torch.bfloat16, 1 << 40),
        ("pair", torch.float16, 0),
        ("classic", torch.bfloat16, 0),
        ("line", torch.float16, 1 << 40),
    ],
)
def test_a_training_step_stays_on_the_gpu(plan_for, variant, precision, free_memory):
    findings = step_on_fake_gpu(plan_for(**VARIANTS[variant]), precision, free_memory)
    assert findings.captures == 1 and not findings.faults


@pytest.mark.parametrize(
    "fault",
    [lambda windows: windows * torch.rand(()), lambda windows: windows + torch.ones(1).to(windows.device)],
    ids=["a random number from the CPU", "a copy to the GPU"],
)
def test_work_on_the_host_shows(plan_for, monkeypatch, fault):
    plant_in_augmenter(monkeypatch, fault)
    assert step_on_fake_gpu(plan_for()).faults


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda windows: windows + torch.ones(windows.shape[-1]), "cuda:0.* cpu"),
        (lambda windows: windows * windows.sum().item(), "makes the host wait"),
        (lambda windows: windows + windows[windows > 0].sum(), "makes the host wait"),
    ],
    ids=["a tensor left on the CPU", "reading a value", "indexing by a mask"],
)
def test_what_a_gpu_would_refuse_shows(plan_for, monkeypatch, fault, message):
    plant_in_augmenter(monkeypatch, fault)
    with pytest.raises(RuntimeError, match=message):
        step_on_fake_gpu(plan_for())


@pytest.mark.parametrize("variant", ["video", "pair"])
def test_scoring_stays_on_the_gpu(plan_for, monkeypatch, variant):
    plan = plan_for(**VARIANTS[variant])
    folded = plan.model.network.folded()
    monkeypatch.setattr(plan.model.network, "folded", lambda: folded)
    monkeypatch.setattr(inference, "proven_device", lambda device, *_: device)
    positions = plan.model.description.window.positions(np.zeros(3), np.full(3, 10.0))
    with fake_gpu(torch.bfloat16) as findings, patched(torch.Tensor, numpy=lambda tensor: np.zeros(tensor.shape)):
        scorer = Scorer(plan.model, GPU, bulk=True, required=True)
        scores = scorer.of_windows(plan.bank.resident(GPU), np.arange(3), positions)
    assert scores.shape == (3, len(plan.model.labels))
    assert findings.captures == 1 and not findings.faults


@pytest.mark.parametrize(("which", "size"), [("detector", DETECTOR_SIZE), ("landmarks", LANDMARK_SIZE)])
def test_the_pose_models_stay_on_the_gpu(which, size):
    model = TranslatedModel(load_models(), which)
    with fake_gpu(torch.float16) as findings:
        runner = CudaGraphRunner(model.to(GPU, torch.float16))
        outputs = runner(torch.zeros(4, 3, size, size, dtype=torch.float16, device=GPU))
    assert all(output.is_cuda for output in outputs) and not findings.faults
