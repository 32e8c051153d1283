"""The measurements that need to look inside a running stgcn. Each runs in a process of its own."""

import time
from itertools import count
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import numpy as np

import stgcn
from stgcn.allocator import keep_freed_memory
from tools.benchmark.measure import clips_per_second

if TYPE_CHECKING:
    from stgcn.timeline.results import FrameResult

_SETTLING = 1.0  # seconds of live video that are not measured
_ACTION_SECONDS = 4
_ALERTS = "falling,waving,jumping_jacks"


def classify_clips(people: int, videos: list[str], device: str) -> dict[str, float]:
    """The CPU seconds from video to labels, once the models are loaded; and the clips in which nobody was found."""
    recognizer = stgcn.Recognizer(people=people, device=device)
    recognizer.classify(videos[0], end=0.5)
    started = time.process_time()
    nobody = sum(not recognizer.classify(video).people for video in videos)
    return {"seconds": time.process_time() - started, "nobody": nobody}


def network(data: str, device: str, batch: int, frames: int) -> dict[str, float]:
    """Base on windows of `frames`, in clips a second, from the store: sampling and augmentation are included."""
    from stgcn.datasets.store import Store
    from stgcn.devices import choose_device
    from stgcn.network.scoring import Scorer
    from stgcn.timeline.clips import clip_scores
    from stgcn.training.config import read_config
    from stgcn.training.plan import make_plan
    from stgcn.training.step import Stepper

    keep_freed_memory()
    where = choose_device(device)
    on_cuda = where.type == "cuda"  # where the first calls of each shape capture a graph
    plan = make_plan(Store.open(data), read_config("ntu60") | {"batch": batch, "frames": frames, "mirror": False}, None)
    stepper = Stepper(plan, where)
    steps = count()
    training = clips_per_second(lambda: stepper(next(steps), 1e-3), batch, seconds=5, warm_up=100 if on_cuda else 10)

    scorer = Scorer(plan.model, where, bulk=True)
    clips = np.arange(len(plan.targets))

    def scoring(some: np.ndarray, seconds: float, warm_up: int) -> float:
        return clips_per_second(lambda: clip_scores(scorer, stepper.bank, some), len(some), seconds, warm_up)

    inference = scoring(clips, seconds=3, warm_up=5 if on_cuda else 1)
    return {"training": training, "inference": inference, "single": scoring(clips[:1], seconds=1, warm_up=10)}


def live(video: str, window: bool) -> dict[str, float]:
    """Frames shown a second, and the 95th percentile of the milliseconds from capture to screen."""
    import torch

    torch.set_num_threads(1)  # as the command does
    times = []
    delays = []

    def note(result: "FrameResult") -> None:
        if result.frame and result.time > _SETTLING:
            times.append(result.time)
            delays.append(time.perf_counter() - result.frame.captured)

    with TemporaryDirectory() as clips:  # the drawn people's own actions give alerts
        stgcn.webcam(video, no_window=not window, alert=_ALERTS, clips=clips, on_frame=note, device="cpu")
    return {"fps": (len(times) - 1) / (times[-1] - times[0]), "delay": 1000 * float(np.percentile(delays, 95))}


def reaction() -> list[float]:
    """The seconds from each change of a drawn action to its live label."""
    from stgcn.figure import moves
    from stgcn.figure.clip import Actor, drawn_frames

    actions = ("standing", "waving", "running", "jumping_jacks", "squat", "standing", "jumping_jacks")
    actors = [
        Actor(getattr(moves, action), start=turn * _ACTION_SECONDS, end=(turn + 1) * _ACTION_SECONDS)
        for turn, action in enumerate(actions)
    ]
    delays = [np.inf] * len(actions)
    with stgcn.Recognizer().session() as session:
        for frame in drawn_frames(actors, len(actions) * _ACTION_SECONDS, (1280, 720), 30):
            turn = int(frame.time // _ACTION_SECONDS)
            if any(person.label == actions[turn] for person in session.push_frame(frame).people):
                delays[turn] = min(delays[turn], round(frame.time % _ACTION_SECONDS, 2))
    return delays[1:]
