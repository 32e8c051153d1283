"""Text in any script, as small pictures to paste on frames."""

from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from stgcn.text import printable

Colour = tuple[int, int, int]
_LONGEST = 80  # characters
_PADDING, _BASELINE, _HEIGHT = 0.25, 1.05, 1.4  # of a tag, in font sizes


@cache
def _usual_font() -> str:
    """Matplotlib's DejaVu Sans, without the wait of importing it."""
    package = find_spec("matplotlib")
    assert package and package.origin
    return str(Path(package.origin).parent / "mpl-data" / "fonts" / "ttf" / "DejaVuSans.ttf")


@cache
def _installed_fonts() -> list[str]:
    from matplotlib import font_manager

    plain_first = sorted(
        font_manager.findSystemFonts(), key=lambda path: ("Sans" not in path, "Bold" in path, len(path))
    )
    return [_usual_font(), *plain_first]


@cache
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


def font_for(text: str) -> str:
    """The first call for another script than Latin may take a second."""
    unusual = frozenset(letter for letter in text if not letter.isascii())
    return _font_with(unusual) if unusual else _usual_font()


@lru_cache(1024)
def tag(text: str, size: int, background: Colour, ink: Colour = (255, 255, 255)) -> np.ndarray:
    """One line of text on a plain box, as RGB; boxes of one size are of one height."""
    text = printable(text)[:_LONGEST]
    font = ImageFont.truetype(font_for(text), size)
    width = round(font.getlength(text) + 2 * _PADDING * size)
    image = Image.new("RGB", (width, round(_HEIGHT * size)), background)
    ImageDraw.Draw(image).text((_PADDING * size, _BASELINE * size), text, ink, font, anchor="ls")
    return np.asarray(image)
