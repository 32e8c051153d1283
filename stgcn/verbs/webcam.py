"""The `webcam` verb: live labels in a window, in a file, or to a function; and alerts."""

import logging
import os
import shlex
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Unpack

from stgcn.errors import StgcnError, UsageError, check_keywords
from stgcn.files import PathLike, check_new, unused
from stgcn.output.lettering import font_for
from stgcn.output.live_view import LiveView
from stgcn.output.takes import Takes
from stgcn.output.window import Display
from stgcn.pose.options import PoseKeywords
from stgcn.timeline.alerts import Alert
from stgcn.timeline.results import FrameResult
from stgcn.verbs.recognizer import Recognizer
from stgcn.verbs.watch import Watch
from stgcn.video.sources import is_camera
from stgcn.video.writer import check_video_name

log = logging.getLogger(__name__)


def webcam(
    source: int | PathLike = 0,
    *,
    weights: PathLike | None = None,
    labels: Sequence[str] | str | None = None,
    threshold: float | None = None,
    save: PathLike | None = None,
    no_window: bool = False,
    alert: Sequence[str] | str | None = None,
    hold: float | None = None,
    cooldown: float | None = None,
    clips: PathLike | None = None,
    record: str | None = None,
    output: PathLike | None = None,
    takes: int = 5,
    seconds: float = 3.0,
    overwrite: bool = False,
    on_frame: Callable[[FrameResult], None] | None = None,
    on_alert: Callable[[Alert], None] | None = None,
    **pose: Unpack[PoseKeywords],
) -> None:
    """Label people live, until the source ends, the window is closed, or Ctrl-C.

    Args:
        source: A camera's index, a stream's URL, or a file, which is played at its own pace.
        weights, labels, threshold, pose: As for `Recognizer`.
        save, overwrite: A file for what the window shows, and whether it may be replaced.
        no_window: Show nothing.
        alert, hold, cooldown, clips: The labels to watch for, and how, as for `Recognizer.alerts`.
        record, output: A label to record training clips of, and the folder of classes that they go in.
        takes, seconds: How many to record, and how long each is.
        on_frame: Called with each frame's result, after it is shown.
        on_alert: Called with each alert, at once.
    """
    check_keywords(pose, PoseKeywords.__annotations__, webcam)
    if (record is None) != (output is None):
        raise UsageError("--record LABEL and --output FOLDER go together")
    if alert is None and any(option is not None for option in (hold, cooldown, clips, on_alert)):
        raise UsageError("--hold, --cooldown and --clips are for alerts: name the labels with --alert")
    if alert is not None and record is not None:
        raise UsageError("--alert and --record cannot be used together")
    saved = check_new(check_video_name(Path(save)), overwrite, (str(source), weights)) if save else None
    recording = Takes(Path(output), record, takes, seconds) if record is not None and output is not None else None
    display = None if no_window else Display()
    recognizer = Recognizer(weights, labels=labels, threshold=threshold, **pose)
    watch = None if alert is None else Watch(recognizer.alert_rule(alert, hold, cooldown), source, clips)
    for label in recognizer.labels:
        font_for(label)  # now, rather than stalling the picture later

    failure = None
    with ExitStack() as stack:
        view = stack.enter_context(LiveView(display, saved, mirror=is_camera(source)))
        if recording:
            stack.enter_context(recording)
        if watch:
            stack.enter_context(watch)
        try:
            results = stack.enter_context(closing(recognizer.stream(source, realtime=True, patient=watch is not None)))
            _show_each(results, view, recording, watch, on_frame, on_alert)
        except KeyboardInterrupt:
            pass
        except (StgcnError, BrokenPipeError) as error:
            failure = error  # raised below, once what was saved until now is finished properly
    if view.has_saved:
        log.info(f"Saved {save}")
    if recording and recording.has_saved and output is not None:
        for line in "Next, teach it and try it:", *_next_commands(source, Path(output), weights):
            log.info(line)
    if failure:
        raise failure


def _next_commands(source: int | PathLike, takes: Path, weights: PathLike | None) -> list[str]:
    run = unused(Path("runs", takes.resolve().name))
    train = ["stgcn", "train", _as_an_argument(takes), "--add", "--output", str(run)]
    if weights is not None:
        train += ["--weights", _as_an_argument(Path(weights))]
    watch = ["stgcn", "webcam", "--weights", str(run)]
    if is_camera(source) and str(source) != "0":
        watch.insert(2, str(source))
    as_typed = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return [f"  {as_typed(train)}", f"  {as_typed(watch)}"]


def _as_an_argument(path: Path) -> str:
    """One that starts with a dash would be taken for an option."""
    return f".{os.sep}{path}" if str(path).startswith("-") else str(path)


def _show_each(
    results: Iterator[FrameResult],
    view: LiveView,
    recording: Takes | None,
    watch: Watch | None,
    on_frame: Callable[[FrameResult], None] | None,
    on_alert: Callable[[Alert], None] | None,
) -> None:
    for result in results:
        assert result.frame
        alerts = watch.update(result) if watch else []
        if on_alert:
            for alert in alerts:
                on_alert(alert)
        prompt = recording.take(result.frame) if recording else ""
        if prompt is None or not view.show(result, prompt, watch.standing_out if watch else {}):
            return
        if on_frame:
            on_frame(result)
