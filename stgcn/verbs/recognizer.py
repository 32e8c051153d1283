"""The one recogniser, for files, cameras and users' own keypoints."""

import logging
import math
import os
from collections.abc import Generator, Sequence
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from stgcn.errors import InputError, StgcnError, check_keywords
from stgcn.files import PathLike
from stgcn.pose.options import PoseKeywords, PoseOptions
from stgcn.proving import is_named
from stgcn.skeleton.conversion import MissingJoints, conversion
from stgcn.timeline.alerts import Alert, AlertRule
from stgcn.timeline.decisions import Decider, checked_threshold
from stgcn.timeline.results import FrameResult, Result
from stgcn.tracks.cache import cached_or_extracted
from stgcn.tracks.extraction import Extractor
from stgcn.tracks.folders import extracting, fills_the_machine
from stgcn.tracks.given import SOURCE, KeypointReader
from stgcn.tracks.linking import link
from stgcn.tracks.options import KeypointKeywords, KeypointOptions
from stgcn.tracks.recording import Tracks
from stgcn.tracks.timing import WHOLE, Timing
from stgcn.verbs.watch import Watch, patient_frames_of
from stgcn.video.sources import frames_of

if TYPE_CHECKING:  # these need torch, which is imported only once the first poses are being found
    from stgcn.network.model import Model
    from stgcn.network.scoring import Scorer
    from stgcn.verbs.session import Session

log = logging.getLogger(__name__)


