"""Results as the command line prints them."""

from typing import Any

from stgcn.text import printable, table
from stgcn.timeline.results import Result, Sighting


def result_text(result: Result) -> str:
    """The video's label, then a row for each segment."""
    verdict = f"{result.label} ({result.score:.0%})" if result.label else "nobody seen"
    headline = printable(f"{result.source}: {verdict}")
    rows = []
    for person in result.people:
        for part in person.segments:
            times = f"{part.start:.1f}", f"{part.end:.1f}"
            rows.append((f"  #{person.id}", *times, part.label, f"{part.score:.0%}", part.repetitions or ""))
    if not rows:
        return headline
    counts = "repetitions" if any(row[-1] for row in rows) else ""
    return headline + "\n" + table(("  person", "start", "end", "label", "score", counts), rows)


def change_text(time: float, person: Sighting) -> str:
    """One line for a new live label."""
    return f"{time:7.1f} s  #{person.id}  {printable(person.label)} ({person.score:.0%})"


def change_dict(time: float, person: Sighting) -> dict[str, Any]:
    return {"time": round(time, 3), "id": person.id, "label": person.label, "score": person.score}
