"""The tiers of an ELAN file, with a time for every annotation. pympi reads the format."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from graphlib import TopologicalSorter
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree.ElementTree import Element, ElementTree

from defusedxml import EntitiesForbidden
from defusedxml.ElementTree import fromstring
from pympi import Eaf

from stgcn.datasets.clips import parsing
from stgcn.errors import InputError

MILLISECONDS = 1000  # in a second

_SCHEMA = "{http://www.w3.org/2001/XMLSchema-instance}noNamespaceSchemaLocation"
_NEEDED = ("HEADER", "TIME_ORDER", "TIER")


@dataclass(frozen=True)
class Annotation:
    """Times are in milliseconds, on the document's clock."""

    value: str
    start: float
    end: float
    is_aligned: bool
    """If not, it lies somewhere between those times."""


@dataclass(frozen=True)
class Tier:
    name: str
    parent: str | None
    participant: str
    linguistic_type: str
    annotations: list[Annotation]


@dataclass(frozen=True)
class Media:
    urls: list[str]
    """The relative one, then the absolute one."""
    mime_type: str
    origin: int
    """The millisecond of the file at which the document's clock starts."""


def parse_eaf(text: str, source: object) -> tuple[list[Media], list[Tier]]:
    """The linked media, the master first, and the tiers, each after its parent."""
    with parsing(source, "an ELAN file"):
        eaf = _load(text, source)
        units = eaf.header.get("TIME_UNITS", "milliseconds")
        if units != "milliseconds":
            raise InputError(source, f"its times are in {units!r:.40}, and only milliseconds are read")
        linked = map(_media, eaf.media_descriptors)
        return [media for media in linked if media.urls], _tiers(eaf)


def _load(text: str, source: object) -> Eaf:
    """pympi expands entities, takes only paths, and fails where optional attributes are missing. So it gets a copy."""
    try:
        document = fromstring(text.lstrip())
    except EntitiesForbidden:
        raise InputError(source, "declares XML entities, which can expand without end; ELAN writes none") from None
    if document.tag != "ANNOTATION_DOCUMENT":
        raise ValueError("it is no ANNOTATION_DOCUMENT")
    copy = Element(document.tag, {_SCHEMA: ""})
    copy.extend([element for element in document if element.tag in _NEEDED])
    for header in copy.findall("HEADER"):
        header[:] = header.findall("MEDIA_DESCRIPTOR")
    with TemporaryDirectory() as scratch:
        ElementTree(copy).write(Path(scratch, "copy.eaf"), encoding="utf-8")
        eaf = Eaf(Path(scratch, "copy.eaf"), suppress_version_warning=True)
    if len(eaf.tiers) < len(copy.findall("TIER")) or len(eaf.annotations) < len(copy.findall("TIER/ANNOTATION")):
        raise ValueError("two tiers or annotations have the same id")
    return eaf


def _media(descriptor: dict[str, str]) -> Media:
    urls = [descriptor[key] for key in ("RELATIVE_MEDIA_URL", "MEDIA_URL") if descriptor.get(key)]
    return Media(urls, descriptor.get("MIME_TYPE", ""), int(descriptor.get("TIME_ORIGIN") or 0))


def _tiers(eaf: Eaf) -> list[Tier]:
    order: TopologicalSorter[str] = TopologicalSorter()
    for name, (_, _, attributes, _) in eaf.tiers.items():
        order.add(name, *filter(None, [attributes.get("PARENT_REF")]))

    tiers = []
    by_id: dict[str, Annotation] = {}
    for name in order.static_order():
        alignable, referring, attributes, _ = eaf.tiers[name]
        annotations = _timed_by_slots(alignable, eaf.timeslots) | _timed_by_parents(referring, by_id)
        by_id |= annotations
        parent = attributes.get("PARENT_REF") or None
        participant = attributes.get("PARTICIPANT", "").strip()
        linguistic_type = attributes.get("LINGUISTIC_TYPE_REF", "")
        tiers.append(Tier(name, parent, participant, linguistic_type, list(annotations.values())))
    return tiers


def _timed_by_slots(alignable: dict[str, tuple], slots: dict[str, int | None]) -> dict[str, Annotation]:
    """A slot with no time lies between the tier's nearest slots that have one."""
    starts_and_ends = [slots[slot] for start, end, *_ in alignable.values() for slot in (start, end)]
    earliest = _carried_on(starts_and_ends, 0.0)
    latest = _carried_on(reversed(starts_and_ends), math.inf)[::-1]
    annotations = {}
    for (id, (start_slot, end_slot, value, _)), start, end in zip(alignable.items(), earliest[::2], latest[1::2]):
        is_aligned = slots[start_slot] is not None and slots[end_slot] is not None
        annotations[id] = Annotation(_plain(value), start, end, is_aligned)
    return annotations


def _timed_by_parents(referring: dict[str, tuple], by_id: dict[str, Annotation]) -> dict[str, Annotation]:
    """An annotation has its parent's times. Several that divide one parent have only an order."""
    children = Counter(parent_id for parent_id, *_ in referring.values())
    annotations = {}
    for id, (parent_id, value, *_) in referring.items():
        parent = by_id[parent_id]
        is_aligned = parent.is_aligned and children[parent_id] == 1
        annotations[id] = Annotation(_plain(value), parent.start, parent.end, is_aligned)
    return annotations


def _carried_on(times: Iterable[int | None], last: float) -> list[float]:
    """Each missing time replaced by the one before it, or at first by `last`."""
    filled = []
    for time in times:
        if time is not None:
            last = float(time)
        filled.append(last)
    return filled


def _plain(value: str) -> str:
    return " ".join(value.split())
