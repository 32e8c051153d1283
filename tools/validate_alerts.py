"""The manual's figures for alerts: python -m tools.validate_alerts DATA [SECTION...] [--every N] [--realtime]

Every clip is streamed through `Recognizer.alerts` with its defaults, so no pose comes from the cache.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import torch

import stgcn
from stgcn.timeline.alerts import Alert
from stgcn.video.finding import find_videos
from tools.markdown import print_table


class Fall(NamedTuple):
    """In seconds."""

    begins: float
    lands: float


# Model-labelled, from frames 0.3 s apart: when the body starts to go down, and when it is on the floor or the bed.
FALLS = {
    "gmdcsa1_13": Fall(0.4, 1.2),
    "gmdcsa1_14": Fall(0.5, 1.2),
    "gmdcsa1_15": Fall(1.8, 2.7),
    "gmdcsa2_12": Fall(7.2, 7.9),
    "gmdcsa2_13": Fall(2.7, 3.6),
    "gmdcsa2_14": Fall(3.5, 3.9),
}
_SECTIONS = ("falls", "scene", "waves", "exercises")


@dataclass(frozen=True)
class Validation:
    """Each public method is a section, and gives the rows of its table."""

    data: Path
    every: int
    realtime: bool
    recognizer: stgcn.Recognizer

    def falls(self) -> Iterator[tuple[object, ...]]:
        yield "Fall", "Alerts", "Seconds after it begins", "Seconds after landing"
        for name, fall in FALLS.items():
            alerts = self._alerts(self.data / "videos/labelled/falling" / f"{name}.mp4", "falling")
            after_beginning = ", ".join(f"{alert.time - fall.begins:.1f}" for alert in alerts)
            after_landing = ", ".join(f"{alert.time - fall.lands:.1f}" for alert in alerts)
            yield name, len(alerts), after_beginning, after_landing

    def scene(self) -> Iterator[tuple[object, ...]]:
        yield "Scene", "Alerts for falling or waving"
        yield "enter_and_leave", len(self._alerts(self.data / "videos/scenes/enter_and_leave.mp4", "falling,waving"))

    def waves(self) -> Iterator[tuple[object, ...]]:
        yield "Clips of waving", "With one alert", "With none", "With more"
        counts = [len(self._alerts(video, "waving")) for video in self._sample("videos/labelled/waving")]
        yield len(counts), counts.count(1), counts.count(0), sum(count > 1 for count in counts)

    def exercises(self) -> Iterator[tuple[object, ...]]:
        yield "Exercises", "Clips", "With an alert for falling", "Which"
        for name in "workouts", "gym":
            videos = self._sample(f"footage/{name}/val")
            wrong = [f"{video.parent.name}/{video.stem}" for video in videos if self._alerts(video, "falling")]
            yield name, len(videos), len(wrong), ", ".join(wrong)

    def _sample(self, folder: str) -> list[Path]:
        return list(find_videos([self.data / folder]))[:: self.every]

    def _alerts(self, video: Path, labels: str) -> list[Alert]:
        return list(self.recognizer.alerts(video, labels, realtime=self.realtime))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"of {', '.join(_SECTIONS)} (default: all)")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth wave and exercise")
    parser.add_argument("--realtime", action="store_true", help="play at a camera's pace, dropping frames if slow")
    parser.add_argument("--weights", type=Path)
    options = parser.parse_args()
    if options.every < 1 or not set(options.sections) <= set(_SECTIONS):
        parser.error(f"--every must be 1 or more, and the sections are {', '.join(_SECTIONS)}")

    torch.set_num_threads(1)  # as `stgcn webcam` does
    validation = Validation(options.data, options.every, options.realtime, stgcn.Recognizer(options.weights))
    for section in options.sections or _SECTIONS:
        print_table(getattr(validation, section)())


if __name__ == "__main__":
    main()
