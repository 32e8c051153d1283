"""Writing BORIS's exports and ELAN's files. An event is (subject, behaviour, start, stop), and a point has no stop."""

import csv
import io
from xml.sax.saxutils import escape, quoteattr

BORIS_FORMS = ("old aggregated", "new aggregated", "old tabular", "tabular with no preamble", "new tabular")


def boris_rows(form, events, media=("a.mp4",), lengths=(100,), offset=0, observation="trial"):
    """The header, any preamble above it, and the rows. `media` are played in turn, and last `lengths` seconds."""

    def playing(time):
        return media[sum(time - offset >= sum(lengths[: count + 1]) for count in range(len(media) - 1))]

    total = f"{sum(lengths):.3f}"
    source = ["Media file", "player #1:" + ";".join(media), offset, ";".join(f"{length:.3f}" for length in lengths)]
    new_header = "Observation id,Observation type,Source,Time offset (s),Media duration (s),Subject,Behavior"
    if "aggregated" in form:
        rows = []
        for subject, behaviour, start, stop in events:
            what = [subject or "No focal subject", behaviour, "", "POINT" if stop is None else "STATE"]
            what += [f"{start:.3f}", f"{stop or start:.3f}"]
            if form == "old aggregated":
                rows.append([observation, playing(start), total, 25, *what])
            else:
                rows.append([observation, *source, *what, playing(start)])
        if form == "old aggregated":
            header = "Observation id,Media file,Total length,FPS,Subject,Behavior,Modifiers,Behavior type"
            return [f"{header},Start (s),Stop (s)".split(","), *rows]
        return [f"{new_header},Modifier #1,Behavior type,Start (s),Stop (s),Media file name".split(","), *rows]

    moments = []
    for subject, behaviour, start, stop in events:
        statuses = [(start, "POINT")] if stop is None else [(start, "START"), (stop, "STOP")]
        moments += [(time, subject, behaviour, status) for time, status in statuses]
    moments.sort(key=lambda moment: moment[0])
    if form == "new tabular":
        rows = [[observation, *source, *what, f"{time:.3f}", playing(time)] for time, *what in moments]
        return [f"{new_header},Behavior type,Time,Media file name".split(","), *rows]
    header = "Time,Media file path,Total length,FPS,Subject,Behavior,Status".split(",")
    rows = [[f"{time:.3f}", playing(time), total, 25, *what] for time, *what in moments]
    preamble = [["Observation id", observation], [], ["Media file(s)"], *(["Player #1", file] for file in media)]
    preamble += [[], ["Time offset (s)", offset], ["independent variables"], ["variable", "value"], ["age", 4], []]
    return [*preamble, header, *rows] if form == "old tabular" else [header, *rows]


def write_rows(path, rows, separator="\t", encoding="utf-8"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.getvalue().encode(encoding))
    return path


def tier(name, *annotations, **attributes):
    """An annotation is (value, start, end) in milliseconds or None, or (value, the number of its parent annotation)."""
    return {"TIER_ID": name, "LINGUISTIC_TYPE_REF": "default-lt", **attributes}, annotations


def write_eaf(path, *tiers, media=({"MEDIA_URL": "file:///C:/study/a.mp4", "MIME_TYPE": "video/mp4"},)):
    """Annotations are numbered from 1, through all tiers."""

    def element(tag, content="", /, **attributes):
        pairs = "".join(f" {key}={quoteattr(str(value))}" for key, value in attributes.items() if value is not None)
        return f"<{tag}{pairs}>{content}</{tag}>\n"

    slots = []
    body = ""
    number = 0
    for attributes, annotations in tiers:
        content = ""
        for value, *place in annotations:
            number += 1
            if len(place) == 1:
                tag, references = "REF_ANNOTATION", {"ANNOTATION_REF": f"a{place[0]}"}
            else:
                slots += place
                tag = "ALIGNABLE_ANNOTATION"
                references = {"TIME_SLOT_REF1": f"ts{len(slots) - 1}", "TIME_SLOT_REF2": f"ts{len(slots)}"}
            inner = element(tag, element("ANNOTATION_VALUE", escape(value)), ANNOTATION_ID=f"a{number}", **references)
            content += element("ANNOTATION", inner)
        body += element("TIER", content, **attributes)
    descriptors = "".join(element("MEDIA_DESCRIPTOR", **each) for each in media)
    header = element("LICENSE", "CC BY") + element("HEADER", descriptors, TIME_UNITS="milliseconds")
    order = "".join(element("TIME_SLOT", TIME_SLOT_ID=f"ts{n}", TIME_VALUE=time) for n, time in enumerate(slots, 1))
    document = element("ANNOTATION_DOCUMENT", header + element("TIME_ORDER", order) + body, VERSION="3.0")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f'<?xml version="1.0" encoding="UTF-8"?>\n{document}', encoding="utf-8")
    return path
