"""The table that labels recordings, or stretches of them."""

import math
import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from stgcn.datasets.clips import Notes
from stgcn.datasets.columns import FRAMES, SECONDS_IN, Column, columns_of, is_harmless, refusal, roles_in
from stgcn.datasets.sheet import Sheet, find_header, read_sheet
from stgcn.datasets.splits import is_split, splits_named
from stgcn.datasets.times import parse_time
from stgcn.errors import InputError
from stgcn.skeleton.sequence import RATE
from stgcn.text import some
from stgcn.text_files import ENCODING_ADVICE, read_text

FrameRate = Callable[[Path], float]
"""Gives the frames a second of a video."""

_NOTHING = ("", "-", "n/a", "na", "#n/a", "nan", "null")
_THOUSANDS_OR_DECIMAL = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_ROUNDING = 0.11  # seconds by which a duration may differ from the end less the start


@dataclass(frozen=True)
class Excerpt:
    """A labelled video or file of keypoints, or a stretch of one. Times are in seconds."""

    video: str
    """Its path within the dataset."""
    file: Path
    label: str | None
    split: str = ""
    subject: str = ""
    start: float = 0.0
    end: float = math.inf
    person: int | None = None
    """The id that `classify` gives; by default the main person is meant."""
    place: tuple[float, float] | None = None
    """Where that person is, in pixels. It overrules the id."""
    line: str = ""
    """The table and the line that it comes from."""
    may_be_frames: bool = False
    """Whether its end is a whole number that was taken for seconds."""
    fps: float | None = None
    """As the row states it, for a file of keypoints."""

    @property
    def is_whole(self) -> bool:
        return self.start == 0 and self.end == math.inf

    @property
    def is_of_keypoints(self) -> bool:
        return _is_keypoints(self.video)

    @property
    def name(self) -> str:
        """Such as `a.mp4`, `a.mp4@1.5-4`, or `a.mp4@1.5-4#2` for person 2."""
        name = self.video
        if self.end < math.inf:
            name += f"@{self.start:g}-{self.end:g}"
        elif self.start:
            name += f"@{self.start:g}-"
        return name if self.person is None else f"{name}#{self.person}"


def has_labels(text: str) -> bool:
    """Whether `text` is a table of labels."""
    return find_header(text, _is_header) is not None


def read_table(
    path: Path,
    encoding: str | None = None,
    frame_rate: FrameRate = lambda video: RATE,
    notes: Notes | None = None,
) -> list[Excerpt]:
    """An excerpt for each row. `frame_rate` is asked about a video whose row has frame numbers and no `fps`."""
    text = read_text(path, encoding, ENCODING_ADVICE)
    header = find_header(text, _is_header)
    if header is None:
        raise InputError(path, "no header row with the columns video and label (then start, end, split, subject)")
    sheet = read_sheet(text, *header, path)
    table = _Table(path, sheet, columns_of(sheet, path), frame_rate)
    excerpts = {line: table.excerpt(line) for line in sheet.rows}
    table.check_that_rows_differ(excerpts)
    table.describe(notes or Notes())
    return list(excerpts.values())


def _is_header(cells: list[str]) -> bool:
    return {"video", "label"} <= roles_in(cells)


