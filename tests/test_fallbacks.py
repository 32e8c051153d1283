"""A GPU that fails gives way to the CPU with one line, or is an error if it was asked for. The GPUs are mocks."""

from itertools import count

import numpy as np
import pytest
import torch

import stgcn
from stgcn import cluster
from stgcn.devices import CPU, choose_device
from stgcn.errors import StgcnError, UsageError
from stgcn.figure import moves
from stgcn.network import inference
from stgcn.network.model import Model
from stgcn.network.scoring import Scorer
from stgcn.parallel import ordered_map
from stgcn.pose import batched, translation
from stgcn.pose.blazepose import Square
from stgcn.pose.litert import LiteRuntime
from stgcn.pose.models import load_models
from stgcn.pose.torch_runtime import TorchRuntime
from stgcn.timeline.clips import clip_scores
from stgcn.training import step
from stgcn.training.config import read_config
from stgcn.training.plan import make_plan
from stgcn.video.reader import read_frames
from stgcn.windows.bank import Bank
from tests.support import QUICK, ROOT, pixels

STAND_IN = torch.device("cpu", 0)
"""A device that works, and that our code does not take for the plain `CPU`."""


def no_kernels(tensor):
    raise RuntimeError("CUDA error: no kernel image is available for execution on the device\nAdvice on debugging")


def out_of_memory(*_):
    raise torch.OutOfMemoryError("CUDA out of memory")


def garbled(tensor):
    return tensor.flip(-1) if tensor.ndim else tensor


@pytest.fixture
def gpus(monkeypatch):
    """Makes torch report GPUs. Tensors sent to one stay on the CPU, and after the first `sound`, meet the `fault`."""
    send = torch.Tensor.to

    def install(fault=None, sound=0, number=1):
        sent = count()

        def to(tensor, *targets, **options):
            if targets and isinstance(targets[0], torch.device) and targets[0].type == "cuda":
                return fault(tensor) if fault and next(sent) >= sound else tensor
            return send(tensor, *targets, **options)

        monkeypatch.setattr(torch.Tensor, "to", to)
        monkeypatch.setattr(torch.cuda, "is_available", lambda: number > 0)
        monkeypatch.setattr(torch.cuda, "device_count", lambda: number)
        monkeypatch.setattr(torch.cuda, "set_device", lambda device: None)
        monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda **_: None)

    return install


def warnings_in(caplog):
    return [record.getMessage() for record in caplog.records if record.levelname == "WARNING"]


FAULTS = [(no_kernels, "no kernel image"), (out_of_memory, "out of memory"), (garbled, "wrong result")]
FIRST_CHECK = 2  # the tensors that `choose_device` sends


def test_a_sound_gpu_is_chosen_without_a_word(gpus, caplog):
    gpus()
    assert [choose_device(name).type for name in (None, "auto", "AUTO", "cuda", "Cuda:0")] == ["cuda"] * 5
    assert not caplog.messages


@pytest.mark.parametrize("sound", [0, FIRST_CHECK], ids=["at once", "only with the network"])
@pytest.mark.parametrize(("fault", "cause"), FAULTS)
def test_classifying_survives_a_bad_gpu_unless_it_was_named(recognizer, gpus, caplog, fault, cause, sound):
    points = pixels(moves.waving, 2)
    expected = recognizer.classify(points, fps=30, layout="body13")
    gpus(fault, sound)
    assert stgcn.Recognizer().classify(points, fps=30, layout="body13").scores == expected.scores
    (line,) = warnings_in(caplog)
    assert cause in line and "CPU" in line and "\n" not in line

    gpus(fault, sound)
    with pytest.raises(StgcnError, match=cause):
        stgcn.Recognizer(device="cuda").classify(points, fps=30, layout="body13")


