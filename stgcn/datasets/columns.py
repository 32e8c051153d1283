"""What the columns of a table of labels mean. One that may change a row's meaning is understood, or refused."""

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations

from stgcn.datasets.sheet import Sheet
from stgcn.datasets.splits import is_split, suggests_holding_out
from stgcn.datasets.times import is_time, parse_time
from stgcn.errors import InputError

FRAMES = "frames"
SECONDS_IN = {"seconds": 1.0, "milliseconds": 0.001, "minutes": 60.0}
"""The units of time besides `FRAMES`."""

# Each role's headings, as `_words` spells them.
_HEADINGS = {
    "video": r"videos?|file|file ?name|path|source",
    "label": r"labels?|class|action",
    "split": r"split|set",
    "subject": r"subject|performer",
    "person": r"(person|track|tracker|tracking)( id| no| number)?",
    "fps": r"fps|frame ?rate",
    "x": r"x",
    "y": r"y",
}
# These give way to the ones above, since a table may well have both `label` and `category`.
_SECOND_CHOICES = {
    "video": r"clip|recording|(video|clip|media|file) ?(file|name|path|file ?name)",
    "label": r"activity|behaviou?r|category|gesture|exercise|(label|class|action|activity) name",
    "split": r"subset|partition|(data|dataset) split|split name|train (val )?test",
    "subject": r"(participant|actor|athlete|signer|patient|subject|performer)( id| name| no| number)?",
}
# A heading of time has one word for its role, at most one for its unit, and perhaps some filling.
_TIME_ROLES = {
    "start": {"start", "begin", "from", "onset", "first"},
    "end": {"end", "stop", "to", "finish", "last"},
    "duration": {"duration", "dur", "length", "len"},
}
_UNITS = {
    "seconds": {"s", "sec", "secs", "second", "seconds"},
    "milliseconds": {"ms", "msec", "millis", "millisecond", "milliseconds"},
    "minutes": {"min", "mins", "minutes"},
    FRAMES: {"frame", "frames"},
}
_FILLING = {"time", "t", "timestamp", "at", "in", "number", "no", "index", "idx", "segment", "clip", "action"}
_LETTER = re.compile(r"[^\W\d]")
_RANGE = re.compile(r"[(\[]?(.+?) ?(?:[-\u2013~;]|, |\.\.|to|-+>) ?(.+?)[)\]]?")
_RUN_TOGETHER = re.compile(r"\b(start|begin|end|stop)(time|frame|sec|ms)\b")

# Words in the headings that we do not know. The first kind outweighs the others.
_HARMLESS_WORDS = set(
    "note notes comment comments remark remarks description date created recorded uploaded annotator author url "
    "license licence score confidence repetitions reps width height total video camera size".split()
)
_WORDS_FOR_A_TIME = set(
    "t t0 t1 t2 time times timestamp timecode frame frames ms seconds sec interval range span".split()
)
_MEANINGFUL_WORDS = set(
    "start starts end ends begin stop onset offset duration split fold train training test testing val validation "
    "holdout exclude excluded include included ignore ignored skip keep use usable valid invalid discard drop reject "
    "rejected deleted enabled bad speed mirror mirrored flip flipped rotate rotation crop box bbox roi x1 xmin "
    "folder directory dir person track corrected correction revised".split()
)


@dataclass(frozen=True)
class Column:
    index: int
    heading: str
    unit: str = "seconds"


def roles_in(header: list[str]) -> set[str]:
    """The roles that some heading could have."""
    return {role for heading in header if (role := _role(heading, _HEADINGS) or _role(heading, _SECOND_CHOICES))}


def columns_of(sheet: Sheet, source: object) -> dict[str, Column]:
    """The column for each role that the table has: those of `_HEADINGS` and `_TIME_ROLES`."""
    candidates = _candidates(sheet.header)
    if not {"person", "x", "y"} <= candidates.keys():  # only together do they say where somebody is
        candidates.pop("x", None)
        candidates.pop("y", None)
    columns = {role: _best(role, ranked, source) for role, ranked in candidates.items()}
    people = _cells(sheet, columns["person"]) if "person" in columns else []
    if "subject" not in columns and people and all(map(_LETTER.search, people)):
        columns["subject"] = columns.pop(
            "person"
        )  # `ann` or `P1` says who performs, and not which person in the picture

    for _, column in candidates.get("split", [])[1:]:
        if any(map(is_split, _cells(sheet, column))):
            raise refusal(column, "only one column can give the split", source)
    understood = {column.index for ranked in candidates.values() for _, column in ranked}
    unknown = [Column(index, heading) for index, heading in enumerate(sheet.header) if index not in understood]
    for column in unknown:
        if advice := _why_it_matters(column, _cells(sheet, column), columns):
            raise refusal(column, advice, source)
    _check_for_a_stretch(sheet, unknown, columns, source)
    return columns


def refusal(column: Column, advice: str, source: object) -> InputError:
    return InputError(
        source,
        f"the column '{column.heading}' may change what a row means: {advice}. If it does not, call it a note",
    )


