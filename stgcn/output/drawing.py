"""A frame with everything on it: skeletons, tags, alerts and panels, each keeping out of the others' way."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from types import MappingProxyType

import numpy as np

from stgcn.boxes import Box
from stgcn.output import signs
from stgcn.output.bodies import Body
from stgcn.output.canvas import Canvas, Sprite
from stgcn.output.colours import ALERT, DARK, Colour, person_colour, vivid
from stgcn.output.stick_figures import StickFigure
from stgcn.output.tag_placement import Surroundings, TagPlace
from stgcn.skeleton.layout import Layout
from stgcn.timeline.results import Sighting

NO_ALERTS: Mapping[int, str] = MappingProxyType({})
_REMEMBERED = 0.5  # seconds out of view, after which somebody's tag starts afresh
_SCORES_SHOWN = 3
_FARTHEST = 4  # picture sizes from its corner: a joint beyond is a wild guess, and would overflow OpenCV's integers
_SMALLEST_PANEL_TEXT, _SMALLEST_TAG_TEXT = 9, 10  # pixels

# In the tags' font size.
_PANEL_TEXT, _DISTANT_TEXT, _BANNER_TEXT, _ALERT_TEXT = 0.72, 0.7, 1.6, 1.5
_DISTANT, _NO_LONGER_DISTANT = 0.75, 1.1  # the largest head's radius; between the two, tags keep their size
_BORDER = 0.3  # around the picture, during an alert
_LEADER = 0.06  # the thickness of the line from a tag to its person


@dataclass
class _Drawn:
    """What is kept of one person between frames."""

    last_seen: float
    figure: StickFigure = field(default_factory=StickFigure)
    place: TagPlace = field(default_factory=TagPlace)


class Painter:
    """Draws the people of one video. It remembers the frames before, so that nothing flickers or jumps."""

    def __init__(self) -> None:
        self._drawn: dict[int, _Drawn] = {}  # by id, the longest in view first
        self._are_distant = False

    def draw(
        self,
        canvas: Canvas,
        time: float,
        people: Sequence[Sighting],
        layout: Layout,
        *,
        notes: Sequence[str] = (),
        main: Sighting | None = None,
        banner: str = "",
        alerts: Mapping[int, str] = NO_ALERTS,
        reserved: Sequence[Box] = (),
    ) -> None:
        """Draw the frame at `time` seconds.

        Args:
            people, layout: Who is in view, and what their keypoints are.
            notes, main: Lines of text for the corner, and the person whose best scores go under them.
            banner: Large text along the foot.
            alerts: A label for the id of each person who should stand out, whether in view or not.
            reserved: Where something else will be drawn.
        """
        bodies = self._bodies(canvas, time, people, layout)
        colours = {person_id: ALERT if person_id in alerts else person_colour(person_id) for person_id in bodies}
        for person_id in sorted(bodies, key=alerts.__contains__):
            self._drawn[person_id].figure.draw(canvas, bodies[person_id], colours[person_id])
        if alerts:
            _draw_border(canvas)

        panels = _panels(canvas, notes, main, banner, alerts)
        margin = canvas.bounds.left
        taken = [box.grown(margin) for box in (*reserved, *(box for _, box in panels))]
        claimed = [claim for person_id in bodies if (claim := self._drawn[person_id].place.claim)]
        around = Surroundings(canvas.bounds, list(bodies.values()), taken, claimed)
        sightings = {person.id: person for person in people}
        size = self._font_size(around.bodies, canvas.letters)
        tags = []
        for person_id, body in bodies.items():
            sprite = _tag(sightings[person_id], alerts, size, canvas.bounds.width)
            box = self._drawn[person_id].place.update(time, body, sprite.width, sprite.height, around)
            _draw_leader(canvas, box, body, colours[person_id])
            tags.append((sprite, box))
        for sprite, box in *tags, *panels:
            canvas.paste(sprite, box.left, box.top)

    def _font_size(self, bodies: Sequence[Body], letters: int) -> int:
        """Of the tags: smaller while everybody is far away, as full ones would dwarf them."""
        if bodies:
            limit = _NO_LONGER_DISTANT if self._are_distant else _DISTANT
            self._are_distant = max(body.head_radius for body in bodies) < limit * letters
        if self._are_distant:
            return max(_SMALLEST_TAG_TEXT, round(_DISTANT_TEXT * letters))
        return letters

    def _bodies(self, canvas: Canvas, time: float, people: Sequence[Sighting], layout: Layout) -> dict[int, Body]:
        """By id, the longest in view first: a newcomer's tag makes way for theirs."""
        in_view = {person.id for person in people}
        self._drawn = {
            person_id: drawn
            for person_id, drawn in self._drawn.items()
            if drawn.last_seen <= time and (person_id in in_view or time - drawn.last_seen <= _REMEMBERED)
        }
        bodies = {}
        for person in people:
            points = canvas.pixels(person.keypoints)
            is_near = (np.abs(points) < _FARTHEST * max(canvas.width, canvas.height)).all(1)
            seen = (person.keypoints[:, -1] > 0) & is_near
            if seen.any():
                drawn = self._drawn.setdefault(person.id, _Drawn(time))
                bodies[person.id] = drawn.figure.fit(points, seen, layout, time - drawn.last_seen)
                drawn.last_seen = time
        return {person_id: bodies[person_id] for person_id in self._drawn if person_id in bodies}


