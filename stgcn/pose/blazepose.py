"""BlazePose's geometry: which square each model looks at, and what its outputs mean. No inference happens here."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from stgcn.skeleton.catalogue import get_layout

LAYOUT = get_layout("blazepose33")
BODY = [0, 11, 12, 13, 14, 15, 16, 23, 24, 25, 26, 27, 28]
"""The nose and the joints of the limbs."""
DETECTOR_SIZE = 224
LANDMARK_SIZE = 256

# As MediaPipe's published graphs have them.
_ANCHOR_GRIDS = ((28, 2), (14, 2), (7, 6))  # cells along a side, and anchors in each cell
_SAME_FACE = 0.3  # intersection over union
_CROP_SIDE = 2.5  # times the distance from the hips to the point above the head
_HIP_CENTRE, _ABOVE_HEAD = 33, 34  # the two landmarks after the joints, which place the next crop
_PATCH = np.arange(-3, 4)  # heatmap cells around a landmark, whose centroid refines it...
_LEAST_PEAK = 0.5  # ...if one of them is this hot

# Ours.
_LEAST_DETECTION = 0.3
_CLEARER_HALF = 7  # of the 13 joints in BODY
_BLUR_ALLOWANCE = 0.13  # added to the sharpness of an enlarged crop, which is blurred whoever is in it...
_BLURRED_FROM, _FULLY_BLURRED = 220, 120  # ...in proportion, between these sides in pixels


class Square(NamedTuple):
    """A region of the image, in pixels, turned clockwise by `angle` radians."""

    x: float
    y: float
    side: float
    angle: float = 0.0

    @classmethod
    def around(cls, hips: np.ndarray, top: np.ndarray) -> "Square":
        """The crop that the landmark model expects, from the hip centre and a point above the head."""
        dx, dy = top - hips
        side = max(_CROP_SIDE * math.hypot(dx, dy), 1.0)
        return cls(float(hips[0]), float(hips[1]), side, math.atan2(dx, -dy))

    def moved(self, shift: np.ndarray) -> "Square":
        return self._replace(x=self.x + shift[0], y=self.y + shift[1])

    def distance(self, other: "Square") -> float:
        return float(np.hypot(other.x - self.x, other.y - self.y))

    def to_image(self, size: int) -> np.ndarray:
        """The (2, 3) map from a crop of `size` pixels to the image."""
        cos = math.cos(self.angle) * self.side
        sin = math.sin(self.angle) * self.side
        corner_x = self.x - (cos - sin) / 2
        corner_y = self.y - (sin + cos) / 2
        return np.array([[cos / size, -sin / size, corner_x], [sin / size, cos / size, corner_y]])

    def in_image(self, points: np.ndarray, size: int) -> np.ndarray:
        """(..., 2) points of a crop of `size` pixels, in the image's pixels."""
        matrix = self.to_image(size)
        return points @ matrix[:, :2].T + matrix[:, 2]


@dataclass(eq=False)
class Pose:
    """`keypoints` is (33, 3): x, y and visibility. `square` is where to look for this person next.

    `presence` stays near 1 on chairs, cars and hands. `sharpness`, the heatmap's peak at the clearer half of the
    joints, does not: it is mostly under 0.55 on those, and over 0.65 on people.
    """

    keypoints: np.ndarray
    presence: float
    sharpness: float
    square: Square


class Runtime(Protocol):
    """Runs the two models on squares of an RGB image."""

    def detect(self, image: np.ndarray, squares: Sequence[Square]) -> list[list[tuple[float, Square]]]:
        """For each square, the score and the crop of everybody whose face is in it."""

    def landmarks(self, image: np.ndarray, squares: Sequence[Square]) -> list[Pose]:
        """The pose in each square."""


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * logits)


def _anchor_centres() -> np.ndarray:
    """(2254, 2), in the detector's pixels."""
    grids = []
    for cells, anchors in _ANCHOR_GRIDS:
        columns_and_rows = np.indices((cells, cells))[::-1].reshape(2, -1).T
        grids.append(np.repeat((columns_and_rows + 0.5) / cells * DETECTOR_SIZE, anchors, axis=0))
    return np.concatenate(grids)


