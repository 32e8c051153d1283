"""The CSV that labels stretches of recordings, as spreadsheets really save it."""

import csv
import io
import math
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from stgcn.datasets.clips import split_named
from stgcn.errors import StgcnError
from stgcn.text_files import read_text

_COLUMNS = {
    "video": "video|videos|file|filename|file name|path|source",
    "label": "label|labels|class|action",
    "start": "start|start time|from|begin",
    "end": "end|end time|to|stop",
    "split": "split|set",
    "subject": "subject|performer",
}
_NOTHING = ("", "-", "n/a", "na", "#n/a", "nan", "null")


@dataclass(frozen=True)
class Excerpt:
    """A labelled video, or a stretch of one."""

    name: str
    file: Path
    label: str | None
    split: str = ""
    group: str = ""
    start: float = 0.0
    end: float = math.inf


def parse_time(text: str) -> float:
    """Seconds, from `65.2`, `65,2`, `1:05.2` or `0:01:05.2`."""
    plain = unicodedata.normalize("NFKC", text).strip().lower()
    plain = re.sub(r"^(\d+)(?:,(?=\d{3}\.)|\.(?=\d{3},)| (?=\d{3}\b))", r"\1", plain)  # a sure thousands separator
    match = re.fullmatch(r"\+?(?:(?:(\d+):)?(\d+):)?(\d+(?:[.,]\d*)?(?:e[+-]?\d{1,2})?|[.,]\d+) ?s?", plain)
    if not match:
        raise ValueError(f"'{text}' is not a time such as 65.2 or 1:05.2")
    hours, minutes, seconds = (float((part or "0").replace(",", ".")) for part in match.groups())
    return hours * 3600 + minutes * 60 + seconds


def _column(heading: str) -> str | None:
    words = re.sub(r"[\s_-]+", " ", re.sub(r"[(\[](s|secs?|seconds)[)\]]|_s$", "", heading.lower())).strip()
    return next((column for column, names in _COLUMNS.items() if re.fullmatch(names, words)), None)


def _rows(path: Path) -> tuple[str, list[tuple[int, dict[str, str]]]]:
    """The separator, and the rows under the header with their line numbers."""
    text = read_text(path)
    for separator in ",;\t|":
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
        try:
            rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
        except csv.Error:
            continue
        for index, (_, header) in enumerate(rows[:50]):
            columns = [_column(heading) for heading in header]
            if "video" in columns and "label" in columns:
                return separator, _named(path, header, columns, rows[index + 1 :])
    raise StgcnError(f"{path}: no header row with the columns video and label (then start, end, split, subject)")


def _named(
    path: Path, header: list[str], columns: list[str | None], rows: list[tuple[int, list[str]]]
) -> list[tuple[int, dict[str, str]]]:
    for heading, column in zip(header, columns):
        if column and columns.count(column) > 1:
            raise StgcnError(f"{path}: more than one column could be the {column}; rename the others")
        if not column and re.match(r"start|end(?![a-z])", heading.lower()):
            raise StgcnError(f"{path}: the column '{heading}' must be named start or end, and hold seconds")
    for line, cells in rows:
        if any(cells[len(columns) :]):
            raise StgcnError(f"{path}, line {line}: more cells than the header has; quote any that hold a comma")
    return [
        (line, {column: cell for column, cell in zip(columns, cells) if column})
        for line, cells in rows
        if cells != header and not _is_decoration(cells)
    ]


def _is_decoration(cells: list[str]) -> bool:
    """An empty row, a comment, a row of units or a total."""
    units = all(re.fullmatch(r"[(\[]?(s|secs?|seconds|-|units?)?[)\]]?", cell.lower()) for cell in cells)
    return units or cells[0].lower() == "total" or (cells[0].startswith(("#", "```")) and not any(cells[1:]))


def _locate(folder: Path, written: str) -> Path:
    """The file meant, though typed with backslashes or in another letter case."""

    def key(name: str) -> str:
        return unicodedata.normalize("NFC", name).casefold()

    wanted = folder / written.replace("\\", "/")
    if wanted.exists():
        return wanted
    found = Path()
    for part in wanted.parts:
        alike = (
            []
            if (found / part).exists() or not found.is_dir()
            else [p for p in found.iterdir() if key(p.name) == key(part)]
        )
        found = alike[0] if len(alike) == 1 else found / part
    return found


def read_table(path: Path) -> list[Excerpt]:
    separator, rows = _rows(path)
    excerpts = []
    for line, row in rows:
        try:
            excerpts.append(_excerpt(path.parent, row, separator))
        except (ValueError, OSError) as error:
            raise StgcnError(f"{path}, line {line}: {error}") from None
    return excerpts


def _excerpt(folder: Path, row: dict[str, str], separator: str) -> Excerpt:
    video, label = row.get("video"), row.get("label")
    start_text, end_text, split, subject = (
        "" if row.get(column, "").lower() in _NOTHING else row[column]
        for column in ("start", "end", "split", "subject")
    )
    if bool(start_text) != bool(end_text) and row.get("start") and row.get("end"):
        raise ValueError(
            f"'{row['end' if start_text else 'start']}' is not a time; leave the cell empty if none is meant"
        )
    if not video:
        raise ValueError("no video is named")
    for text in start_text, end_text:
        if separator == "," and re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
            raise ValueError(f"'{text}' could be thousands or a decimal; write it with a point or without the comma")
    start, end = parse_time(start_text or "0"), parse_time(end_text) if end_text else math.inf
    if end <= start:
        raise ValueError(f"the end, {end_text}, is not after the start")
    if split and not split_named(split):
        raise ValueError(f"the split '{split}' is not train, val or test")
    file = _locate(folder, video)
    name = (file.relative_to(folder) if file.is_relative_to(folder) else file).as_posix()
    stretch = f"@{start:g}-{end:g}".removesuffix("inf") if start or end_text else ""
    return Excerpt(
        name + stretch, file, label or None, split_named(split) or "", subject.casefold() or name, start, end
    )
