"""The cells of a CSV file, as spreadsheets really save it: any separator, with titles, comments and totals."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

from stgcn.errors import InputError

_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 50  # rows
_UNIT = re.compile(r"[(\[]?(s|secs?|seconds|-|units?)?[)\]]?", re.IGNORECASE)
_GUARDED_FORMULA = re.compile(r"^'(?=\s*[=+@-]|[\t\r])")  # `write_csv` puts that apostrophe there


@dataclass(frozen=True)
class Sheet:
    separator: str
    header: list[str]
    rows: dict[int, list[str]]
    """By line number, each with as many cells as the header."""
    other_lines: list[int]
    """Those with a title, a comment, units, a total or the header again."""
    preamble: list[list[str]]
    """The rows above the header that are not empty."""

    def column(self, index: int) -> list[str]:
        """The cells that are not empty."""
        return [cells[index] for cells in self.rows.values() if cells[index]]


def find_header(
    text: str, is_header: Callable[[list[str]], bool], within: int = _HEADER_WITHIN
) -> tuple[str, int] | None:
    """The separator and the line that give a header, if any of the first `within` rows do."""
    for separator in _SEPARATORS:
        try:
            for line, cells in islice(_rows(text, separator), within):
                if is_header(cells):
                    return separator, line
        except csv.Error:
            continue
    return None


def read_sheet(text: str, separator: str, header_line: int, source: object) -> Sheet:
    """The rows under a header that `find_header` found."""
    try:
        lines = dict(_rows(text, separator))
    except csv.Error as error:
        raise InputError(source, f"not a table: {error}") from None
    header = lines.pop(header_line)
    rows = {}
    other_lines = []
    for line, cells in lines.items():
        if not any(cells):
            continue
        if line > header_line and any(cells[len(header) :]):
            raise InputError(f"{source}, line {line}", "more cells than the header has; quote any that hold a comma")
        if line < header_line or cells == header or _is_decoration(cells):
            other_lines.append(line)
        else:
            padding = [""] * (len(header) - len(cells))
            rows[line] = cells[: len(header)] + padding
    preamble = [lines[line] for line in other_lines if line < header_line]
    return Sheet(separator, header, rows, other_lines, preamble)


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    for row in reader:
        yield reader.line_num, [_GUARDED_FORMULA.sub("", cell).strip() for cell in row]


def _is_decoration(cells: list[str]) -> bool:
    is_units = all(_UNIT.fullmatch(cell) for cell in cells)
    is_total = cells[0].lower() == "total"
    is_comment = cells[0].startswith(("#", "```")) and not any(cells[1:])
    return is_units or is_total or is_comment
