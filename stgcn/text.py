"""Plain-text tables, lists and CSV, in which users' words stay words."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from stgcn.files import write_text

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_CREDENTIALS = re.compile(r"://[^\n]*@")
_QUERY = re.compile(r"(://[^\s?]*\?)\S+")
_FORMULA = re.compile(r"\s*[=+@-]|[\t\r]")


def printable(text: object) -> str:
    """On one line, with nothing that a terminal would obey."""
    return _CONTROLS.sub("?", str(text))


def redacted(text: object) -> str:
    """With the credentials and the query of any URL in it left out."""
    without_credentials = _CREDENTIALS.sub("://***@", str(text))
    return _QUERY.sub(r"\1***", without_credentials)


def some(words: Sequence[str], most: int = 12) -> str:
    """The first `most`, and how many more there are."""
    listed = ", ".join(map(printable, words[:most]))
    return f"{listed} and {len(words) - most} more" if len(words) > most else listed


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """In columns that line up."""
    cells = [[printable(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells)]
    lines = ("  ".join(map(str.ljust, row, widths)) for row in cells)
    return "\n".join(line.rstrip() for line in lines)


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    content = io.StringIO()
    csv.writer(content).writerows(map(_not_a_formula, row) for row in (header, *rows))
    text = content.getvalue()
    write_text(path, text, "utf-8" if text.isascii() else "utf-8-sig")  # Excel needs the byte-order mark


def _not_a_formula(cell: object) -> object:
    """Text that a spreadsheet would run gets a leading apostrophe."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
