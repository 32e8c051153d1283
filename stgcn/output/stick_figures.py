"""A person's skeleton, drawn with lines whose weight holds from frame to frame."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from stgcn.output.bodies import Body, stick_figure
from stgcn.output.canvas import Canvas
from stgcn.output.colours import WHITE, Colour, scaled, vivid
from stgcn.skeleton.layout import Layout

_HELD = 0.15  # seconds for which a lost joint is still drawn
_SETTLING = 0.25  # seconds in which the head's ring takes up most of a change of size
_THICKNESS_PER_HEAD, _THICKNESS_PER_LETTER = 0.15, 0.2  # of a bone: by the head's radius, but no more than by the font
_STEP = 2  # pixels: OpenCV draws an odd thickness as the next even one
_HYSTERESIS = 0.8  # of a step: how far the ideal thickness must stray before the drawn one follows
_EDGE_BRIGHTNESS = 0.35
_DOT_PER_THICKNESS, _RIM_PER_THICKNESS = 0.85, 0.3
# Pixels of the head's radius. Edges, rims and fingers would hide a small body; between the two, it stays as it was.
_SMALL, _NO_LONGER_SMALL = 7, 11
_RING_ANGLES = np.linspace(0, 2 * np.pi, 33)
_RING = np.stack([np.cos(_RING_ANGLES), np.sin(_RING_ANGLES)], axis=1)


class _Parts(NamedTuple):
    limbs: np.ndarray  # (bones, 2) joints
    digits: np.ndarray  # likewise: fingers and toes
    dots: tuple[int, ...]
    neck: tuple[int, ...]  # the joints that the head is joined to


@lru_cache(16)
def _parts(layout: Layout) -> _Parts:
    bones, dots = stick_figure(layout)
    head = {*layout.anatomy.face, *layout.anatomy.head}
    pairs = np.array(bones, int).reshape(-1, 2)
    is_limb = np.isin(pairs, dots).all(1)
    neck = {joint for bone in layout.bones if not head.isdisjoint(bone) for joint in bone} - head
    return _Parts(pairs[is_limb], pairs[~is_limb], tuple(dot for dot in dots if dot not in head), tuple(neck))


class StickFigure:
    """One person's, through their frames."""

    def __init__(self) -> None:
        self._points = np.empty((0, 2))
        self._unseen_for = np.empty(0)  # seconds, for each joint
        self._head_radius = 0.0
        self._thickness = 0
        self._is_small = True

    def fit(self, points: np.ndarray, seen: np.ndarray, layout: Layout, elapsed: float) -> Body:
        """Take their next pose, `elapsed` seconds after the last."""
        points, seen = self._with_held_joints(points, seen, elapsed)
        measured = Body(points, seen, layout).measured_head_radius()
        if self._head_radius:
            self._head_radius += (measured - self._head_radius) * (1 - math.exp(-elapsed / _SETTLING))
        else:
            self._head_radius = measured
        self._is_small = self._head_radius < (_NO_LONGER_SMALL if self._is_small else _SMALL)
        return Body(points, seen, layout, self._head_radius)

    def draw(self, canvas: Canvas, body: Body, colour: Colour) -> None:
        """Bright lines with a dark edge, which show on any background."""
        thickness = self._steady_thickness(body, canvas.letters)
        parts = _parts(body.layout)
        strokes = [(_seen_bones(body, parts.limbs), thickness)]
        if body.head is not None:
            strokes.append((_neck(body, body.head, parts.neck), thickness))
            ring = body.head + body.head_radius * _RING
            strokes.append((ring[None], 1 if self._is_small else max(_STEP, thickness // 2)))
        if not self._is_small:
            for lines, width in strokes:
                canvas.lines(lines, scaled(colour, _EDGE_BRIGHTNESS), width + _STEP)
            strokes.append((_seen_bones(body, parts.digits), thickness // 2))
        for lines, width in strokes:
            canvas.lines(lines, vivid(colour), width)

        dots = body.part(parts.dots)
        radius = _DOT_PER_THICKNESS * thickness
        if not self._is_small:
            canvas.dots(dots, radius + max(1, _RIM_PER_THICKNESS * thickness), WHITE)
        canvas.dots(dots, radius, colour)

    def _with_held_joints(self, points: np.ndarray, seen: np.ndarray, elapsed: float) -> tuple[np.ndarray, np.ndarray]:
        """A joint that has just been lost moves on with the others for a moment, so that its limb does not blink."""
        if self._points.shape != points.shape:
            self._points = points
            self._unseen_for = np.full(len(points), np.inf)
        followed = seen & (self._unseen_for == 0)
        self._unseen_for = np.where(seen, 0, self._unseen_for + elapsed)
        if followed.any():
            step = (points[followed] - self._points[followed]).mean(0)
            points = np.where(seen[:, None], points, self._points + step)
        else:
            self._unseen_for[~seen] = np.inf
        self._points = points
        return points, self._unseen_for <= _HELD

    def _steady_thickness(self, body: Body, letters: int) -> int:
        ideal = min(_THICKNESS_PER_HEAD * body.head_radius, _THICKNESS_PER_LETTER * letters)
        if not self._thickness or abs(ideal - self._thickness) > _HYSTERESIS * _STEP:
            self._thickness = _STEP * max(1, round(ideal / _STEP))
        return self._thickness


def _seen_bones(body: Body, bones: np.ndarray) -> np.ndarray:
    """(lines, 2, 2)"""
    return np.asarray(body.points[bones[body.seen[bones].all(1)]])


def _neck(body: Body, head: np.ndarray, joints: tuple[int, ...]) -> np.ndarray:
    """(0 or 1, 2, 2): the line from between the shoulders to the head's ring, unless they are inside it."""
    shoulders = body.part(joints)
    if len(shoulders):
        base = shoulders.mean(0)
        length = np.hypot(*(base - head))
        if length > body.head_radius:
            return np.array([[base, head + (base - head) * body.head_radius / length]])
    return np.empty((0, 2, 2))
