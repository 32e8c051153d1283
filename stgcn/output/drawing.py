"""Skeletons, ids and labels drawn on a frame."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from stgcn.output.lettering import Colour, tag
from stgcn.skeleton.layout import Layout
from stgcn.timeline.results import Sighting
from stgcn.video.frame import Frame

PEOPLE_COLOURS: tuple[Colour, ...] = (
    (0, 114, 178),
    (213, 94, 0),
    (0, 140, 100),
    (170, 70, 140),
    (110, 90, 200),
    (150, 110, 0),
)
_NOTES, _BANNER, _OUTLINE = (30, 30, 30), (180, 30, 30), (255, 255, 255)

# Pixels. On a tiny frame no label would be legible, so it is enlarged.
_TINY = 240  # the shorter side
_ENLARGED, _MOST_ENLARGED = 360, 1920  # the shorter side, and the longer
_SMALLEST_LETTERS = 14
_LINES_OF_TEXT = 36  # that would fit a square frame


class _Box(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int


def annotated(
    frame: Frame,
    people: Sequence[Sighting],
    layout: Layout,
    notes: Sequence[str] = (),
    banner: str = "",
    mirror: bool = False,
) -> np.ndarray:
    """A new RGB picture, with `notes` down its corner and `banner` along its foot. Text is never mirrored."""
    canvas = _Canvas(frame, mirror)
    for note in notes:
        canvas.paste(tag(note, round(0.8 * canvas.letters), _NOTES), 0, 0)
    for person in people:
        canvas.draw(person, layout)
    if banner:
        height, width = canvas.image.shape[:2]
        size_that_fits = round(1.5 * width / len(banner))
        picture = tag(banner, min(2 * canvas.letters, size_that_fits), _BANNER)
        canvas.paste(picture, (width - picture.shape[1]) // 2, height)
    return canvas.image


class _Canvas:
    """A copy of a frame to draw on. `letters` is the size of text that suits it."""

    def __init__(self, frame: Frame, mirror: bool) -> None:
        short, long = sorted(frame.image.shape[:2])
        zoom = 1.0
        image = frame.image
        if short < _TINY:
            zoom = min(_ENLARGED / short, _MOST_ENLARGED / long)
            image = cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
        self.image = cv2.flip(image, 1) if mirror else image.copy()
        height, width = self.image.shape[:2]
        self.letters = max(_SMALLEST_LETTERS, round((height * width) ** 0.5 / _LINES_OF_TEXT))
        self._mirror = mirror
        self._from_source = zoom / frame.scale
        self._taken: list[_Box] = []

    def draw(self, person: Sighting, layout: Layout) -> None:
        seen = person.keypoints[:, 2] > 0
        if not seen.any():
            return
        points = self._pixels(person.keypoints)
        colour = PEOPLE_COLOURS[(person.id - 1) % len(PEOPLE_COLOURS)]
        extent = int(np.ptp(points[seen], axis=0).max())
        thickness = max(1, min(self.letters // 7, extent // 80))  # thinner on a small body
        bones, joints = stick_figure(layout)
        lines = [points[[first, second]] for first, second in bones if seen[first] and seen[second]]
        cv2.polylines(self.image, lines, False, _OUTLINE, thickness + 2, cv2.LINE_AA)
        cv2.polylines(self.image, lines, False, colour, thickness, cv2.LINE_AA)
        for joint in joints:
            if seen[joint]:
                cv2.circle(self.image, points[joint].tolist(), thickness + 1, colour, -1, cv2.LINE_AA)

        words = [f"#{person.id}"]
        if person.label:
            words += [person.label.replace("_", " "), f"{person.score:.0%}"]
        name_tag = np.hstack([tag(word, self.letters, colour) for word in words])  # each word's picture is cached
        middle = int(np.median(points[seen, 0]))
        above_the_head = points[seen, 1].min() - 2 * self.letters - extent // 7
        self.paste(name_tag, middle - name_tag.shape[1] // 2, above_the_head)

    def paste(self, picture: np.ndarray, left: int, top: int) -> None:
        """Kept inside the image, and moved down past whatever was pasted before."""
        image_height, image_width = self.image.shape[:2]
        picture = picture[:image_height, :image_width]
        height, width = picture.shape[:2]
        left = min(max(left, 0), image_width - width)
        top = max(top, 0)
        for box in sorted(self._taken, key=lambda box: box.top):
            if left < box.right and box.left < left + width and top < box.bottom and box.top < top + height:
                top = box.bottom
        top = min(top, image_height - height)
        self.image[top : top + height, left : left + width] = picture
        self._taken.append(_Box(left, top, left + width, top + height))

    def _pixels(self, keypoints: np.ndarray) -> np.ndarray:
        points = keypoints[:, :2] * self._from_source
        if self._mirror:
            points[:, 0] = self.image.shape[1] - 1 - points[:, 0]
        return np.rint(points).astype(int)


@cache
def stick_figure(layout: Layout) -> tuple[list[tuple[int, ...]], list[int]]:
    """The lines and the dots to draw. The face is left clear but for one dot, and the torso is closed."""
    anatomy = layout.anatomy
    face = set(anatomy.face)
    bones = [bone for bone in layout.bones if face.isdisjoint(bone)]
    girdles = [pair for pair in (anatomy.shoulders, anatomy.hips) if len(pair) == 2]
    fingers_and_toes = {child for child, parent in layout.bones if parent in anatomy.extremities}
    dots = set(range(len(layout))) - face - fingers_and_toes
    return [*bones, *girdles], sorted({*dots, *anatomy.head})
