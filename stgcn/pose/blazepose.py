"""BlazePose's geometry: which square each model looks at, and what its outputs mean. No inference happens here."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

DETECTOR_SIZE = 224
LANDMARK_SIZE = 256
_CENTRES = np.concatenate(
    [
        np.repeat((np.indices((cells, cells))[::-1].reshape(2, -1).T + 0.5) / cells * DETECTOR_SIZE, anchors, axis=0)
        for cells, anchors in ((28, 2), (14, 2), (7, 6))
    ]
)
BODY = [0, 11, 12, 13, 14, 15, 16, 23, 24, 25, 26, 27, 28]
"""The nose and the joints of the limbs."""
_PATCH = np.arange(-3, 4)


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
        return cls(float(hips[0]), float(hips[1]), max(2.5 * math.hypot(dx, dy), 1.0), math.atan2(dx, -dy))

    def to_image(self, size: int) -> np.ndarray:
        """The (2, 3) map from a crop of `size` pixels to the image."""
        cos, sin = math.cos(self.angle) * self.side, math.sin(self.angle) * self.side
        return np.array(
            [[cos / size, -sin / size, self.x - (cos - sin) / 2], [sin / size, cos / size, self.y - (sin + cos) / 2]]
        )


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

    def detect(self, image: np.ndarray, squares: Sequence[Square]) -> list[list[tuple[float, Square]]]: ...

    def landmarks(self, image: np.ndarray, squares: Sequence[Square]) -> list[Pose]: ...


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * logits)


def decode_detections(square: Square, boxes: np.ndarray, logits: np.ndarray) -> list[tuple[float, Square]]:
    """Scored crops from the detector's (2254, 12) and (2254, 1), overlapping faces merged by weight."""
    scores = sigmoid(logits.ravel())
    kept = np.flatnonzero(scores >= 0.3)
    kept = kept[np.argsort(-scores[kept])]
    scores, boxes, centres = scores[kept], boxes.reshape(-1, 6, 2)[kept], _CENTRES[kept]
    low, high = boxes[:, 0] + centres - boxes[:, 1] / 2, boxes[:, 0] + centres + boxes[:, 1] / 2
    matrix = square.to_image(DETECTOR_SIZE)
    points = (boxes[:, 2:4] + centres[:, None]) @ matrix[:, :2].T + matrix[:, 2]
    area, left, found = (high - low).prod(1), np.ones(len(kept), bool), []
    for best in range(len(kept)):
        if left[best]:
            shared = (np.minimum(high, high[best]) - np.maximum(low, low[best])).clip(0).prod(1)
            same = left & (shared > 0.3 * (area + area[best] - shared))
            same[best] = True
            found.append((float(scores[best]), Square.around(*np.average(points[same], 0, scores[same]))))
            left &= ~same
    return found


def decode_pose(square: Square, landmarks: np.ndarray, presence: np.ndarray, heatmap: np.ndarray) -> Pose:
    """A pose from the landmark model's (195), (1) and (64, 64, 39), each point refined by the heatmap around it."""
    points = landmarks.reshape(39, 5)[:35]
    cells = heatmap.shape[-2]
    cell = (points[:, :2] * (cells / LANDMARK_SIZE)).astype(int)
    around = cell[:, :, None] + _PATCH  # (points, x and y, 7)
    inside = (around >= 0) & (around < cells)
    inside &= inside[:, :, 3:4]
    columns, rows = around.clip(0, cells - 1).swapaxes(0, 1)
    heat = sigmoid(heatmap.reshape(cells, cells, -1)[rows[:, :, None], columns[:, None], np.arange(35)[:, None, None]])
    heat *= inside[:, 1, :, None] & inside[:, 0, None]
    centroid = np.stack([(heat.sum(1) * columns).sum(1), (heat.sum(2) * rows).sum(1)], 1)
    centroid *= LANDMARK_SIZE / cells / np.maximum(heat.sum((1, 2)), 1e-6)[:, None]
    matrix = square.to_image(LANDMARK_SIZE)
    peaks = heat.max((1, 2))
    xy = np.where(peaks[:, None] >= 0.5, centroid, points[:, :2]) @ matrix[:, :2].T + matrix[:, 2]
    keypoints = np.concatenate([xy[:33], sigmoid(points[:33, 3:4])], axis=1, dtype=np.float32)
    sharpness = float(np.sort(peaks[BODY])[-7:].mean())
    sharpness += 0.13 * min(1.0, max(0.0, (220 - square.side) / 100))  # an enlarged crop is blurred, whoever is in it
    return Pose(keypoints, float(presence.item()), sharpness, Square.around(xy[33], xy[34]))
