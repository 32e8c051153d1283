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
NARROW_WIDTH = 192
"""The middle columns of the landmark model's crop, which are enough for most poses."""

# As MediaPipe's published graphs have them.
_ANCHOR_GRIDS = ((28, 2), (14, 2), (7, 6))  # cells along a side, and anchors in each cell
_SAME_FACE = 0.3  # intersection over union
_CROP_SIDE = 2.5  # times the distance from the hips to the point above the head
_HIP_CENTRE, _ABOVE_HEAD = 33, 34  # the two landmarks after the joints, which place the next crop
_PATCH = np.arange(-3, 4)  # heatmap cells around a landmark, whose centroid refines it...
_LEAST_PEAK = 0.5  # ...if one of them is this hot

_LEAST_DETECTION = 0.2  # far under MediaPipe's 0.5, since what is found is judged afterwards
_NARROW_BODY = 80  # pixels of the crop to either side of its middle, which leaves a limb some room to move


class Square(NamedTuple):
    """A region of the image, in pixels, turned clockwise by `angle` radians.

    `narrow` says that the body in it keeps well within `NARROW_WIDTH`, so that a runtime may skip the rest.
    """

    x: float
    y: float
    side: float
    angle: float = 0.0
    narrow: bool = False

    @classmethod
    def around(cls, hips: np.ndarray, top: np.ndarray) -> "Square":
        """The crop that the landmark model expects, from the hip centre and a point above the head."""
        dx, dy = top - hips
        side = max(_CROP_SIDE * math.hypot(dx, dy), 1.0)
        return cls(float(hips[0]), float(hips[1]), side, math.atan2(dx, -dy))

    def moved(self, shift: np.ndarray) -> "Square":
        return self._replace(x=self.x + shift[0], y=self.y + shift[1])

    def upside_down(self) -> "Square":
        return self._replace(angle=self.angle + math.pi)

    def towards(self, other: "Square", share: float) -> "Square":
        """That share of the way to the other's place, size and angle."""
        turn = math.remainder(other.angle - self.angle, math.tau)
        x, y, side = (own + share * (its - own) for own, its in zip(self[:3], other[:3]))
        return Square(x, y, side, self.angle + share * turn, other.narrow)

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

    def in_crop(self, points: np.ndarray, size: int) -> np.ndarray:
        """The inverse of `in_image`."""
        matrix = self.to_image(size)
        return (points - matrix[:, 2]) @ np.linalg.inv(matrix[:, :2]).T


class Detection(NamedTuple):
    """A face, whose centre is at `face`, and the crop in which its body should be."""

    score: float
    square: Square
    face: np.ndarray


@dataclass(eq=False)
class Pose:
    """What the landmark model saw in the square `looked_at`. `square` is where to look for this person next.

    `keypoints` is (33, 3): x, y and visibility. `signs` is (35, 7), for telling whether it is a person at all.
    """

    keypoints: np.ndarray
    presence: float
    square: Square
    looked_at: Square
    signs: np.ndarray


class Sign:
    """The columns of `Pose.signs`."""

    PLACE = slice(0, 2)
    """In the crop's pixels."""
    LOGITS = slice(3, 5)
    """Of visibility and presence."""
    PEAK = 5
    """Of the landmark's heatmap, from 0 to 1."""
    DISAGREEMENT = 6
    """The pixels between where the heatmap has it and where the regression does."""


class Runtime(Protocol):
    """Runs the two models on squares of an RGB image."""

    def detect(self, image: np.ndarray, squares: Sequence[Square]) -> list[list[Detection]]:
        """For each square, everybody whose face is in it."""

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


def decode_detections(square: Square, boxes: np.ndarray, logits: np.ndarray) -> list[Detection]:
    """From the detector's (2254, 12) and (2254, 1), by weighted non-maximum suppression."""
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
        face = square.in_image(face_centres[best], DETECTOR_SIZE)
        found.append(Detection(float(scores[best]), Square.around(hips, top), face))
        unmerged &= ~same
    return found


def decode_pose(square: Square, landmarks: np.ndarray, presence: np.ndarray, heatmap: np.ndarray) -> Pose:
    """A pose from the landmark model's (195), (1) and (64, 64, 39), or (64, 48, 39) for a narrow crop."""
    landmarks = landmarks.reshape(39, 5)[: _ABOVE_HEAD + 1]  # x, y, z, and the logits of visibility and presence
    centroids, peaks = _heat_around(landmarks[:, :2], heatmap)
    refined = np.where(peaks[:, None] >= _LEAST_PEAK, centroids, landmarks[:, :2])
    points = square.in_image(refined, LANDMARK_SIZE)
    visibility = sigmoid(landmarks[: len(LAYOUT), 3:4])
    keypoints = np.concatenate([points[: len(LAYOUT)], visibility], axis=1, dtype=np.float32)

    disagreement = np.hypot(*(centroids - landmarks[:, :2]).T)
    signs = np.column_stack([refined, landmarks[:, 2:], peaks, disagreement])
    next_square = Square.around(points[_HIP_CENTRE], points[_ABOVE_HEAD])
    reach = np.abs(refined[BODY, 0] - refined[_HIP_CENTRE, 0]).max() * square.side / next_square.side
    next_square = next_square._replace(narrow=bool(reach < _NARROW_BODY))
    return Pose(keypoints, float(presence.item()), next_square, square, signs)


def _heat_around(points: np.ndarray, heatmap: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """In the patch of its own heatmap around each of (points, 2): the centroid in the crop's pixels, and the peak."""
    cells, width = heatmap.shape[-3:-1]
    heatmap = heatmap.reshape(cells, width, -1)
    first_cell = np.array([(cells - width) // 2, 0])
    own_cell = (points * (cells / LANDMARK_SIZE)).astype(int)
    patch = own_cell[:, :, None] + _PATCH  # (points, x and y, 7)
    in_heatmap = patch - first_cell[:, None]
    clipped = np.minimum(np.maximum(in_heatmap, 0), [[width - 1], [cells - 1]])
    inside = clipped == in_heatmap
    inside &= inside[:, :, len(_PATCH) // 2, None]  # a point outside the crop has no patch at all
    columns, rows = patch.swapaxes(0, 1)

    own_map = np.arange(len(points))[:, None, None]
    heat = sigmoid(heatmap[clipped[:, 1, :, None], clipped[:, 0, None], own_map])  # (points, 7, 7)
    heat *= inside[:, 1, :, None] & inside[:, 0, None]
    centroids = np.stack([(heat.sum(1) * columns).sum(1), (heat.sum(2) * rows).sum(1)], 1)
    centroids *= LANDMARK_SIZE / cells / np.maximum(heat.sum((1, 2)), 1e-6)[:, None]
    return centroids, heat.max((1, 2))
