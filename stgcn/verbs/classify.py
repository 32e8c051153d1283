"""The `classify` verb: many videos at once, and the files asked for."""

import math
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass
from pathlib import Path

from stgcn.errors import StgcnError, UsageError
from stgcn.files import PathLike, check_new
from stgcn.parallel import cores, ordered_map, progress
from stgcn.timeline.results import Result
from stgcn.tracks.extraction import PoseEstimator, Tracks
from stgcn.video.reader import SUFFIXES, find_videos
from stgcn.video.writer import check_video_name


@dataclass(frozen=True)
class _Job:
    """`outputs` maps a kind of file, by its usual suffix, to where it goes."""

    video: Path
    outputs: dict[str, Path]


def classify(
    inputs: PathLike | Sequence[PathLike],
    *,
    weights: PathLike | None = None,
    people: int = 4,
    labels: Sequence[str] | str | None = None,
    start: float = 0.0,
    end: float = math.inf,
    speed: float = 1.0,
    save: PathLike | None = None,
    csv: PathLike | None = None,
    vtt: PathLike | None = None,
    keypoints: PathLike | None = None,
    overwrite: bool = False,
    device: str | None = None,
    pose: str = "auto",
    pose_model: PathLike | None = None,
    on_result: Callable[[Result], None] | None = None,
    on_error: Callable[[StgcnError], None] | None = None,
) -> list[Result]:
    """Label video files and folders. `save`, `vtt` and `keypoints` name a file, or a folder for several videos.

    A bad video stops no other. Without `on_error`, the errors are raised together at the end.
    """
    paths = [Path(path) for path in ([inputs] if isinstance(inputs, str | os.PathLike) else inputs)]
    jobs = _jobs(paths, {".mp4": save, ".vtt": vtt, ".npz": keypoints})
    sources = {job.video.resolve() for job in jobs}
    if csv:
        check_new(csv, overwrite, (weights, *sources))
    estimator = PoseEstimator(people, pose, pose_model, device, many=len(jobs) >= max(2, cores() // 2)).ready()
    stop, results = threading.Event(), []
    errors: list[StgcnError] = []
    bar = progress(total=len(jobs), bar_format="{l_bar}{bar}| {elapsed}<{remaining}", desc="classifying")

    def extract(job: _Job) -> Tracks | StgcnError:
        shown = 0.0

        def advance(done: float, total: float) -> None:
            nonlocal shown
            if stop.is_set():
                raise CancelledError
            bar.update((share := min(done / total, 0.999) if total > 0 else 0.0) - shown)
            shown = share

        try:
            for output in job.outputs.values():
                check_new(output, overwrite, (weights, job.video, output if output.resolve() in sources else None))
            return estimator.extract(job.video, start, end, speed, advance)
        except StgcnError as error:
            return error
        finally:
            advance(1, 1)

    try:
        extracted = ordered_map(extract, jobs, estimator.workers)
        from stgcn.verbs.recognizer import Recognizer  # torch loads while the first poses are being found

        recognizer = Recognizer(weights, labels=labels, device=device)
        recognizer.check_video()
        for job, tracks in zip(jobs, extracted):
            try:
                if isinstance(tracks, StgcnError):
                    raise tracks
                results.append(recognizer.label(tracks, str(job.video), speed))
                bar.clear()
                if on_result:
                    on_result(results[-1])
                _write(results[-1], job.outputs, start, end)
            except UsageError:
                raise
            except StgcnError as error:
                bar.clear()
                (on_error or errors.append)(error)
    finally:
        stop.set()
        bar.close()
    if csv and results:
        from stgcn.output.exports import write_segments

        write_segments(results, Path(csv))
    if errors:
        raise StgcnError("\n".join(map(str, errors)))
    return results


def _jobs(paths: list[Path], wanted: dict[str, PathLike | None]) -> list[_Job]:
    found = [
        (video, video.relative_to(path if video != path else path.parent))
        for path in paths
        for video in find_videos([path])
    ]
    several, jobs, used = len(paths) > 1 or any(path.is_dir() for path in paths), [], set()
    for video, relative in found:
        stem, number = str(relative.parent / relative.stem), 1
        while (name := stem if number == 1 else f"{stem}-{number}").casefold() in used:
            number += 1
        used.add(name.casefold())
        outputs = {}
        for suffix, target in ((suffix, Path(target)) for suffix, target in wanted.items() if target):
            is_file = not target.is_dir() and (target.suffix.lower() in {suffix, *SUFFIXES} or target.is_file())
            if several and is_file:
                raise UsageError(f"{target}: there are several videos, so give a folder")
            outputs[suffix] = target if is_file else target / f"{name}{suffix}"
        if ".mp4" in outputs:
            check_video_name(outputs[".mp4"])
        jobs.append(_Job(video, outputs))
    return jobs


def _write(result: Result, outputs: dict[str, Path], start: float, end: float) -> None:
    if outputs:
        from stgcn.output import exports

        for suffix, write in (".vtt", exports.write_subtitles), (".npz", exports.write_keypoints):
            if suffix in outputs:
                write(result, outputs[suffix])
        if ".mp4" in outputs:
            exports.write_video(result, outputs[".mp4"], start, end)
