"""Tells what people in a video are doing. Each name is imported when first used, so that starting is quick."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from stgcn.datasets.preprocess import preprocess as preprocess
    from stgcn.errors import StgcnError as StgcnError
    from stgcn.network.model import Model as Model
    from stgcn.network.onnx import export as export
    from stgcn.network.stgcn import STGCN as STGCN
    from stgcn.output.explanation import explain as explain
    from stgcn.recognition.recognizer import Recognizer as Recognizer
    from stgcn.recognition.results import FrameResult as FrameResult
    from stgcn.recognition.results import Result as Result
    from stgcn.skeleton.layout import get_layout as get_layout
    from stgcn.skeleton.sequence import Skeletons as Skeletons
    from stgcn.training.evaluation import evaluate as evaluate
    from stgcn.training.train import train as train
    from stgcn.verbs.classify import classify as classify
    from stgcn.verbs.demo import demo as demo
    from stgcn.verbs.webcam import webcam as webcam

_HOMES = {
    "FrameResult": "recognition.results",
    "Model": "network.model",
    "Recognizer": "recognition.recognizer",
    "Result": "recognition.results",
    "STGCN": "network.stgcn",
    "Skeletons": "skeleton.sequence",
    "StgcnError": "errors",
    "classify": "verbs.classify",
    "demo": "verbs.demo",
    "evaluate": "training.evaluation",
    "explain": "output.explanation",
    "export": "network.onnx",
    "get_layout": "skeleton.layout",
    "preprocess": "datasets.preprocess",
    "train": "training.train",
    "webcam": "verbs.webcam",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'stgcn' has no attribute '{name}'")
    return getattr(import_module(f"stgcn.{_HOMES[name]}"), name)
