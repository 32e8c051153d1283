"""The rows of BORIS's exports, as events. An aggregated export has a row for each, and a tabular one has two."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import permutations
from pathlib import Path

from stgcn.datasets.sheet import Sheet
from stgcn.datasets.times import parse_time
from stgcn.errors import InputError

# Each field's headings in the releases of BORIS, as `_field` spells them.
_HEADINGS = {
    "observation": r"observation id",
    "source": r"source",
    "media": r"media file( name| path)?",
    "lengths": r"media duration( s)?",
    "total": r"total (media )?length",
    "offset": r"time offset( s)?",
    "subject": r"subject",
    "behaviour": r"behaviou?r",
    "type": r"behaviou?r type",
    "status": r"status",
    "start": r"start( s)?",
    "stop": r"stop( s)?",
    "time": r"time( s)?",
    "split": r"split",  # which a user may add, as an independent variable
}
_MODIFIER = re.compile(r"modifiers?( ?#?\d+)?", re.IGNORECASE)
_PLAYER = re.compile(r"player #\d+", re.IGNORECASE)
_NO_SUBJECT = "no focal subject"
_NOTHING = ("NA", "LIVE", "Not found")  # in place of a media file or a number
_MAY_HOLD_NOTHING = ("source", "media", "lengths", "total", "offset")


@dataclass(frozen=True)
class Event:
    """Times are in seconds, on the observation's clock. A point event ends as it starts."""

    line: int
    fields: dict[str, str]
    """The cells of its row, by the keys of `_HEADINGS`. Those that the export lacks are empty."""
    modifiers: tuple[str, ...]
    start: float
    end: float


def is_header(cells: list[str]) -> bool:
    """Our own table may have a behaviour, a start and a stop too, but not BORIS's other columns without a video."""
    fields = set(map(_field, cells))
    is_aggregated = {"start", "stop"} <= fields and bool(fields & {"observation", "type"})
    is_tabular = "time" in fields and bool(fields & {"status", "type"})
    is_our_table = "video" in map(str.lower, cells) and not fields & {"media", "source"}
    return "behaviour" in fields and (is_aggregated or is_tabular) and not is_our_table


def other_columns(sheet: Sheet) -> list[str]:
    """The headings of those that hold something and are not read."""
    return [heading for index, heading in enumerate(sheet.header) if not _field(heading) and sheet.column(index)]


def read_events(sheet: Sheet, path: Path) -> list[Event]:
    columns = {field: index for index, heading in enumerate(sheet.header) if (field := _field(heading))}
    modifier_columns = [index for index, heading in enumerate(sheet.header) if _MODIFIER.fullmatch(heading)]
    is_aggregated = {"start", "stop"} <= columns.keys()
    defaults = dict.fromkeys(_HEADINGS, "") | _preamble_fields(sheet.preamble)
    events = []
    for line, cells in sheet.rows.items():
        fields = defaults | {field: cells[index] for field, index in columns.items()}
        fields |= {field: "" for field in _MAY_HOLD_NOTHING if fields[field] in _NOTHING}
        if fields["subject"].lower() == _NO_SUBJECT:
            fields["subject"] = ""
        with at_line(path, line):
            start, end = _stretch(fields) if is_aggregated else _moment(fields)
        events.append(Event(line, fields, tuple(cells[index] for index in modifier_columns), start, end))
    return events if is_aggregated else _paired(events, path)


def signed_time(text: str) -> float:
    """An offset may be negative, and so may the times that it has shifted."""
    if text.startswith(("-", "\N{MINUS SIGN}")):
        return -parse_time(text[1:])
    return parse_time(text)


@contextmanager
def at_line(path: Path, line: int) -> Iterator[None]:
    """Within it, a ValueError says what is wrong with that line."""
    try:
        yield
    except ValueError as error:
        raise InputError(f"{path}, line {line}", str(error)) from None


def _field(heading: str) -> str | None:
    """`Start (s)`, `start_s` and R's `Start..s.` are all the start."""
    plain = " ".join(re.findall(r"[^\W_]+", heading.lower()))
    return next((field for field, pattern in _HEADINGS.items() if re.fullmatch(pattern, plain)), None)


def _preamble_fields(preamble: list[list[str]]) -> dict[str, str]:
    """An older tabular export says above its header what a newer one repeats in each row."""
    fields: dict[str, str] = {}
    players = []
    pairs = (pair for cells in preamble for pair in permutations(list(filter(None, cells))[:2], 2))
    for name, value in pairs:  # in either order, since moving the columns moves these cells too
        field = _field(name)
        if field in ("observation", "offset", "split"):
            fields.setdefault(field, value)
        elif _PLAYER.fullmatch(name):
            players.append(f"{name}:{value}")
    return fields | {"source": "|".join(players)}


def _stretch(fields: dict[str, str]) -> tuple[float, float]:
    start = signed_time(fields["start"])
    if fields["type"].upper() == "POINT":
        return start, start
    end = signed_time(fields["stop"])
    if end < start:
        raise ValueError(f"the stop, {fields['stop']}, is before the start")
    return start, end


def _moment(fields: dict[str, str]) -> tuple[float, float]:
    time = signed_time(fields["time"])
    return time, time


def _paired(moments: list[Event], path: Path) -> list[Event]:
    """Each STOP ends the earliest open START of its subject and behaviour, with the same modifiers if there is one."""
    events = []
    open_starts: dict[tuple[str, ...], dict[tuple[str, ...], deque[Event]]] = defaultdict(dict)
    for moment in sorted(moments, key=lambda moment: moment.start):
        status = moment.fields["type"] or moment.fields["status"]
        starts = open_starts[moment.fields["observation"], moment.fields["subject"], moment.fields["behaviour"]]
        if status.upper() == "POINT":
            events.append(moment)
        elif status.upper() == "START":
            starts.setdefault(moment.modifiers, deque()).append(moment)
        elif status.upper() != "STOP":
            raise InputError(f"{path}, line {moment.line}", f"the status {status!r:.40} is not START, STOP or POINT")
        elif not starts:
            raise _unpaired(moment, "stops without a START", path)
        else:
            modifiers = moment.modifiers if moment.modifiers in starts else next(iter(starts))
            events.append(replace(starts[modifiers].popleft(), end=moment.end))
            if not starts[modifiers]:
                del starts[modifiers]

    for starts in open_starts.values():
        for unfinished in starts.values():
            raise _unpaired(unfinished[0], "starts without a STOP", path)
    return events


def _unpaired(moment: Event, fault: str, path: Path) -> InputError:
    advice = "fix the unpaired events in BORIS, and export the whole observation again"
    return InputError(f"{path}, line {moment.line}", f"{moment.fields['behaviour']!r:.60} {fault}; {advice}")
