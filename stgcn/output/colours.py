"""The colours of what is drawn on frames, as RGB."""

Colour = tuple[int, int, int]

WHITE: Colour = (255, 255, 255)
DARK: Colour = (16, 20, 28)
MUTED: Colour = (190, 198, 210)
ALERT: Colour = (225, 15, 35)

PEOPLE_COLOURS: tuple[Colour, ...] = (
    (0, 114, 178),
    (213, 94, 0),
    (0, 140, 100),
    (170, 70, 140),
    (110, 90, 200),
    (150, 110, 0),
)
"""Dark enough for white text."""

LABEL_COLOURS: tuple[Colour, ...] = (
    (125, 200, 250),
    (255, 200, 95),
    (130, 220, 160),
    (250, 150, 175),
    (190, 165, 250),
    (235, 240, 130),
    (250, 155, 105),
    (90, 215, 215),
)
"""Light enough for dark text."""


def person_colour(person_id: int) -> Colour:
    return PEOPLE_COLOURS[(person_id - 1) % len(PEOPLE_COLOURS)]


def scaled(colour: Colour, brightness: float) -> Colour:
    """The same hue, darker for a `brightness` under 1 and brighter for one above."""
    red, green, blue = (min(255, round(channel * brightness)) for channel in colour)
    return red, green, blue


def vivid(colour: Colour) -> Colour:
    """The same hue at its brightest."""
    return scaled(colour, 255 / max(colour))
