"""The bar along the foot of a saved video: lanes of everybody's segments, and a playhead."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from stgcn.boxes import Box
from stgcn.labels import UNKNOWN
from stgcn.output.canvas import Canvas, Sprite, plain
from stgcn.output.colours import DARK, LABEL_COLOURS, MUTED, WHITE, Colour, person_colour
from stgcn.output.lettering import line_height, spoken, tag
from stgcn.timeline.results import Person

_MOST_LANES, _MOST_SLIM_LANES = 4, 8
_MOST_HEIGHT = 0.125  # of the picture's, for the lanes
_OPACITY = 185  # of 255, around the lanes
_TEXT_PER_LETTER, _SMALLEST_TEXT = 0.6, 9  # the bar's font size: a share of the tags', and in pixels
_EMPTY: Colour = (48, 54, 66)  # where a lane has nobody
_UNKNOWN: Colour = (145, 152, 165)
_RARE: Colour = (225, 227, 232)  # of labels for which no colour is left

# In font sizes.
_PADDING, _SPACING, _PLAYHEAD, _SLIM_LANE, _SWATCH = 0.35, 0.15, 0.16, 0.5, 0.7
_SHORTEST_NAMED = 4  # a narrower stretch has no room for even a shortened label
_SHORTEST_PARTED = 0.5  # nor this for a gap before the next
_SHORTEST_TRACK = 6
_LONGEST_IN_KEY = 10


@dataclass(frozen=True)
class Stretch:
    """Columns of a lane, in all of which one person mostly does one thing."""

    first: int
    end: int
    person_id: int
    label: str


def lanes_of(people: Sequence[Person], most: int) -> list[list[Person]]:
    """A lane each, or else shared by those who are never in view together. Those seen least may be left out."""
    if len(people) <= most:
        return [[person] for person in people]
    lanes: list[list[Person]] = [[] for _ in range(most)]
    for person in sorted(people, key=_seconds_seen, reverse=True):
        for lane in lanes:
            if not any(_are_together(person, other) for other in lane):
                lane.append(person)
                break
    return [lane for lane in lanes if lane]


def _seconds_seen(person: Person) -> float:
    return sum(segment.end - segment.start for segment in person.segments)


def _are_together(one: Person, other: Person) -> bool:
    return one.segments[0].start < other.segments[-1].end and other.segments[0].start < one.segments[-1].end


def stretches_of(lane: Sequence[Person], start: float, end: float, columns: int) -> list[Stretch]:
    """The seconds from `start` to `end` as so many columns, each of which goes to what fills most of it."""
    per_second = columns / (end - start)
    shares: list[dict[tuple[int, str], float]] = [{} for _ in range(columns)]
    for person in lane:
        for segment in person.segments:
            left = max(0, (segment.start - start) * per_second)
            right = min(columns, (segment.end - start) * per_second)
            key = person.id, segment.label
            for column in range(int(left), int(np.ceil(right))):
                share = min(right, column + 1) - max(left, column)
                shares[column][key] = shares[column].get(key, 0) + share

    stretches = []
    first = 0
    for winner, run in groupby(max(column, key=column.__getitem__, default=None) for column in shares):
        length = len(list(run))
        if winner:
            stretches.append(Stretch(first, first + length, *winner))
        first += length
    return stretches


def clock(seconds: float, longest: float) -> str:
    """With as many characters as `longest` has, so that it keeps its width."""
    minutes, second = divmod(int(seconds), 60)
    if longest < 3600:
        return f"{minutes:0{len(str(int(longest) // 60))}}:{second:02}"
    hours, minute = divmod(minutes, 60)
    return f"{hours:0{len(str(int(longest) // 3600))}}:{minute:02}:{second:02}"


class TimelineBar:
    """The seconds from `start` to `end`, for pictures of the size of `canvas`.

    The lanes are painted once, so that a frame costs the same however long the video is. For many people they are
    slim, and bear no text. `box` is where the bar lies, or None if the picture has no room for it.
    """

    def __init__(self, people: Sequence[Person], start: float, end: float, canvas: Canvas) -> None:
        self._start = start
        self._end = end
        self._size = max(_SMALLEST_TEXT, round(_TEXT_PER_LETTER * canvas.letters))
        self._padding = self._pixels(_PADDING)
        self._spacing = self._pixels(_SPACING)
        self._line = line_height(self._size)
        highest_id = max((person.id for person in people), default=1)
        self._id_width = self._text(f"#{highest_id}", DARK, bold=True).shape[1]
        self._track_left = self._padding + self._id_width + self._spacing
        self._columns = canvas.bounds.width - self._track_left - self._clock(end).shape[1] - 2 * self._padding

        self.box: Box | None = None
        room = int(_MOST_HEIGHT * canvas.height)
        if room < self._line + self._spacing or self._columns < _SHORTEST_TRACK * self._size or end <= start:
            return
        seen = [person for person in people if person.segments]
        lanes = lanes_of(seen, min(_MOST_LANES, room // (self._line + self._spacing))) or [[]]
        self._is_slim = sum(map(len, lanes)) < len(seen)
        self._lane_height = self._pixels(_SLIM_LANE) if self._is_slim else self._line
        self._pitch = self._lane_height + self._spacing
        if self._is_slim:
            lanes = lanes_of(seen, min(_MOST_SLIM_LANES, room // self._pitch))
        stretches = [stretches_of(lane, start, end, self._columns) for lane in lanes]
        left_out = len(seen) - sum(map(len, lanes))
        self._owners = [self._owner_by_column(lane) for lane in stretches]
        self._sprite, self._lanes_top = self._painted(stretches, left_out, canvas.bounds.width)
        top = canvas.bounds.bottom - self._sprite.height
        self.box = Box.at(canvas.bounds.left, top, self._sprite.width, self._sprite.height)

    def draw(self, canvas: Canvas, time: float) -> None:
        if self.box is None:
            return
        canvas.paste(self._sprite, self.box.left, self.box.top)
        share = (time - self._start) / (self._end - self._start)
        column = min(max(0, int(share * self._columns)), self._columns - 1)
        top = self.box.top + self._lanes_top
        for number, owners in enumerate(self._owners):
            if person_id := int(owners[column]):
                self._draw_id(canvas, person_id, self.box.left + self._padding, top + number * self._pitch)

        bottom = self.box.bottom - self._padding
        track_left = self.box.left + self._track_left
        digits = self._clock(time)
        lettering = Sprite(digits, 255 - digits)  # light on black is its own alpha
        canvas.paste(lettering, track_left + self._columns + self._padding, bottom - len(digits))

        width = max(2, self._pixels(_PLAYHEAD))
        overhang = self._padding // 2
        playhead = Box.at(track_left + column - width // 2, top - overhang, width, bottom - top + 2 * overhang)
        canvas.fill(playhead.grown(1), DARK)
        canvas.fill(playhead, WHITE)

    def _draw_id(self, canvas: Canvas, person_id: int, left: int, top: int) -> None:
        colour = person_colour(person_id)
        canvas.fill(Box.at(left, top, self._id_width, self._lane_height), colour)
        if not self._is_slim:
            canvas.paste(Sprite.rounded(self._text(f"#{person_id}", colour, bold=True), 0), left, top)

    def _owner_by_column(self, lane: Sequence[Stretch]) -> np.ndarray:
        """Whose id heads the lane at each moment: who is in it, or else who will be next, or else who was last."""
        owners = np.full(self._columns, lane[-1].person_id if lane else 0)
        for stretch in reversed(lane):
            owners[: stretch.end] = stretch.person_id
        return owners

    def _painted(self, lanes: Sequence[Sequence[Stretch]], left_out: int, width: int) -> tuple[Sprite, int]:
        """The bar without what moves, and the y of its first lane."""
        colours = _label_colours([stretch for lane in lanes for stretch in lane])
        rows = [self._lane(lane, colours) for lane in lanes]
        named = {stretch.label for lane in lanes for stretch in lane if self._has_name(stretch)}
        has_key = self._is_slim or not named.issuperset(colours)
        lanes_top = self._line + 2 * self._spacing if has_key else self._padding
        height = lanes_top + (len(rows) - 1) * self._pitch + self._lane_height + self._padding

        picture = plain(width, height, DARK)
        opacity = np.full((height, width), _OPACITY, np.uint8)
        track = np.s_[self._track_left : self._track_left + self._columns]
        if has_key:
            unnamed_first = sorted(colours.items(), key=lambda entry: entry[0] in named)
            key = self._key(unnamed_first, left_out)
            picture[self._spacing : self._spacing + self._line, track] = key
            opacity[self._spacing : self._spacing + self._line, track][(key != DARK).any(-1)] = 255
        for number, row in enumerate(rows):
            top = lanes_top + number * self._pitch
            picture[top : top + self._lane_height, track] = row
            opacity[top : top + self._lane_height, track] = 255
        return Sprite.rounded(picture, self._padding, opacity), lanes_top

    def _lane(self, stretches: Sequence[Stretch], colours: dict[str, Colour]) -> np.ndarray:
        lane = plain(self._columns, self._lane_height, _EMPTY)
        for stretch in stretches:
            colour = colours.get(stretch.label, _RARE)
            block = lane[:, stretch.first : stretch.end]
            width = block.shape[1]
            block[:] = colour
            if self._has_name(stretch):
                name = tag(spoken(stretch.label), self._size, colour, DARK, widest=width)
                block[:, : name.shape[1]] = name
            if width >= _SHORTEST_PARTED * self._size:
                block[:, -1] = DARK
        return lane

    def _has_name(self, stretch: Stretch) -> bool:
        """Whether there is room to write its label in it, if only the start."""
        whole = self._text(spoken(stretch.label), DARK).shape[1]
        return not self._is_slim and stretch.end - stretch.first >= min(whole, _SHORTEST_NAMED * self._size)

    def _key(self, colours: Sequence[tuple[str, Colour]], left_out: int) -> np.ndarray:
        """As many of the labels as fit, each after its colour, and how many people have no lane."""
        key = plain(self._columns, self._line, DARK)
        end = self._columns
        if left_out:
            note = tag(f"+{left_out} not shown", self._size, DARK, MUTED, widest=self._columns)
            end -= note.shape[1]
            key[:, end:] = note
        left = 0
        swatch = self._pixels(_SWATCH)
        swatch_top = (self._line - swatch + 1) // 2
        for label, colour in colours:
            name = tag(spoken(label), self._size, DARK, widest=_LONGEST_IN_KEY * self._size)
            if left + swatch + name.shape[1] > end:
                break
            key[swatch_top : swatch_top + swatch, left : left + swatch] = colour
            left += swatch
            key[:, left : left + name.shape[1]] = name
            left += name.shape[1] + self._padding
        return key

    def _clock(self, time: float) -> np.ndarray:
        return self._text(clock(max(0, time), self._end), (0, 0, 0))

    def _text(self, text: str, background: Colour, ink: Colour = WHITE, bold: bool = False) -> np.ndarray:
        return tag(text, self._size, background, ink, bold)

    def _pixels(self, font_sizes: float) -> int:
        return max(1, round(font_sizes * self._size))


def _label_colours(stretches: Sequence[Stretch]) -> dict[str, Colour]:
    """For the labels that take up most of the bar, in that order."""
    columns: Counter[str] = Counter()
    for stretch in stretches:
        columns[stretch.label] += stretch.end - stretch.first
    known = [label for label, _ in columns.most_common() if label != UNKNOWN]
    colours = dict(zip(known, LABEL_COLOURS))
    if UNKNOWN in columns:
        colours[UNKNOWN] = _UNKNOWN
    return colours
