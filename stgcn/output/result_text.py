"""Results as the command line prints them."""

from stgcn.text import printable, table
from stgcn.timeline.alerts import Alert
from stgcn.timeline.events import Event
from stgcn.timeline.results import Result

_LONG = 30.0  # seconds from which a video's totals are printed


def result_text(result: Result) -> str:
    """The video's label, then a row for each segment; and for a long video, the totals."""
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
    text = headline + "\n" + table(("  person", "start", "end", "label", "score", counts), rows)
    return f"{text}\n\n{_totals_table(result, counts)}" if result.duration >= _LONG else text


def _totals_table(result: Result, counts_heading: str) -> str:
    rows = []
    for person in result.people:
        for total in person.totals():
            time = _clock(total.seconds)
            rows.append(
                (f"  #{person.id}", total.label, time, f"{total.share:.0%}", total.bouts, total.repetitions or "")
            )
    return table(("  person", "in all", "time", "share", "bouts", counts_heading), rows)


def _clock(seconds: float) -> str:
    """Such as 0:04.2, or 1:02:04.2."""
    minutes, tenths = divmod(round(10 * seconds), 600)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{tenths / 10:04.1f}" if hours else f"{minutes}:{tenths / 10:04.1f}"


def event_text(event: Event) -> str:
    """One line, such as `    3.2 s  #1  squat (91%)  x4`."""
    what = "left" if event.kind == "left" else f"{printable(event.label)} ({event.score:.0%})"
    count = f"  x{event.repetitions}" if event.repetitions else ""
    return f"{event.time:7.1f} s  #{event.id}  {what}{count}"


def alert_text(alert: Alert) -> str:
    """One line, with the fields of its JSON."""
    fields = [
        alert.clock.isoformat(timespec="seconds"),
        alert.source,
        f"{alert.time:.1f} s",
        f"#{alert.id}",
        f"{alert.label} ({alert.score:.0%})",
        f"box {','.join(map(str, alert.box))}",
    ]
    if alert.clip:
        fields.append(str(alert.clip))
    return printable("  ".join(fields))
