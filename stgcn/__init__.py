"""Tells what people in a video are doing. Each name is imported when first used, so that starting is quick."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from stgcn.errors import StgcnError as StgcnError
    from stgcn.network.model import Model as Model
    from stgcn.network.stgcn import STGCN as STGCN
    from stgcn.skeleton.catalogue import get_layout as get_layout
    from stgcn.skeleton.sequence import Skeletons as Skeletons
    from stgcn.timeline.alerts import Alert as Alert
    from stgcn.timeline.results import FrameResult as FrameResult
    from stgcn.timeline.results import Result as Result
    from stgcn.verbs.classify import classify as classify
    from stgcn.verbs.demo import demo as demo
    from stgcn.verbs.evaluate import evaluate as evaluate
    from stgcn.verbs.explain import explain as explain
    from stgcn.verbs.export import export as export
    from stgcn.verbs.preprocess import preprocess as preprocess
    from stgcn.verbs.recognizer import Recognizer as Recognizer
    from stgcn.verbs.repetitions import repetitions as repetitions
    from stgcn.verbs.review import review as review
    from stgcn.verbs.train import train as train
    from stgcn.verbs.webcam import webcam as webcam

_HOMES = {
    "Alert": "timeline.alerts",
    "FrameResult": "timeline.results",
    "Model": "network.model",
    "Recognizer": "verbs.recognizer",
    "Result": "timeline.results",
    "STGCN": "network.stgcn",
    "Skeletons": "skeleton.sequence",
    "StgcnError": "errors",
    "classify": "verbs.classify",
    "demo": "verbs.demo",
    "evaluate": "verbs.evaluate",
    "explain": "verbs.explain",
    "export": "verbs.export",
    "get_layout": "skeleton.catalogue",
    "preprocess": "verbs.preprocess",
    "repetitions": "verbs.repetitions",
    "review": "verbs.review",
    "train": "verbs.train",
    "webcam": "verbs.webcam",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'stgcn' has no attribute '{name}'")
    return getattr(import_module(f"stgcn.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)