def test_training_survives_a_bad_gpu_unless_it_was_named(gestures, tmp_path, gpus, caplog):
    config = QUICK | {"steps": 3}
    expected = stgcn.train(gestures, tmp_path / "cpu", config=config, device="cpu").weights.read_bytes()
    caplog.clear()
    gpus(out_of_memory, FIRST_CHECK)
    assert stgcn.train(gestures, tmp_path / "auto", config=config).weights.read_bytes() == expected
    (line,) = warnings_in(caplog)
    assert "out of memory" in line

    gpus(out_of_memory, FIRST_CHECK)
    with pytest.raises(StgcnError, match="out of memory"):
        stgcn.train(gestures, tmp_path / "named", config=config, device="cuda")


def test_evaluating_on_a_named_gpu_that_fails_is_an_error(gestures, gpus):
    gpus(out_of_memory, FIRST_CHECK)
    with pytest.raises(StgcnError, match="out of memory"):
        stgcn.evaluate(gestures, weights=ROOT / "tests/stored/1/model.safetensors", device="cuda")


def test_a_trial_step_leaves_no_trace_in_the_training(gestures):
    def losses(device):
        stepper = step.Stepper(make_plan(gestures, read_config(QUICK), None), device, required=True)
        assert stepper.device == device
        return [stepper(number, 0.01).item() for number in range(3)]

    assert losses(STAND_IN) == losses(CPU)


def test_a_gpu_too_small_for_a_step_is_found_by_the_trial(gestures, monkeypatch, caplog):
    monkeypatch.setattr(torch.Tensor, "backward", out_of_memory)
    stepper = step.Stepper(make_plan(gestures, read_config(QUICK), None), STAND_IN)
    assert stepper.device == CPU and "out of memory" in caplog.text
    with pytest.raises(StgcnError, match="ran out of memory at step 7"):
        stepper(7, 0.01)


def test_scoring_moves_to_the_cpu_when_the_gpu_fills_up_later(gestures, monkeypatch, caplog):
    model = Model.load()
    bank = Bank.packed(gestures.rows, gestures.frames, gestures.people)
    clips = np.arange(3)
    expected = clip_scores(Scorer(model, CPU), bank, clips)
    automatic, named = Scorer(model, STAND_IN), Scorer(model, STAND_IN, required=True)
    for scorer in automatic, named:
        scorer.network.head.register_forward_hook(out_of_memory)

    assert clip_scores(automatic, bank, clips).tolist() == expected.tolist()
    assert automatic.device == CPU and len(caplog.messages) == 1
    with pytest.raises(StgcnError, match="out of memory"):
        clip_scores(named, bank, clips)


@pytest.mark.parametrize("precision", [torch.bfloat16, torch.float16])
def test_rounding_to_16_bits_is_no_mismatch(monkeypatch, precision):
    monkeypatch.setattr(inference, "fast_precision", lambda device: precision)
    assert Scorer(Model.load(), STAND_IN, bulk=True, required=True).device == STAND_IN


@pytest.fixture
def second_of_two_ranks(monkeypatch):
    ranks = {"WORLD_SIZE": "2", "LOCAL_WORLD_SIZE": "2", "RANK": "1", "LOCAL_RANK": "1", "MASTER_ADDR": "localhost"}
    for name, value in ranks.items():
        monkeypatch.setenv(name, value)


@pytest.mark.parametrize("name", [None, "auto", "cuda", "CUDA", "Cuda", torch.device("cuda")])
def test_each_rank_gets_its_own_gpu_however_cuda_is_spelt(gpus, second_of_two_ranks, name):
    gpus(number=2)
    assert choose_device(name) == torch.device("cuda", 1)


def test_ranks_never_share_a_gpu(gpus, second_of_two_ranks, caplog):
    gpus(number=2)
    with pytest.raises(UsageError, match="every rank on one GPU"):
        choose_device("cuda:0")
    gpus(number=1)
    with pytest.raises(StgcnError, match="--nproc-per-node to 1"):
        choose_device("cuda")
    assert choose_device() == CPU and len(caplog.messages) == 1