def _tag(person: Sighting, alerts: Mapping[int, str], size: int, widest: int) -> Sprite:
    if person.id in alerts:
        return signs.name_tag(person.id, alerts[person.id], None, 0, ALERT, size, widest)
    percent = _percent(person.score) if person.label and person.score is not None else None
    colour = person_colour(person.id)
    return signs.name_tag(person.id, person.label, percent, person.repetitions, colour, size, widest)


def _percent(score: float) -> int:
    return round(100 * score)


def _panels(
    canvas: Canvas, notes: Sequence[str], main: Sighting | None, banner: str, alerts: Mapping[int, str]
) -> list[tuple[Sprite, Box]]:
    """The text that belongs to nobody's body: top left, along the foot, and top right."""
    bounds = canvas.bounds
    wanted: list[tuple[Sprite, float, float]] = []
    if notes:
        wanted.append((_corner_panel(canvas, notes, main), bounds.left, bounds.top))
    if banner:
        sprite = signs.banner(banner, DARK, round(_BANNER_TEXT * canvas.letters), bounds.width)
        wanted.append((sprite, (canvas.width - sprite.width) / 2, bounds.bottom))
    if alerts:
        sprite = signs.alert_banner(sorted(alerts.items()), round(_ALERT_TEXT * canvas.letters), bounds.width)
        wanted.append((sprite, bounds.right, bounds.top))

    around = Surroundings(bounds, [], [])
    panels = []
    for sprite, left, top in wanted:
        box = around.room_near(Box.at(left, top, sprite.width, sprite.height))
        around.taken.append(box.grown(bounds.left))
        panels.append((sprite, box))
    return panels


def _corner_panel(canvas: Canvas, notes: Sequence[str], main: Sighting | None) -> Sprite:
    size = max(_SMALLEST_PANEL_TEXT, round(_PANEL_TEXT * canvas.letters))
    if main is None:
        return signs.panel(tuple(notes), "", (), DARK, size)
    scores = tuple((label, _percent(score)) for label, score in islice(main.scores.items(), _SCORES_SHOWN))
    return signs.panel(tuple(notes), f"#{main.id}", scores, person_colour(main.id), size)


def _draw_border(canvas: Canvas) -> None:
    thickness = round(_BORDER * canvas.letters)
    for top in 0, canvas.height - thickness:
        canvas.fill(Box.at(0, top, canvas.width, thickness), ALERT)
    for left in 0, canvas.width - thickness:
        canvas.fill(Box.at(left, 0, thickness, canvas.height), ALERT)


def _draw_leader(canvas: Canvas, tag: Box, body: Body, colour: Colour) -> None:
    """A line from a tag to the head's ring, or to the nearest joint if the tag is at the other end of the body."""
    inner = tag.grown(-tag.height // 4)
    joints = body.points[body.seen]
    distances = np.hypot(*(joints - joints.clip(inner[:2], inner[2:])).T)
    target = joints[distances.argmin()]
    start = inner.nearest_to(target)
    if body.head is not None:
        from_tag = inner.nearest_to(body.head)
        to_head = float(np.hypot(*(body.head - from_tag)))
        if to_head <= body.head_radius:
            return
        if to_head - body.head_radius < distances.min() + 2 * body.head_radius:
            start = from_tag
            target = body.head + (from_tag - body.head) * body.head_radius / to_head
    canvas.lines(np.array([[start, target]]), vivid(colour), max(1, round(_LEADER * canvas.letters)))