def is_harmless(heading: str) -> bool:
    """Whether a heading says that its column only describes a row."""
    words = set(_words(heading))
    if words & {"note", "notes", "comment", "comments"}:
        return True
    describes_the_video = words & _HARMLESS_WORDS
    return bool(describes_the_video) and not words & (_MEANINGFUL_WORDS - {"duration"})


def _words(heading: str) -> list[str]:
    """`Start (s)`, `start_s` and `startS` all give start and s."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).lower().replace("_", " ")
    return re.findall(r"\w+", _RUN_TOGETHER.sub(r"\1 \2", spaced))


def _role(heading: str, headings: dict[str, str]) -> str | None:
    plain = " ".join(_words(heading))
    return next((role for role, pattern in headings.items() if re.fullmatch(pattern, plain)), None)


def _time_role(heading: str) -> tuple[str, str] | None:
    """The role and the unit."""
    words = set(_words(heading)) - _FILLING
    roles = [role for role, spellings in _TIME_ROLES.items() if words & spellings]
    units = [unit for unit, spellings in _UNITS.items() if words & spellings]
    if len(roles) != 1 or len(units) > 1 or len(words) != len(roles) + len(units):
        return None
    return roles[0], units[0] if units else "seconds"


def _candidates(header: list[str]) -> dict[str, list[tuple[int, Column]]]:
    """For each role, the columns that could have it, each with its rank. The best, which is the lowest, comes first."""
    candidates = defaultdict(list)
    for index, heading in enumerate(header):
        if role := _role(heading, _HEADINGS):
            candidates[role].append((0, Column(index, heading)))
        elif role := _role(heading, _SECOND_CHOICES):
            candidates[role].append((1, Column(index, heading)))
        elif timing := _time_role(heading):
            role, unit = timing
            candidates[role].append((list(_UNITS).index(unit), Column(index, heading, unit)))
    return {role: sorted(ranked, key=lambda candidate: candidate[0]) for role, ranked in candidates.items()}


def _best(role: str, ranked: list[tuple[int, Column]], source: object) -> Column:
    best_rank, best = ranked[0]
    for rank, other in ranked[1:]:
        if rank == best_rank:
            reason = f"both '{best.heading}' and '{other.heading}' could be the {role}"
            raise InputError(source, f"more than one column fits: {reason}; rename one")
    return best


def _cells(sheet: Sheet, column: Column) -> list[str]:
    return sheet.column(column.index)


def _why_it_matters(column: Column, cells: list[str], columns: dict[str, Column]) -> str | None:
    """Advice on a column that we do not know, if its heading or its cells look meaningful."""
    words = set(_words(column.heading))
    if not cells or is_harmless(column.heading):
        return None
    if any(is_split(cell) or suggests_holding_out(cell) for cell in set(cells)):
        return "the splits must be in one column named split"
    if words & _MEANINGFUL_WORDS or words == {"weight"}:
        return "we know video, label, start, end, duration, person, fps, split and subject"
    is_delimited = "start" in columns and ("end" in columns or "duration" in columns)
    looks_like_a_clock = all(":" in cell and is_time(cell) for cell in cells)
    if not is_delimited and (words & _WORDS_FOR_A_TIME or looks_like_a_clock or all(map(_is_range, cells))):
        return "a stretch is given by columns named start and end, or start_frame and end_frame"
    return None


def _is_range(cell: str) -> bool:
    """As `0.5-1.5` is."""
    match = _RANGE.fullmatch(cell)
    return match is not None and all(map(is_time, match.groups())) and parse_time(match[1]) < parse_time(match[2])


def _check_for_a_stretch(sheet: Sheet, unknown: list[Column], columns: dict[str, Column], source: object) -> None:
    """Refuse unknown numbers that would complete a stretch, as times under headings in another language do."""
    known_times = {columns[role].index for role in _TIME_ROLES if role in columns}
    if len(known_times) > 1:
        return
    numeric = {}
    for column in unknown:
        cells = _cells(sheet, column)
        if cells and not is_harmless(column.heading) and all(map(is_time, cells)):
            numeric[column.index] = column
    suspects = [index for index in numeric if {index - 1, index + 1} & known_times]
    suspects += [first for first, second in combinations(numeric, 2) if _may_delimit(sheet, first, second)]
    if suspects:
        raise refusal(numeric[min(suspects)], "if it holds times, name it start, end or duration", source)


def _may_delimit(sheet: Sheet, first: int, second: int) -> bool:
    """Whether two columns of numbers may be a start and an end. Whole numbers far apart are more often ids or ages."""
    filled = [cells for cells in sheet.rows.values() if cells[first] and cells[second]]
    pairs = [(parse_time(cells[first]), parse_time(cells[second])) for cells in filled]
    has_fractions = any(start % 1 for start, _ in pairs)
    starts_at_zero = sum(start == 0 for start, _ in pairs) > 1
    return all(start < end for start, end in pairs) and (second == first + 1 or has_fractions or starts_at_zero)