def test_ranks_on_a_mac_use_the_cpu(gpus, second_of_two_ranks, monkeypatch):
    gpus(number=0)
    monkeypatch.setattr(torch.mps, "is_available", lambda: True)
    monkeypatch.setattr(torch.mps, "device_count", lambda: 1)
    assert choose_device() == CPU
    with pytest.raises(UsageError, match="under torchrun"):
        choose_device("mps")


def test_when_one_ranks_gpu_fails_all_train_on_the_cpu(gestures, monkeypatch, caplog):
    plan = make_plan(gestures, read_config(QUICK), None)
    monkeypatch.setattr(step, "proven_device", lambda device, *_: device)
    monkeypatch.setattr(cluster, "gather", lambda own: [own, "cpu"])
    assert step.Stepper(plan, torch.device("cuda")).device == CPU and "rank 1" in caplog.text


@pytest.fixture(scope="module")
def litert():
    return LiteRuntime(load_models())


@pytest.fixture
def pose_runtime(litert, monkeypatch):
    monkeypatch.setattr(batched, "choose_device", lambda name: STAND_IN)
    return lambda required, plain=lambda: litert: batched.proven_runtime(load_models(), None, plain, required)


def plant_in_pose_models(monkeypatch, change, size):
    """In the model that takes crops of this size."""
    forward = translation.TranslatedModel.forward

    def faulty(model, crops):
        outputs = forward(model, crops)
        return [change(output) for output in outputs] if crops.shape[-1] == size else outputs

    monkeypatch.setattr(translation.TranslatedModel, "forward", faulty)


@pytest.mark.parametrize("size", [224, 256], ids=["detector", "landmarks"])
@pytest.mark.parametrize("fault", [out_of_memory, garbled, lambda output: output * torch.nan])
@pytest.mark.filterwarnings("ignore:invalid value")
def test_bad_pose_models_give_way_to_litert(pose_runtime, litert, monkeypatch, caplog, fault, size):
    plant_in_pose_models(monkeypatch, fault, size)
    assert pose_runtime(required=False) is litert and len(caplog.messages) == 1
    with pytest.raises(StgcnError, match="the pose models"):
        pose_runtime(required=True)


def test_pose_models_that_fail_later_give_way_once(pose_runtime, litert, jacks, monkeypatch, caplog):
    automatic, named = pose_runtime(required=False), pose_runtime(required=True)
    assert automatic is not litert and not caplog.messages
    image, squares = read_frames(jacks)[0].image, [Square(213, 120, 240)]
    plant_in_pose_models(monkeypatch, out_of_memory, 256)

    (expected,) = litert.landmarks(image, squares)
    for (pose,) in ordered_map(lambda _: automatic.landmarks(image, squares), range(4), 4):
        assert pose.keypoints.tolist() == expected.keypoints.tolist()
    assert len(caplog.messages) == 1
    with pytest.raises(StgcnError, match="out of memory"):
        named.landmarks(image, squares)


def test_without_litert_the_plain_path_is_torch_on_the_cpu(pose_runtime, monkeypatch, caplog):
    def missing():
        raise ModuleNotFoundError("ai_edge_litert")

    def broken_on_the_gpu(models, device, *rest):
        return TorchRuntime(models, device) if device == CPU else out_of_memory()

    monkeypatch.setattr(batched, "TorchRuntime", broken_on_the_gpu)
    assert isinstance(pose_runtime(required=False, plain=missing), TorchRuntime) and len(caplog.messages) == 1


def test_workers_that_start_together_translate_the_pose_models_once(tmp_path, monkeypatch):
    models = load_models()
    translate = translation._translate
    translations = []

    def counting(*arguments):
        translations.append(arguments)
        return translate(*arguments)

    monkeypatch.setattr(translation, "_translate", counting)
    monkeypatch.setenv("STGCN_CACHE", str(tmp_path))
    made = [*ordered_map(lambda _: translation.TranslatedModel(models, "detector"), range(3), 3)]
    assert len(made) == 3 and len(translations) == 1
