"""The peers: a plain loop of OpenCV and `PoseLandmarker`, and MMAction2's networks (`make peers` installs those)."""

import sys
import time
import types
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from stgcn.allocator import keep_freed_memory
from stgcn.parallel import cores
from tools.benchmark.measure import clips_per_second

FOLDER = Path(__file__).parents[2] / ".peers"
FRAMES = 100
"""MMAction2's clips have this many, and always two bodies, the second padded."""
_SETTINGS: dict[str, dict[str, Any]] = {
    "ST-GCN": {"graph_cfg": {"layout": "nturgb+d", "mode": "stgcn_spatial"}},
    "ST-GCN++": {
        "graph_cfg": {"layout": "nturgb+d", "mode": "spatial"},
        "gcn_adaptive": "init",
        "gcn_with_res": True,
        "tcn_type": "mstcn",
    },
}


def stock_loop(people: int, video: str) -> dict[str, float]:
    """Merely extracts every frame's poses: how many it `found` in the mean, and the CPU `seconds` without start-up."""
    import cv2

    from stgcn.pose.landmarker import detect, landmarker
    from stgcn.pose.models import load_models

    found: list[int] = []
    with landmarker(load_models(), people) as stock:
        started = time.process_time()
        capture = cv2.VideoCapture(video)
        milliseconds_a_frame = 1000 / capture.get(cv2.CAP_PROP_FPS)
        while True:
            ok, image = capture.read()
            if not ok:
                break
            result = detect(stock, cv2.cvtColor(image, cv2.COLOR_BGR2RGB), round(len(found) * milliseconds_a_frame))
            found.append(len(result.pose_landmarks))
        return {"found": sum(found) / len(found), "seconds": time.process_time() - started}


def stock_clips(people: int, videos: list[str]) -> dict[str, float]:
    """The CPU seconds for them all, and the clips in which no frame had a pose."""
    loops = [stock_loop(people, video) for video in videos]
    return {"seconds": sum(loop["seconds"] for loop in loops), "nobody": sum(not loop["found"] for loop in loops)}


def stock_folder(people: int, folder: str) -> None:
    with ProcessPoolExecutor(cores()) as pool:
        list(pool.map(partial(stock_loop, people), map(str, Path(folder).rglob("*.mp4"))))


def mmaction(name: str, device: str, batch: int) -> dict[str, float]:
    """Clips a second at the better of float32 and bfloat16, on ready-made tensors: its data loader is not charged."""
    import torch

    from stgcn.devices import autocast, fast_precision

    keep_freed_memory()  # as ours has it
    network = _backbone()(**_SETTINGS[name]).to(device)
    optimiser = torch.optim.SGD(network.parameters(), lr=0.01, momentum=0.9)
    clips = torch.randn(batch, 2, FRAMES, 25, 3, device=device)

    def training(precision: torch.dtype) -> None:
        with autocast(clips.device, precision):
            loss = network.train()(clips).float().mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()

    def inference(precision: torch.dtype) -> None:
        with torch.inference_mode(), autocast(clips.device, precision):
            network.eval()(clips)

    precisions = {torch.float32, fast_precision(clips.device)}
    return {
        job: max(clips_per_second(partial(work, precision), batch) for precision in precisions)
        for job, work in {"training": training, "inference": inference}.items()
    }


def _backbone() -> Any:
    """MMAction2's `STGCN` class."""
    sys.path.append(str(FOLDER))
    warnings.filterwarnings("ignore", module="mmcv")
    for missing in "drn", "drn.drn":  # the wheel imports these, and does not have them
        module = types.ModuleType(missing)
        vars(module)["DRN"] = None
        sys.modules[f"mmaction.models.localizers.{missing}"] = module
    from mmaction.models.backbones import STGCN

    return STGCN
