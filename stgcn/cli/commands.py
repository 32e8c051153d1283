"""Each command: call the Python verb, print what it gives, and return whether every input was done."""

import json as jsonlib
import logging
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import stgcn
from stgcn.cli.printer import Printer

if TYPE_CHECKING:
    from stgcn.timeline.alerts import Alert
    from stgcn.timeline.results import FrameResult, Result

log = logging.getLogger(__name__)


def demo(json: bool = False, **options: Any) -> bool:
    Printer().say(_as_text(stgcn.demo(**options), json))
    return True


def classify(json: bool = False, **options: Any) -> bool:
    printer = Printer(has_more_to_do=_asks_for(options, "save", "csv", "summary", "embeddings", "vtt", "keypoints"))
    failures = []

    def report(error: Exception) -> None:
        failures.append(error)
        log.error(error)

    stgcn.classify(**options, on_result=lambda result: printer.say(_as_text(result, json)), on_error=report)
    return not failures and not printer.failed


def webcam(json: bool = False, **options: Any) -> bool:
    import torch

    from stgcn.output.result_text import alert_text, event_text
    from stgcn.timeline.events import EventFinder

    printer = Printer(has_more_to_do=_asks_for(options, "save"))
    events = EventFinder()

    def print_events(result: "FrameResult") -> None:
        for event in events.update(result):
            printer.say(jsonlib.dumps(event.to_dict()) if json else event_text(event))

    def print_alert(alert: "Alert") -> None:
        printer.say(jsonlib.dumps(alert.to_dict()) if json else alert_text(alert))

    torch.set_num_threads(1)  # a few windows at a time: idle threads would only spin on the pose models' cores
    if "alert" in options:
        stgcn.webcam(**options, on_alert=print_alert)
    elif "record" in options:
        stgcn.webcam(**options)
    else:
        stgcn.webcam(**options, on_frame=print_events)
    return not printer.failed


def preprocess(**options: Any) -> bool:
    from stgcn.datasets.summary import summary

    store = stgcn.preprocess(**options)
    Printer().say(summary(store))
    return not store.unreadable


def train(**options: Any) -> bool:
    from stgcn.allocator import keep_freed_memory
    from stgcn.output.accuracy_text import lesson_lines, trained_text

    keep_freed_memory()
    trained = stgcn.train(**options)
    for line in lesson_lines(trained.lessons):
        log.info(line)
    Printer().say(trained_text(trained))
    return True


def evaluate(json: bool = False, **options: Any) -> bool:
    from stgcn.allocator import keep_freed_memory
    from stgcn.output.accuracy_text import evaluation_text

    keep_freed_memory()
    evaluation = stgcn.evaluate(**options)
    Printer().say(jsonlib.dumps(evaluation.to_dict()) if json else evaluation_text(evaluation))
    return not evaluation.unreadable


def explain(**options: Any) -> bool:
    Printer().say(str(stgcn.explain(**options).page))
    return True


def review(**options: Any) -> bool:
    review = stgcn.review(**options)
    Printer().say(str(review.page))
    return not review.unreadable


def export(**options: Any) -> bool:
    Printer().say(str(stgcn.export(**options)))
    return True


def _as_text(result: "Result", json: bool) -> str:
    from stgcn.output.result_text import result_text

    return jsonlib.dumps(result.to_dict()) if json else result_text(result)


def _asks_for(options: dict[str, Any], *names: str) -> bool:
    return any(options.get(name) for name in names)


COMMANDS: dict[str, Callable[..., bool]] = {
    command.__name__: command
    for command in (demo, classify, webcam, preprocess, train, evaluate, review, explain, export)
}
