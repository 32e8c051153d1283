"""The `classify` verb: many videos at once, and the files asked for."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from stgcn.errors import InputError, StgcnError, UsageError, WriteError, check_keywords
from stgcn.files import PathLike, check_new, paths_of
from stgcn.output.destinations import Destinations, destinations
from stgcn.output.exports import write_embeddings, write_keypoints, write_segments, write_subtitles, write_summary
from stgcn.pose.options import PoseKeywords, PoseOptions
from stgcn.timeline.results import Result
from stgcn.tracks.timing import WHOLE, Timing
from stgcn.verbs.recognizer import Recognizer

_TAKES_PATHS = "classify takes the paths of videos; for keypoints, use Recognizer().classify"


def classify(
    inputs: PathLike | Sequence[PathLike],
    *,
    weights: PathLike | None = None,
    labels: Sequence[str] | str | None = None,
    threshold: float | None = None,
    start: float = 0.0,
    end: float = math.inf,
    speed: float = 1.0,
    save: PathLike | None = None,
    csv: PathLike | None = None,
    summary: PathLike | None = None,
    embeddings: PathLike | None = None,
    vtt: PathLike | None = None,
    keypoints: PathLike | None = None,
    overwrite: bool = False,
    on_result: Callable[[Result], None] | None = None,
    on_error: Callable[[StgcnError], None] | None = None,
    **pose: Unpack[PoseKeywords],
) -> list[Result]:
    """Label video files, and folders of them.

    Args:
        weights, labels, threshold, pose: As for `Recognizer`.
        start, end, speed: As for `Recognizer.classify`.
        save, vtt, keypoints: A file for the annotated video, the subtitles or the poses; a folder for several videos.
        csv, summary, embeddings: One file for all of them, with the segments, the totals or the vectors.
        overwrite: Replace results that exist. An input is never replaced.
        on_result: Called with each video's result, as soon as it is known.
        on_error: Called for each bad video, which stops no other. Without it, the errors are raised at the end.
    """
    check_keywords(pose, PoseKeywords.__annotations__, classify)
    timing = Timing(start, end, speed)
    recognizer = Recognizer(weights, labels=labels, threshold=threshold, lazy=True, **pose)
    errors: list[StgcnError] = []
    report = on_error or errors.append
    shared_files = [file for file in (csv, summary, embeddings) if file]
    jobs = _writable(
        destinations(paths_of(inputs, _TAKES_PATHS), save, vtt, keypoints), shared_files, weights, overwrite, report
    )

    results = []
    with closing(recognizer.classify_each([job.video for job in jobs], timing)) as outcomes:
        for job, outcome in zip(jobs, outcomes):
            if isinstance(outcome, InputError):
                report(outcome)
                continue
            results.append(outcome)
            if on_result:
                on_result(outcome)
            try:
                _write(outcome, job, timing)
            except (InputError, WriteError) as error:
                report(error)
    if csv and results:
        has_usual_ids = timing == WHOLE and replace(PoseOptions(**pose), device=None) == PoseOptions()
        write_segments(results, Path(csv), with_places=not has_usual_ids)
    if summary and results:
        write_summary(results, Path(summary))
    if embeddings and results:
        write_embeddings(results, Path(embeddings), recognizer.model.network.head.in_features)
    if errors:
        raise StgcnError("\n".join(map(str, errors)))
    return results


def _writable(
    jobs: list[Destinations],
    shared_files: list[PathLike],
    weights: PathLike | None,
    overwrite: bool,
    report: Callable[[StgcnError], None],
) -> list[Destinations]:
    """Without the videos whose results would replace something. A place that cannot be written stops them all."""
    videos = {job.video.resolve() for job in jobs}
    files = [file for job in jobs for file in job.files]
    files += [check_new(file, overwrite, (weights, *videos)) for file in shared_files]
    for file, uses in Counter(file.resolve() for file in files).items():
        if uses > 1:
            raise UsageError(f"{file}: is named for two results; give each its own")

    kept = []
    for job in jobs:
        try:
            for file in job.files:
                another_video = file if file.resolve() in videos else None
                check_new(file, overwrite, (weights, job.video, another_video))
        except InputError as error:
            report(error)
        else:
            kept.append(job)
    return kept


def _write(result: Result, job: Destinations, timing: Timing) -> None:
    if job.subtitles:
        write_subtitles(result, job.subtitles)
    if job.keypoints:
        write_keypoints(result, job.keypoints)
    if job.annotated:
        from stgcn.output.annotated_video import write_video

        write_video(result, job.annotated, timing)
