"""Text in any script, as small pictures to paste on frames."""

import math
from bisect import bisect_right
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from stgcn.output.colours import WHITE, Colour
from stgcn.text import printable

TIMES, WARNING, _ELLIPSIS = "\N{MULTIPLICATION SIGN}", "\N{WARNING SIGN}", "\N{HORIZONTAL ELLIPSIS}"
_SIGNS = frozenset((TIMES, WARNING, _ELLIPSIS))  # the usual font has these, so no other need be looked for
_LONGEST = 80  # characters
_PADDING, _BASELINE, _HEIGHT = 0.3, 1.1, 1.5  # of a tag, in font sizes


@cache
def _usual_font(bold: bool = False) -> str:
    """Matplotlib's DejaVu Sans, without the wait of importing it."""
    package = find_spec("matplotlib")
    assert package and package.origin
    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    return str(Path(package.origin).parent / "mpl-data" / "fonts" / "ttf" / name)


@cache
def _installed_fonts() -> list[str]:
    from matplotlib import font_manager

    plain_first = sorted(
        font_manager.findSystemFonts(), key=lambda path: ("Sans" not in path, "Bold" in path, len(path))
    )
    return [_usual_font(), *plain_first]


@lru_cache(1024)
def _font_with(letters: frozenset[str]) -> str:
    """The first installed font that has the most of these letters."""
    from matplotlib.ft2font import FT2Font

    best = _usual_font()
    most = 0
    for path in _installed_fonts():
        try:
            font = FT2Font(path)
        except (OSError, RuntimeError):
            continue
        count = sum(font.get_char_index(ord(letter)) != 0 for letter in letters)
        if count > most:
            best = path
            most = count
        if most == len(letters):
            break
    return best


def font_for(text: str, bold: bool = False) -> str:
    """The first call for another script than Latin may take a second. Only ASCII is ever `bold`."""
    unusual = frozenset(letter for letter in text if not letter.isascii()) - _SIGNS
    return _font_with(unusual) if unusual else _usual_font(bold)


@lru_cache(32)
def _font(path: str, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, size)


def spoken(label: str) -> str:
    """A label as it is shown."""
    return label.replace("_", " ")


def line_height(size: int) -> int:
    """Of every `tag` of this font size."""
    return round(_HEIGHT * size)


@lru_cache(512)
def tag(
    text: str, size: int, background: Colour, ink: Colour = WHITE, bold: bool = False, widest: int | None = None
) -> np.ndarray:
    """One line of text on a plain box, as RGB. What would make it wider than `widest` pixels becomes an ellipsis."""
    text = printable(text)
    font = _font(font_for(text, bold), size)
    padding = _PADDING * size
    room = math.inf if widest is None else widest - 2 * padding
    text = _shortened(text, font, room)
    image = Image.new("RGB", (round(font.getlength(text) + 2 * padding), line_height(size)), background)
    ImageDraw.Draw(image).text((padding, round(_BASELINE * size)), text, ink, font, anchor="ls")
    return np.asarray(image)


def _shortened(text: str, font: ImageFont.FreeTypeFont, room: float) -> str:
    if len(text) <= _LONGEST and font.getlength(text) <= room:
        return text
    shorter = [text[:letters].rstrip() + _ELLIPSIS for letters in range(min(len(text), _LONGEST))]
    fitting = bisect_right(shorter, room, key=font.getlength)
    return shorter[fitting - 1] if fitting else ""
