"""What the readers of BORIS and ELAN share: who performs, and whether two sets of labels claim one person at once."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from stgcn.datasets.table import Excerpt
from stgcn.limits import check_limit
from stgcn.text import printable

DECIMALS = 6
"""Of a time in seconds. Adding an offset leaves noise beyond them."""
IDS_ADVICE = "name each by the id that classify gives that person, as in 1 or person 2"

_BARE_ID = re.compile(r"#?(\d{1,9})(?:[.,]0+)?")
_SPELT_OUT_ID = re.compile(r"(?<![a-z])(?:person|track)[ _#-]{0,3}(\d{1,9})(?!\d)", re.IGNORECASE)


class Performer(NamedTuple):
    """As the fields of an `Excerpt`."""

    person: int | None = None
    subject: str = ""


@dataclass(frozen=True)
class Clash:
    """Two excerpts that may be of the same person at the same time, and their origins."""

    first_origin: str
    second_origin: str
    second: Excerpt

    def describe(self, kind: str) -> str:
        """`kind` says what the origins are, such as "the tiers"."""
        origins = f"{kind} '{self.first_origin}' and '{self.second_origin}'"
        return printable(f"{origins} both label {self.second.video} at {self.second.start:g} s")


def person_named(name: str) -> int | None:
    """The id in a name such as `1`, `#2` or `person 2`. `P1` is a performer's code, and no id."""
    match = _BARE_ID.fullmatch(name) or _SPELT_OUT_ID.search(name)
    return int(match[1]) if match else None


def performer_named(name: str) -> Performer:
    person = person_named(name)
    return Performer(subject=name.casefold()) if person is None else Performer(person)


def first_clash(excerpts: Iterable[tuple[str, Excerpt]]) -> Clash | None:
    """Each excerpt comes with its origin: a subject, a tier or a file. Only different ids keep two origins apart."""
    labelled = [(origin, excerpt) for origin, excerpt in excerpts if excerpt.label is not None]
    labelled.sort(key=lambda pair: pair[1].start)
    ends_by_video: dict[str, dict[tuple[str, int | None], float]] = {}
    for origin, excerpt in labelled:
        earlier = ends_by_video.get(excerpt.video, {})
        ongoing = {who: end for who, end in earlier.items() if end > excerpt.start}
        check_limit("bodies", len(ongoing), excerpt.line)
        for other_origin, other_person in ongoing:
            may_be_one_person = other_person == excerpt.person or None in (other_person, excerpt.person)
            if other_origin != origin and may_be_one_person:
                return Clash(other_origin, origin, excerpt)
        who = (origin, excerpt.person)
        ongoing[who] = max(excerpt.end, ongoing.get(who, 0.0))
        ends_by_video[excerpt.video] = ongoing
    return None


def in_order(excerpts: Iterable[Excerpt]) -> list[Excerpt]:
    """Video by video, from the earliest start. An excerpt that only repeats another is dropped."""
    distinct: dict[Excerpt, Excerpt] = {}
    ranks: dict[Path, int] = {}
    for excerpt in excerpts:
        distinct.setdefault(replace(excerpt, line=""), excerpt)
        ranks.setdefault(excerpt.file, len(ranks))
    return sorted(distinct.values(), key=lambda excerpt: (ranks[excerpt.file], excerpt.start, excerpt.end))
