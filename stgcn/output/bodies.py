"""Where the parts of somebody are on the picture, whatever the layout."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from stgcn.boxes import Box
from stgcn.skeleton.layout import Layout

# The radius of a ring that clears the head, as a share of lengths that foreshortening seldom shrinks all at once.
_HEAD_PER_FACE, _HEAD_PER_SHOULDERS, _HEAD_PER_TORSO, _HEAD_PER_BODY = 0.78, 0.36, 0.27, 0.07
_SMALLEST_HEAD = 3.0  # pixels
# A face's points are on the front of the head and in its lower half, so its middle lies behind and above theirs.
_TOWARDS_EARS = 0.7  # of the way
_TOWARDS_CROWN = 0.1  # of the distance from the chest


@lru_cache(16)
def stick_figure(layout: Layout) -> tuple[list[tuple[int, ...]], list[int]]:
    """The lines and the dots to draw. The face is left clear but for one dot, and the torso is closed."""
    anatomy = layout.anatomy
    face = set(anatomy.face)
    bones = [bone for bone in layout.bones if face.isdisjoint(bone)]
    girdles = [pair for pair in (anatomy.shoulders, anatomy.hips) if len(pair) == 2]
    fingers_and_toes = {child for child, parent in layout.bones if parent in anatomy.extremities}
    dots = set(range(len(layout))) - face - fingers_and_toes
    return [*bones, *girdles], sorted({*dots, *anatomy.head})


@lru_cache(16)
def _ears(layout: Layout) -> tuple[int, ...]:
    return tuple(joint for joint in layout.anatomy.face if layout.joints[joint].endswith("_ear"))


@dataclass(frozen=True, eq=False)
class Body:
    """One pose: `points` is (joints, 2) in the picture's pixels, and at least one of them is `seen`.

    `head_radius` is that of the ring around the head. It is given, so that it can be steadier than one frame's pose.
    """

    points: np.ndarray
    seen: np.ndarray
    layout: Layout
    head_radius: float = 0.0

    def part(self, joints: tuple[int, ...]) -> np.ndarray:
        """(points, 2): those of the joints that are seen."""
        return self.points[[joint for joint in joints if self.seen[joint]]]

    @cached_property
    def head(self) -> np.ndarray | None:
        """Its middle, if it is seen."""
        face = self.part(self.layout.anatomy.face + self.layout.anatomy.head)
        if not len(face):
            return None
        middle = (face.min(0) + face.max(0)) / 2  # the mean would lean to the eyes, which have most points
        ears = self.part(_ears(self.layout))
        if len(ears) == 2:
            middle += _TOWARDS_EARS * (ears.mean(0) - middle)
        return np.asarray(middle + _TOWARDS_CROWN * (middle - self.chest))

    @cached_property
    def face(self) -> Box | None:
        """The box around the head's ring."""
        if self.head is None:
            return None
        return Box.around(np.array([self.head - self.head_radius, self.head + self.head_radius]))

    @cached_property
    def outline(self) -> np.ndarray:
        """(points, 2): the seen joints, and the corners of the `face`."""
        return self._with_face(self.points[self.seen])

    @cached_property
    def box(self) -> Box:
        return Box.around(self.outline)

    @cached_property
    def without_arms(self) -> np.ndarray:
        """The `outline` less the arms, which move too fast to follow; all of it where nothing else is seen."""
        kept = self.seen.copy()
        kept[list(self.layout.anatomy.arms)] = False
        return self._with_face(self.points[kept]) if kept.any() else self.outline

    @cached_property
    def chest(self) -> np.ndarray:
        """Between the shoulders, or the middle of whatever is seen."""
        shoulders = self.part(self.layout.anatomy.shoulders)
        return np.asarray((shoulders if len(shoulders) else self.points[self.seen]).mean(0))

    @cached_property
    def torso(self) -> np.ndarray:
        """The vector from the `chest` to between the hips, or zero where they are not seen."""
        hips = self.part(self.layout.anatomy.hips)
        return np.asarray(hips.mean(0) - self.chest) if len(hips) else np.zeros(2)

    @property
    def is_lying(self) -> bool:
        across, down = np.abs(self.torso)
        return bool(across > down)

    def measured_head_radius(self) -> float:
        """What this pose alone suggests. It also stands for the body's size, so there is one without a head too."""
        return max(
            _HEAD_PER_FACE * _span(self.part(self.layout.anatomy.face)),
            _HEAD_PER_SHOULDERS * _span(self.part(self.layout.anatomy.shoulders)),
            _HEAD_PER_TORSO * float(np.hypot(*self.torso)),
            _HEAD_PER_BODY * _span(self.points[self.seen]),
            _SMALLEST_HEAD,
        )

    def _with_face(self, points: np.ndarray) -> np.ndarray:
        if self.face is None:
            return points
        return np.vstack([points, np.reshape(self.face, (2, 2))])


def _span(points: np.ndarray) -> float:
    """The diagonal of the box around them."""
    return float(np.hypot(*(points.max(0) - points.min(0)))) if len(points) else 0.0