class _Table:
    """Reads the rows of a sheet whose columns are known. Within it, a ValueError says what is wrong with a row."""

    def __init__(self, path: Path, sheet: Sheet, columns: dict[str, Column], frame_rate: FrameRate) -> None:
        self._path = path
        self._sheet = sheet
        self._columns = dict(columns)
        self._frame_rate = frame_rate
        names_keypoints = any(map(_is_keypoints, sheet.column(columns["video"].index)))
        if not names_keypoints and all(column.unit != FRAMES for column in columns.values()):
            self._columns.pop("fps", None)
        self._splits = splits_named(sheet.column(columns["split"].index) if "split" in columns else ())
        taken = {column.index for column in self._columns.values()}
        self._others = [Column(index, heading) for index, heading in enumerate(sheet.header) if index not in taken]

    def excerpt(self, line: int) -> Excerpt:
        where = f"{self._path}, line {line}"
        row = {role: self._sheet.rows[line][column.index] for role, column in self._columns.items()}
        try:
            if not row["video"]:
                raise ValueError("no video is named; if these are units, put them in the headings, as in start_ms")
            folder = self._path.parent
            file = locate(folder, row["video"])
            video = (file.relative_to(folder) if file.is_relative_to(folder) else file).as_posix()
            start, end = self._stretch(row, file)
            return Excerpt(
                video,
                file,
                label=row["label"] or None,
                split=self._split(_cell(row, "split")),
                subject=_cell(row, "subject").casefold(),
                start=start,
                end=end,
                person=_person(_cell(row, "person")),
                place=_place(_cell(row, "x"), _cell(row, "y")),
                line=where,
                may_be_frames=self._may_be_frames(row),
                fps=_rate(_cell(row, "fps")) if _cell(row, "fps") and _is_keypoints(video) else None,
            )
        except (ValueError, OSError) as error:
            raise InputError(where, str(error)) from None

    def check_that_rows_differ(self, excerpts: dict[int, Excerpt]) -> None:
        """Two rows that only an unknown column tells apart would get the same skeleton, so that column matters."""
        unknown = [column for column in self._others if not is_harmless(column.heading)]
        if "subject" in self._columns:
            unknown.append(self._columns["subject"])  # two performers at once are two people in the picture
        first_lines: dict[str, int] = {}
        for line, excerpt in excerpts.items():
            first = first_lines.setdefault(excerpt.name, line)
            for column in reversed(unknown):  # a row number, which always differs, mostly comes first
                if self._sheet.rows[first][column.index] != self._sheet.rows[line][column.index]:
                    advice = f"lines {first} and {line} are otherwise the same clip; name it start, end or person"
                    raise refusal(column, advice, self._path)

    def describe(self, notes: Notes) -> None:
        name = self._path.name
        in_order = sorted(self._columns.items(), key=lambda item: item[1].index)
        notes.used.append(f"Columns of {name}: {', '.join(_meaning(role, column) for role, column in in_order)}")
        filled = [column for column in self._others if column.heading or self._sheet.column(column.index)]
        if headings := [column.heading or f"no. {column.index + 1}" for column in filled]:
            notes.left_out.append(f"columns of {name}: {some(headings)}")
        if lines := [str(line) for line in self._sheet.other_lines]:
            notes.left_out.append(f"lines of {name} with a title, a comment or a total: {some(lines)}")

    def _split(self, text: str) -> str:
        if text and not is_split(text):
            raise ValueError(f"the split '{text}' is not train, val or test")
        return self._splits.get(text, "")

    def _stretch(self, row: dict[str, str], file: Path) -> tuple[float, float]:
        roles = [role for role in ("start", "end", "duration") if row.get(role)]
        times = {role: self._seconds(role, row, file) for role in roles if _cell(row, role)}
        placeholders = [role for role in roles if role not in times]
        is_whole = "start" in times and len(times) > 1
        if times and placeholders and not is_whole:
            raise ValueError(f"'{row[placeholders[0]]}' is not a time; leave the cell empty if none is meant")

        start = times.get("start", 0.0)
        end = times.get("end", math.inf)
        if "duration" in times:
            if "end" not in times:
                end = start + times["duration"]
            elif "start" not in times:
                start = max(0.0, end - times["duration"])
            elif abs(end - start - times["duration"]) > _ROUNDING:
                reason = f"the duration, {row['duration']}, is not the end less the start"
                raise ValueError(f"{reason}; if it is the whole video's, name its column video_duration")
        if end <= start:
            raise ValueError(f"the end, {row.get('end') or row['duration']}, is not after the start")
        return start, end

    def _seconds(self, role: str, row: dict[str, str], file: Path) -> float:
        text = row[role]
        unit = self._columns[role].unit
        counts_whole_units = unit in (FRAMES, "milliseconds")
        has_a_quoted_comma = "," in text and self._sheet.separator == ","
        if _THOUSANDS_OR_DECIMAL.fullmatch(text) and (has_a_quoted_comma or counts_whole_units):
            raise ValueError(f"'{text}' could be thousands or a decimal; write it as in 1234 or 1.2340")
        value = parse_time(text)
        if ":" in text or text.endswith("s"):  # says its own unit
            return value
        if unit != FRAMES:
            return value * SECONDS_IN[unit]
        stated = _cell(row, "fps")
        return value / (_rate(stated) if stated else self._frame_rate(file))

    def _may_be_frames(self, row: dict[str, str]) -> bool:
        roles = [role for role in ("end", "duration") if _cell(row, role)]
        return any(self._columns[role].unit == "seconds" and re.fullmatch(r"\d+([.,]0+)?", row[role]) for role in roles)


def _is_keypoints(name: str) -> bool:
    return name.lower().endswith(".npy")


def _cell(row: dict[str, str], role: str) -> str:
    """Empty where the table lacks the column, or has one of the words for "nothing" there."""
    text = row.get(role, "")
    return "" if text.lower() in _NOTHING else text


def _person(text: str) -> int | None:
    if not text:
        return None
    match = re.fullmatch(r"#?(\d{1,9})([.,]0+)?", text)
    if not match:
        raise ValueError(f"the person '{text}' is not a number that classify gives; a performer belongs under subject")
    return int(match[1])


def _place(x: str, y: str) -> tuple[float, float] | None:
    if not x and not y:
        return None
    with suppress(ValueError):
        return float(x.replace(",", ".")), float(y.replace(",", "."))
    raise ValueError(f"x and y, '{x}' and '{y}', are not a place in pixels")


def _rate(text: str) -> float:
    with suppress(ValueError):
        rate = float(unicodedata.normalize("NFKC", text).replace(",", "."))
        if 0 < rate < math.inf:
            return rate
    raise ValueError(f"the fps '{text}' is not a frame rate such as 25 or 29.97")


def _meaning(role: str, column: Column) -> str:
    meaning = role if column.unit == "seconds" else f"{role} in {column.unit}"
    return role if column.heading.lower() == meaning else f"{column.heading} ({meaning})"


def locate(folder: Path, written: str) -> Path:
    """The file meant, though typed with backslashes or in another letter case."""
    wanted = folder / written.replace("\\", "/")
    if wanted.exists():
        return wanted
    found = Path()
    for name in wanted.parts:
        found = _child(found, name)
    return found


def _child(folder: Path, name: str) -> Path:
    """What is called `name` in `folder`, or the only thing there that is spelt like it."""

    def key(text: str) -> str:
        return unicodedata.normalize("NFC", text).casefold()

    if (folder / name).exists() or not folder.is_dir():
        return folder / name
    alike = [child for child in folder.iterdir() if key(child.name) == key(name)]
    return alike[0] if len(alike) == 1 else folder / name
