"""Plain-text tables, lists and CSV, in which users' words stay words. Imports only `files`."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from stgcn.files import write_text


def printable(text: object) -> str:
    """On one line, with nothing that a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", "?", str(text))


def redacted(text: object) -> str:
    """With the credentials and the query of any URL in it left out."""
    return re.sub(r"(://[^\s?]*\?)\S+", r"\1***", re.sub(r"://[^\n]*@", "://***@", str(text)))


def some(words: Sequence[str], most: int = 12) -> str:
    return ", ".join(map(printable, words[:most])) + (f" and {len(words) - most} more" if len(words) > most else "")


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    cells = [[printable(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells)]
    return "\n".join("  ".join(cell.ljust(width) for cell, width in zip(row, widths)).rstrip() for row in cells)


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    content = io.StringIO()
    csv.writer(content).writerows(
        [f"'{cell}" if isinstance(cell, str) and re.match(r"\s*[=+@-]|[\t\r]", cell) else cell for cell in row]
        for row in (header, *rows)
    )
    write_text(
        path, content.getvalue(), "utf-8" if content.getvalue().isascii() else "utf-8-sig"
    )  # Excel needs the mark
