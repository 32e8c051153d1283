"""Each command: call the Python verb, print what it gives, and return whether every input was done."""

import json as jsonlib
import logging
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import stgcn
from stgcn.text import printable, table

if TYPE_CHECKING:
    from stgcn.timeline.results import FrameResult, Result

log = logging.getLogger(__name__)


def _say(text: str) -> None:
    print(text, flush=True)


def _show_result(result: "Result", json: bool) -> None:
    if json:
        _say(jsonlib.dumps(result.to_dict()))
        return
    verdict = f"{result.label} ({result.score:.0%})" if result.label else "nobody seen"
    _say(printable(f"{result.source}: {verdict}"))
    rows = [
        (
            f"  #{person.id}",
            f"{part.start:.1f}",
            f"{part.end:.1f}",
            part.label,
            f"{part.score:.0%}",
            part.repetitions or "",
        )
        for person in result.people
        for part in person.segments
    ]
    if rows:
        _say(table(("  person", "start", "end", "label", "score", "repetitions" * any(row[-1] for row in rows)), rows))


def demo(json: bool = False, **options: Any) -> bool:
    _show_result(stgcn.demo(**options), json)
    return True


def classify(json: bool = False, **options: Any) -> bool:
    failures = []

    def report(error: Exception) -> None:
        failures.append(error)
        log.error(error)

    stgcn.classify(**options, on_result=lambda result: _show_result(result, json), on_error=report)
    return not failures


def webcam(json: bool = False, **options: Any) -> bool:
    import torch

    def report(result: "FrameResult") -> None:
        for person in result.people:
            if person.changed and "record" not in options:
                change = {"time": round(result.time, 3), "id": person.id, "label": person.label, "score": person.score}
                line = f"{result.time:7.1f} s  #{person.id}  {printable(person.label)} ({person.score:.0%})"
                _say(jsonlib.dumps(change) if json else line)

    torch.set_num_threads(1)  # a few windows at a time: idle threads would only spin on the pose models' cores
    stgcn.webcam(**options, on_frame=report)
    return True


def preprocess(**options: Any) -> bool:
    from stgcn.datasets.summary import summary

    store = stgcn.preprocess(**options)
    _say(summary(store))
    return not store.unreadable


def train(**options: Any) -> bool:
    from stgcn.output.accuracy_text import trained_text

    _say(trained_text(stgcn.train(**options)))
    return True


def evaluate(json: bool = False, **options: Any) -> bool:
    from stgcn.output.accuracy_text import evaluation_text

    evaluation = stgcn.evaluate(**options)
    _say(jsonlib.dumps(evaluation.to_dict()) if json else evaluation_text(evaluation))
    return not evaluation.unreadable


def explain(**options: Any) -> bool:
    _say(str(stgcn.explain(**options).page))
    return True


def export(**options: Any) -> bool:
    _say(str(stgcn.export(**options)))
    return True


COMMANDS: dict[str, Callable[..., bool]] = {
    command.__name__: command for command in (demo, classify, webcam, preprocess, train, evaluate, explain, export)
}
