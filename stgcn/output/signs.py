"""The text that is pasted on frames: people's tags, banners, and the live view's panel."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from stgcn.output.canvas import Sprite, plain
from stgcn.output.colours import ALERT, DARK, MUTED, WHITE, Colour, scaled, vivid
from stgcn.output.lettering import TIMES, WARNING, spoken, tag

_PANEL_OPACITY = 205  # of 255
_ID_BRIGHTNESS = 0.62
_TRACK: Colour = (62, 68, 80)  # behind a score's bar

# In font sizes.
_RADIUS = 0.35
_END = 0.15  # of blank at either end of a tag
_RIM = 0.12
_LONGEST_LABEL = 14
_PANEL_WIDTH, _PANEL_PADDING = 12, 0.3
_BAR_HEIGHT, _BAR_INSET = 0.2, 0.3
_SMALLEST_BANNER = 0.45  # of the size that was asked for


@lru_cache(64)
def name_tag(
    person_id: int, label: str | None, percent: int | None, count: int, colour: Colour, size: int, widest: int
) -> Sprite:
    """Such as `#1 squat 93% x4`, without whatever is None or 0. The label is shortened to keep within `widest`."""
    before = [tag(f"#{person_id}", size, scaled(colour, _ID_BRIGHTNESS), bold=True)]
    after = []
    if percent is not None:
        after.append(tag(f"{percent}%", size, colour))
    if count:
        after.append(_count(count, colour, size))
    end = round(_END * size)
    if label:
        room = widest - 2 * end - sum(word.shape[1] for word in before + after)
        before.append(tag(spoken(label), size, colour, bold=True, widest=min(room, _LONGEST_LABEL * size)))
    return _pill(before + after, size, widest)


def alert_banner(alerts: Sequence[tuple[int, str]], size: int, widest: int) -> Sprite:
    """`alerts` are people's ids and labels."""
    names = ", ".join(f"#{person_id} {spoken(label)}" for person_id, label in alerts)
    return banner(names, ALERT, size, widest, WARNING)


@lru_cache(8)
def banner(text: str, colour: Colour, size: int, widest: int, sign: str = "") -> Sprite:
    """In smaller letters where it would be wider than `widest`, and then shortened."""
    signs = [sign] if sign else []
    full_width = sum(tag(word, size, colour, bold=True).shape[1] for word in [*signs, text]) + size
    size = max(1, int(size * min(1, max(_SMALLEST_BANNER, widest / full_width))))
    words = [tag(word, size, colour, bold=True) for word in signs]
    room = widest - 2 * round(_END * size) - sum(word.shape[1] for word in words)
    return _pill([*words, tag(text, size, colour, bold=True, widest=room)], size, widest)


@lru_cache(4)
def panel(
    notes: tuple[str, ...], heading: str, scores: tuple[tuple[str, int], ...], colour: Colour, size: int
) -> Sprite:
    """A line for each note, the first of which starts with `heading`; then each label with its percentage as a bar."""
    width = _PANEL_WIDTH * size
    rows = []
    for number, note in enumerate(notes):
        right = tag(note, size, DARK, MUTED, widest=width)
        if scores:
            left = tag(heading if number == 0 else "", size, DARK, vivid(colour), bold=True)
            rows.append(_row(left, right, width))
        else:
            rows.append(right)
    for label, percent in scores:
        right = tag(f"{percent}%", size, DARK)
        left = tag(spoken(label), size, DARK, widest=width - tag("100%", size, DARK).shape[1])
        rows += [_row(left, right, width), _bar(percent, colour, size, width)]

    padding = round(_PANEL_PADDING * size)
    foot = 2 * padding if scores else padding
    height = padding + sum(len(row) for row in rows) + foot
    picture = plain(max(row.shape[1] for row in rows) + 2 * padding, height, DARK)
    top = padding
    for row in rows:
        picture[top : top + len(row), padding : padding + row.shape[1]] = row
        top += len(row)
    return Sprite.rounded(picture, round(_RADIUS * size), _PANEL_OPACITY)


def _pill(words: Sequence[np.ndarray], size: int, widest: int) -> Sprite:
    end = round(_END * size)
    picture = np.hstack([words[0][:, :1].repeat(end, 1), *words, words[-1][:, -1:].repeat(end, 1)])
    return Sprite.rounded(np.ascontiguousarray(picture[:, :widest]), round(_RADIUS * size))


def _count(count: int, colour: Colour, size: int) -> np.ndarray:
    """White, within a rim of the tag's colour, so that it shows against a white wall too."""
    chip = tag(f"{TIMES}{count}", size, WHITE, DARK, bold=True).copy()
    rim = max(1, round(_RIM * size))
    chip[:rim] = chip[-rim:] = chip[:, -1:] = colour
    return chip


def _row(left: np.ndarray, right: np.ndarray, width: int) -> np.ndarray:
    row = plain(width, len(left), DARK)
    row[:, : left.shape[1]] = left
    row[:, width - right.shape[1] :] = right
    return row


def _bar(percent: int, colour: Colour, size: int, width: int) -> np.ndarray:
    inset = round(_BAR_INSET * size)
    bar = plain(width, round(_BAR_HEIGHT * size), DARK)
    track = bar[:, inset : width - inset]
    track[:] = _TRACK
    track[:, : round(track.shape[1] * percent / 100)] = vivid(colour)
    return bar
