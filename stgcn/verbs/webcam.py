"""The `webcam` verb: live labels in a window, in a file, or to a function."""

import logging
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from stgcn.errors import StgcnError, UsageError
from stgcn.files import PathLike, check_new
from stgcn.output.drawing import annotated
from stgcn.output.lettering import font_for
from stgcn.output.takes import Takes
from stgcn.output.window import Display
from stgcn.skeleton.sequence import body_size
from stgcn.timeline.results import FrameResult
from stgcn.verbs.recognizer import Recognizer
from stgcn.video.reader import Frame
from stgcn.video.sources import is_camera
from stgcn.video.writer import check_video_name, video_writer

log = logging.getLogger(__name__)


def webcam(
    source: int | PathLike = 0,
    *,
    weights: PathLike | None = None,
    people: int = 4,
    labels: Sequence[str] | str | None = None,
    save: PathLike | None = None,
    no_window: bool = False,
    record: str | None = None,
    output: PathLike | None = None,
    takes: int = 5,
    seconds: float = 3.0,
    overwrite: bool = False,
    device: str | None = None,
    pose: str = "auto",
    pose_model: PathLike | None = None,
    on_frame: Callable[[FrameResult], None] | None = None,
) -> None:
    """Run until the source ends, the window is closed, or Ctrl-C. `on_frame` is called after each frame is shown.

    With `record`, save `takes` of `seconds` each under `output`, as training data for that label.
    """
    if (record is None) != (output is None):
        raise UsageError("--record LABEL and --output FOLDER go together")
    if save:
        check_new(check_video_name(Path(save)), overwrite, (str(source), weights))
    recording = Takes(Path(output), record, takes, seconds) if record is not None and output is not None else None
    display = None if no_window else Display()
    recognizer = Recognizer(weights, people=people, labels=labels, device=device, pose=pose, pose_model=pose_model)
    for label in recognizer.labels:
        font_for(label)  # now, rather than stalling the picture later
    shown: deque[float] = deque(maxlen=30)
    write, failure = None, None
    with ExitStack() as stack:
        for resource in display, recording:
            if resource:
                stack.enter_context(resource)
        try:
            for result in stack.enter_context(closing(recognizer.stream(source, realtime=True))):
                assert result.frame
                shown.append(time.perf_counter())
                banner = recording.take(result.frame) if recording else ""
                if banner is None:
                    break
                if display or save:
                    image = annotated(result.frame, result.people, _notes(result, shown), banner, is_camera(source))
                if save:
                    write = write or stack.enter_context(video_writer(Path(save)))
                    write(Frame(result.time, image))
                if display and not display.show(image):
                    break
                if on_frame:
                    on_frame(result)
        except KeyboardInterrupt:
            pass
        except (StgcnError, BrokenPipeError) as error:
            failure = error  # what was saved until now is still finished properly
    if save and write:
        log.info(f"Saved {save}")
    if failure:
        raise failure


def _notes(result: FrameResult, shown: deque[float]) -> list[str]:
    """The frame rate, and the top scores of the largest person."""
    notes = [f"{(len(shown) - 1) / max(shown[-1] - shown[0], 1e-3):.0f} fps"]
    if result.people:
        main = max(result.people, key=lambda person: float(body_size(person.keypoints)))
        notes += [f"#{main.id} {label.replace('_', ' ')} {score:.0%}" for label, score in list(main.scores.items())[:3]]
    return notes
