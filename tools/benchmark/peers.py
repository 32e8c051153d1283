"""The peers: a plain loop of OpenCV and `PoseLandmarker`, and MMAction2's networks (`make peers` installs those)."""

import sys
import time
import types
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from stgcn.parallel import cores

FOLDER = Path(__file__).parents[2] / ".peers"


def stock_loop(people: int, video: str) -> float:
    """Merely extracts every frame's poses; returns how many it found in the mean."""
    import cv2

    from stgcn.pose.landmarker import detect, landmarker
    from stgcn.pose.models import load_models

    capture = cv2.VideoCapture(video)
    found: list[int] = []
    with landmarker(load_models(), people) as stock:
        while (read := capture.read())[0]:
            found.append(len(detect(stock, cv2.cvtColor(read[1], cv2.COLOR_BGR2RGB), 33 * len(found)).pose_landmarks))
    return sum(found) / len(found)


def stock_folder(people: int, folder: str) -> None:
    with ProcessPoolExecutor(cores()) as pool:
        list(pool.map(partial(stock_loop, people), map(str, Path(folder).rglob("*.mp4"))))


def rate(work: Callable[[], object], clips: int, seconds: float = 3.0, warm_up: int = 2) -> float:
    """Clips a second, once warm."""
    import torch

    def now() -> float:
        if torch.cuda.is_initialized():
            torch.cuda.synchronize()
        return time.perf_counter()

    for _ in range(warm_up):
        work()
    started, calls = now(), 0
    while calls < 2 or time.perf_counter() - started < seconds:
        work()
        calls += 1
    return calls * clips / (now() - started)


def mmaction(name: str, device: str, batch: int) -> dict[str, float]:
    """Clips a second at the better of float32 and bfloat16, on ready-made tensors: its data loader is not charged."""
    sys.path.append(str(FOLDER))
    warnings.filterwarnings("ignore", module="mmcv")
    for missing in "drn", "drn.drn":  # the wheel imports these, and does not have them
        module = sys.modules[f"mmaction.models.localizers.{missing}"] = types.ModuleType(missing)
        vars(module)["DRN"] = None
    import torch
    from mmaction.models.backbones import STGCN

    from stgcn.devices import autocast, fast_precision

    plus = {"gcn_adaptive": "init", "gcn_with_res": True, "tcn_type": "mstcn"} if name == "ST-GCN++" else {}
    network = STGCN({"layout": "nturgb+d", "mode": "spatial" if plus else "stgcn_spatial"}, **plus).to(device)
    optimiser = torch.optim.SGD(network.parameters(), 0.01, 0.9)
    clips = torch.randn(batch, 2, 100, 25, 3, device=device)

    def work(training: bool, precision: torch.dtype) -> None:
        with torch.inference_mode(not training), autocast(clips.device, precision):
            loss = network.train(training)(clips).float().mean()
        if training:
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()

    return {
        job: max(
            rate(partial(work, job == "training", p), batch, warm_up=1)
            for p in {torch.float32, fast_precision(clips.device)}
        )
        for job in ("training", "inference")
    }