class Recognizer:
    """Labels with `weights`, a file or a run's folder; by default, those that ship with the package.

    With `labels`, only those classes are given. `threshold` is the score that a label needs, or the answer is
    `unknown`; by default the weights decide. `pose` takes `PoseOptions`: people, pose, pose_model and device.
    A `lazy` one loads its weights when it first needs them, which for files is while poses are being found.
    """

    def __init__(
        self,
        weights: PathLike | None = None,
        *,
        labels: Sequence[str] | str | None = None,
        threshold: float | None = None,
        lazy: bool = False,
        **pose: Unpack[PoseKeywords],
    ) -> None:
        check_keywords(pose, PoseKeywords.__annotations__, Recognizer.__init__)
        self._weights = weights
        self._wanted = labels
        self._threshold = checked_threshold(threshold)
        self._options = PoseOptions(**pose)
        self._extractor = Extractor(self._options)
        if not lazy:
            self._load()

    @cached_property
    def model(self) -> "Model":
        from stgcn.network.model import Model

        return Model.load(self._weights)

    @cached_property
    def scorer(self) -> "Scorer":
        from stgcn.devices import choose_device
        from stgcn.network.scoring import Scorer

        name = self._options.device
        return Scorer(self.model, choose_device(name), required=is_named(name))

    @cached_property
    def decider(self) -> Decider:
        return Decider(self.model.description, self._wanted, self._threshold)

    @property
    def labels(self) -> tuple[str, ...]:
        return self.model.labels

    def classify(
        self,
        source: Any,
        *,
        start: float = 0.0,
        end: float = math.inf,
        speed: float = 1.0,
        **keypoints: Unpack[KeypointKeywords],
    ) -> Result:
        """Label a video file; or keypoints: `Skeletons`, an array, a list of frames, or MediaPipe's results.

        `start` and `end` are seconds of the recording, and `speed` is how many times faster it really was.
        `keypoints` takes `KeypointOptions`: layout, fps, size, order, channels and up.
        """
        check_keywords(keypoints, KeypointKeywords.__annotations__, self.classify)
        timing = Timing(start, end, speed)
        if not isinstance(source, str | os.PathLike):
            return self.label(self._tracks_of(source, KeypointOptions(**keypoints), timing), SOURCE, timing.speed)
        if keypoints:
            log.warning(f"{source}: is read as a video, which has no use for {', '.join(keypoints)}")
        self.check_suits_video()
        return self.label(cached_or_extracted(self._extractor, source, timing), str(source), timing.speed)

    def classify_each(
        self, videos: Sequence[Path], timing: Timing = WHOLE
    ) -> Generator[Result | InputError, None, None]:
        """Each video's result or what is wrong with it, in order. They are worked on at once, on all cores."""
        extractor = Extractor(self._options, many=True) if fills_the_machine(len(videos)) else self._extractor
        with extracting(extractor.ready(), videos, timing) as extracted:
            self._load()
            self.check_suits_video()
            for video, tracks in zip(videos, extracted):
                yield tracks if isinstance(tracks, InputError) else self.label(tracks, str(video), timing.speed)

    def label(self, tracks: Tracks, source: str, speed: float = 1.0) -> Result:
        """The result for tracks that are already made."""
        from stgcn.timeline.offline import label_tracks

        return label_tracks(self.scorer, self.decider, tracks, source, speed)

    def stream(
        self, source: int | PathLike = 0, *, realtime: bool = False, patient: bool = False
    ) -> Generator[FrameResult, None, None]:
        """Results for a camera index, a URL or a file. A file drops no frames, unless played in `realtime`.

        A stream that drops is tried again for 30 seconds; if `patient`, until it is back.
        """
        self.check_suits_video()
        self._extractor.ready()
        frames = patient_frames_of(source, realtime) if patient else frames_of(source, realtime)
        with self.session() as session, closing(frames):
            yield from map(session.push_frame, frames)

    def alerts(
        self,
        source: int | PathLike,
        labels: Sequence[str] | str,
        *,
        hold: float | None = None,
        cooldown: float | None = None,
        clips: PathLike | None = None,
        realtime: bool = False,
    ) -> Generator[Alert, None, None]:
        """One alert for each time that somebody does one of `labels`. A dropped stream is waited for.

        Args:
            source, realtime: As for `stream`.
            hold: The seconds for which the label's score must reach the recogniser's `threshold`.
            cooldown: The seconds for which the label must be gone, before it gives that person another alert.
            clips: A folder for the seconds around each alert. A clip appears a few seconds after its alert.
        """
        watch = Watch(self.alert_rule(labels, hold, cooldown), source, clips)
        with watch, closing(self.stream(source, realtime=realtime, patient=True)) as results:
            for result in results:
                yield from watch.update(result)

    def alert_rule(
        self, labels: Sequence[str] | str, hold: float | None = None, cooldown: float | None = None
    ) -> AlertRule:
        """The options of `alerts`, checked against what this recogniser can answer."""
        return AlertRule.checked(labels, self.decider, self._threshold, hold, cooldown)

    def session(self) -> "Session":
        """For pushing frames or keypoints in from your own loop."""
        from stgcn.verbs.session import Session

        return Session(self.scorer, self.decider, self._extractor)

    def _load(self) -> None:
        """Raises for bad weights, labels or a bad device."""
        _ = self.decider, self.scorer

    def check_suits_video(self) -> None:
        """Refuse weights that need what the source of poses cannot give."""
        model = self.model
        if model.description.dims == 3:
            raise StgcnError(
                f"{model.source}: takes 3D skeletons ({model.layout.name}), which video does not give. "
                "Train again with --for-video to get weights that work on video"
            )
        try:
            conversion(self._extractor.source.layout, model.layout)
        except MissingJoints as error:
            raise StgcnError(f"{model.source}: cannot work on video: {error}") from None

    def _tracks_of(self, keypoints: Any, options: KeypointOptions, timing: Timing) -> Tracks:
        clip = KeypointReader(options, self.model.layout, self.model.description.dims).clip(keypoints)
        duration = float(clip.times[-1]) + clip.interval if len(clip) else 0.0
        real = clip.between(timing.start, timing.end).retimed(1 / timing.speed)
        return Tracks.numbered(link(real), duration / timing.speed, clip.layout)
