"""The measurements that need to look inside a running stgcn."""

import time
from itertools import count
from typing import Any

import numpy as np

from tools.benchmark.peers import rate


def network(data: str, device: str, batch: int) -> dict[str, float]:
    """Base, in clips a second, from the store: sampling and augmentation are included."""
    from stgcn.datasets.store import Store
    from stgcn.devices import choose_device
    from stgcn.network.scoring import Scorer
    from stgcn.timeline.clips import clip_scores
    from stgcn.training.config import read_config
    from stgcn.training.plan import make_plan
    from stgcn.training.step import Stepper

    where = choose_device(device)
    plan = make_plan(Store.open(data), read_config("ntu60") | {"batch": batch, "mirror": False}, None)
    stepper, steps = Stepper(plan, where), count()
    training = rate(lambda: stepper(next(steps), 1e-3), batch, 5, warm_up=100 if where.type == "cuda" else 10)
    scorer, clips = Scorer(plan.model, where, bulk=True), np.arange(len(plan.targets))
    inference = rate(
        lambda: clip_scores(scorer, stepper.bank, clips), len(clips), warm_up=5 if where.type == "cuda" else 1
    )
    single = rate(lambda: clip_scores(scorer, stepper.bank, clips[:1]), 1, 1, warm_up=10)
    return {"training": training, "inference": inference, "single": single}


def live(video: str, window: bool) -> dict[str, float]:
    """Frames shown a second, and the 95th percentile of the milliseconds from capture to screen, after a second."""
    import torch

    import stgcn

    torch.set_num_threads(1)
    shown: list[tuple[float, float]] = []

    def note(result: Any) -> None:
        if result.time > 1:
            shown.append((result.time, time.perf_counter() - result.frame.captured))

    stgcn.webcam(video, no_window=not window, on_frame=note, device="cpu")
    times, delays = np.transpose(shown)
    return {"fps": (len(times) - 1) / np.ptp(times), "delay": 1000 * np.percentile(delays, 95)}


def reaction() -> list[float]:
    """The seconds from each change of a drawn action to its live label."""
    import stgcn
    from stgcn.figure import moves
    from stgcn.figure.clip import Actor, drawn_frames

    order = (
        moves.standing,
        moves.waving,
        moves.running,
        moves.jumping_jacks,
        moves.squat,
        moves.standing,
        moves.jumping_jacks,
    )
    actors = [Actor(move, start=4.0 * i, end=4.0 * i + 4) for i, move in enumerate(order)]
    delays = [np.inf] * len(order)
    with stgcn.Recognizer().session() as session:
        for result in map(session.push_frame, drawn_frames(actors, 4 * len(order), (1280, 720), 30)):
            turn = int(result.time // 4)
            if any(person.label == order[turn].__name__ for person in result.people):
                delays[turn] = min(delays[turn], round(result.time % 4, 2))
    return delays[1:]
