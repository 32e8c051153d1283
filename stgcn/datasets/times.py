"""Times, as people type them."""

import re
import unicodedata

# A comma before a decimal point, a point before a decimal comma, or a space.
_THOUSANDS_SEPARATOR = re.compile(r"^(\d+)(?:,(?=\d{3}\.)|\.(?=\d{3},)| (?=\d{3}\b))")
_TIME = re.compile(
    r"""\+?
    (?: (?: (?P<hours>\d+): )? (?P<minutes>\d+): )?
    (?P<seconds> \d+ (?:[.,]\d*)? (?:e[+-]?\d{1,2})? | [.,]\d+ )
    \ ? (?P<unit> m?s )?""",
    re.VERBOSE,
)


def parse_time(text: str) -> float:
    """Seconds, from `65.2`, `65,2`, `1:05.2`, `0:01:05.2` or `65200 ms`. Anything else raises a ValueError."""
    plain = unicodedata.normalize("NFKC", text).strip().lower()
    match = _TIME.fullmatch(_THOUSANDS_SEPARATOR.sub(r"\1", plain))
    if not match:
        raise ValueError(f"'{text}' is not a time such as 65.2 or 1:05.2")
    hours = float(match["hours"] or 0)
    minutes = float(match["minutes"] or 0)
    seconds = float(match["seconds"].replace(",", "."))
    if match["unit"] == "ms":
        seconds /= 1000
    return hours * 3600 + minutes * 60 + seconds


def is_time(text: str) -> bool:
    try:
        parse_time(text)
    except ValueError:
        return False
    return True
