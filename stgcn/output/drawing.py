"""Skeletons, ids and labels drawn on a frame."""

from collections.abc import Sequence

import cv2
import numpy as np

from stgcn.output.lettering import Colour, tag
from stgcn.skeleton.catalogue import get_layout
from stgcn.timeline.results import Sighting
from stgcn.video.reader import Frame

_COLOURS: tuple[Colour, ...] = (
    (0, 114, 178),
    (213, 94, 0),
    (0, 140, 100),
    (170, 70, 140),
    (110, 90, 200),
    (150, 110, 0),
)
_DARK = (30, 30, 30)
_SMALLEST = 240  # a frame with a shorter side than this is enlarged, or no label would be legible


def annotated(
    frame: Frame, people: Sequence[Sighting], notes: Sequence[str] = (), banner: str = "", mirror: bool = False
) -> np.ndarray:
    """A new RGB picture, with `notes` down its corner and `banner` along its foot. Text is never mirrored."""
    short = min(frame.image.shape[:2])
    zoom = min(360 / short, 1920 / max(frame.image.shape)) if short < _SMALLEST else 1.0
    image = cv2.resize(frame.image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC) if zoom != 1 else frame.image
    image = cv2.flip(image, 1) if mirror else image.copy()
    height, width = image.shape[:2]
    size = max(14, round((height * width) ** 0.5 / 36))
    taken: list[tuple[int, int, int, int]] = []
    for note in notes:
        _paste(image, [tag(note, round(0.8 * size), _DARK)], 0, 0, taken)
    for person in people:
        colour, seen = _COLOURS[(person.id - 1) % len(_COLOURS)], person.keypoints[:, 2] > 0
        points = person.keypoints[:, :2] * (zoom / frame.scale)
        points = np.rint((width - 1, 0) + points * (-1, 1) if mirror else points).astype(int)
        if seen.any():
            extent = int(np.ptp(points[seen], axis=0).max())
            _skeleton(image, points, seen, colour, max(1, min(size // 7, extent // 80)))
            words = [
                f"#{person.id}",
                *([person.label.replace("_", " "), f"{person.score:.0%}"] if person.label else []),
            ]
            tags = [tag(word, size, colour) for word in words]
            left = int(np.median(points[seen, 0])) - sum(picture.shape[1] for picture in tags) // 2
            _paste(image, tags, left, points[seen, 1].min() - 2 * size - extent // 7, taken)
    if banner:
        picture = tag(banner, min(2 * size, round(1.5 * width / len(banner))), (180, 30, 30))
        _paste(image, [picture], (width - picture.shape[1]) // 2, height, [])
    return image


def _skeleton(image: np.ndarray, points: np.ndarray, seen: np.ndarray, colour: Colour, thickness: int) -> None:
    shoulders = 11, 12
    bones = [bone for bone in get_layout("blazepose33").bones if min(bone) >= shoulders[0]] + [shoulders, (23, 24)]
    lines = [points[[a, b]] for a, b in bones if seen[a] and seen[b]]
    cv2.polylines(image, lines, False, (255, 255, 255), thickness + 2, cv2.LINE_AA)
    cv2.polylines(image, lines, False, colour, thickness, cv2.LINE_AA)
    for joint in 0, 11, 12, 13, 14, 15, 16, 23, 24, 25, 26, 27, 28:
        if seen[joint]:
            cv2.circle(image, points[joint].tolist(), thickness + 1, colour, -1, cv2.LINE_AA)


def _paste(
    image: np.ndarray, tags: list[np.ndarray], left: int, top: int, taken: list[tuple[int, int, int, int]]
) -> None:
    """Side by side, kept inside the image, and moved down past anything already `taken`."""
    picture = np.hstack(tags)[: image.shape[0], : image.shape[1]]
    height, width = picture.shape[:2]
    left, top = min(max(left, 0), image.shape[1] - width), max(top, 0)
    for x0, y0, x1, y1 in sorted(taken, key=lambda box: box[1]):
        if left < x1 and x0 < left + width and top < y1 and y0 < top + height:
            top = y1
    top = min(top, image.shape[0] - height)
    image[top : top + height, left : left + width] = picture
    taken.append((left, top, left + width, top + height))
