"""BlazePose as a source of poses: in our tracking loop on LiteRT or torch, or in Google's own."""

import shutil
from functools import cached_property

from stgcn.files import PathLike
from stgcn.parallel import cores
from stgcn.pose.blazepose import LAYOUT, Runtime
from stgcn.pose.models import PoseModels, load_models
from stgcn.pose.source import PoseSource, Tracker
from stgcn.pose.tracker import BlazeTracker
from stgcn.proving import is_named


class _BlazePose(PoseSource):
    """The models are loaded when they are first needed."""

    layout = LAYOUT

    def __init__(self, pose_model: PathLike | None) -> None:
        self._pose_model = pose_model

    @cached_property
    def models(self) -> PoseModels:
        return load_models(self._pose_model)


class OnLiteRT(_BlazePose):
    @property
    def fingerprint(self) -> str:
        """The same on any device, whose poses differ by less than their jitter: a CPU finds what a GPU left."""
        return f"ours-{self.models.fingerprint}"

    @cached_property
    def runtime(self) -> Runtime:
        return self._on_litert()

    def tracker(self, people: int) -> Tracker:
        return BlazeTracker(self.runtime, people)

    def _on_litert(self) -> Runtime:
        from stgcn.pose.litert import LiteRuntime

        return LiteRuntime(self.models)


class OnTorch(OnLiteRT):
    """If `device` fails its first check, LiteRT takes over, unless the user asked for torch (`required`)."""

    def __init__(self, pose_model: PathLike | None, device: str | None, required: bool) -> None:
        super().__init__(pose_model)
        self._device = device
        self._required = required

    @cached_property
    def runtime(self) -> Runtime:
        from stgcn.pose.batched import proven_runtime

        return proven_runtime(self.models, self._device, self._on_litert, self._required)

    @property
    def workers(self) -> int:
        return 2 * cores()  # a GPU needs many videos to fill its batches


class OnMediaPipe(_BlazePose):
    @property
    def fingerprint(self) -> str:
        return f"stock-{self.models.fingerprint}"

    def tracker(self, people: int) -> Tracker:
        from stgcn.pose.landmarker import LandmarkerTracker

        return LandmarkerTracker(self.models, people)


def back_end(name: str, pose_model: PathLike | None, device: str | None, many: bool) -> PoseSource:
    """`auto` is torch on a CUDA device when there are `many` videos, and otherwise LiteRT."""
    device_named = is_named(device)
    if name == "mediapipe":
        return OnMediaPipe(pose_model)
    if name == "torch":
        return OnTorch(pose_model, device, required=True)
    if name == "auto" and many:
        on_cuda = str(device).lower().startswith("cuda") if device_named else _has_cuda()
        if on_cuda:
            return OnTorch(pose_model, device, required=device_named)
    return OnLiteRT(pose_model)


def _has_cuda() -> bool:
    if not shutil.which("nvidia-smi"):  # no driver: spare the second that importing torch takes
        return False
    import torch

    return torch.cuda.is_available()