_ANCHORS = _anchor_centres()


def decode_detections(square: Square, boxes: np.ndarray, logits: np.ndarray) -> list[tuple[float, Square]]:
    """Scored crops from the detector's (2254, 12) and (2254, 1), by weighted non-maximum suppression."""
    scores = sigmoid(logits.ravel())
    kept = np.flatnonzero(scores >= _LEAST_DETECTION)
    kept = kept[np.argsort(-scores[kept])]
    scores = scores[kept]
    boxes = boxes.reshape(-1, 6, 2)[kept]  # the face's centre and size, then the hips, the top, and two unused points

    face_centres = boxes[:, 0] + _ANCHORS[kept]
    low = face_centres - boxes[:, 1] / 2
    high = face_centres + boxes[:, 1] / 2
    area = (high - low).prod(1)
    hips_and_top = square.in_image(boxes[:, 2:4] + _ANCHORS[kept, None], DETECTOR_SIZE)

    found = []
    unmerged = np.ones(len(kept), bool)
    for best in range(len(kept)):
        if not unmerged[best]:
            continue
        intersection = (np.minimum(high, high[best]) - np.maximum(low, low[best])).clip(0).prod(1)
        union = area + area[best] - intersection
        same = unmerged & (intersection > _SAME_FACE * union)
        same[best] = True
        hips, top = np.average(hips_and_top[same], axis=0, weights=scores[same])
        found.append((float(scores[best]), Square.around(hips, top)))
        unmerged &= ~same
    return found


def decode_pose(square: Square, landmarks: np.ndarray, presence: np.ndarray, heatmap: np.ndarray) -> Pose:
    """A pose from the landmark model's (195), (1) and (64, 64, 39)."""
    landmarks = landmarks.reshape(39, 5)[: _ABOVE_HEAD + 1]  # x, y, z, and the logits of visibility and presence
    centroids, peaks = _heat_around(landmarks[:, :2], heatmap)
    refined = np.where(peaks[:, None] >= _LEAST_PEAK, centroids, landmarks[:, :2])
    points = square.in_image(refined, LANDMARK_SIZE)
    visibility = sigmoid(landmarks[: len(LAYOUT), 3:4])
    keypoints = np.concatenate([points[: len(LAYOUT)], visibility], axis=1, dtype=np.float32)

    sharpness = float(np.sort(peaks[BODY])[-_CLEARER_HALF:].mean())
    blur = (_BLURRED_FROM - square.side) / (_BLURRED_FROM - _FULLY_BLURRED)
    sharpness += _BLUR_ALLOWANCE * min(1.0, max(0.0, blur))
    return Pose(keypoints, float(presence.item()), sharpness, Square.around(points[_HIP_CENTRE], points[_ABOVE_HEAD]))


def _heat_around(points: np.ndarray, heatmap: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """In the patch of its own heatmap around each of (points, 2): the centroid in the crop's pixels, and the peak."""
    cells = heatmap.shape[-2]
    own_cell = (points * (cells / LANDMARK_SIZE)).astype(int)
    patch = own_cell[:, :, None] + _PATCH  # (points, x and y, 7)
    inside = (patch >= 0) & (patch < cells)
    inside &= inside[:, :, len(_PATCH) // 2, None]  # a point outside the crop has no patch at all
    columns, rows = patch.clip(0, cells - 1).swapaxes(0, 1)

    own_map = np.arange(len(points))[:, None, None]
    heat = sigmoid(heatmap.reshape(cells, cells, -1)[rows[:, :, None], columns[:, None], own_map])  # (points, 7, 7)
    heat *= inside[:, 1, :, None] & inside[:, 0, None]
    centroids = np.stack([(heat.sum(1) * columns).sum(1), (heat.sum(2) * rows).sum(1)], 1)
    centroids *= LANDMARK_SIZE / cells / np.maximum(heat.sum((1, 2)), 1e-6)[:, None]
    return centroids, heat.max((1, 2))
