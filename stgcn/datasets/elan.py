"""ELAN's `.eaf` files: from the tiers of labels to stretches of the linked video."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePath
from urllib.parse import unquote

from stgcn.datasets.annotations import IDS_ADVICE, Performer, first_clash, in_order
from stgcn.datasets.clips import Notes
from stgcn.datasets.elan_choice import Role, label_tiers
from stgcn.datasets.elan_tiers import MILLISECONDS, Annotation, Media, Tier, parse_eaf
from stgcn.datasets.media import MediaFinder, as_path, is_video
from stgcn.datasets.table import Excerpt
from stgcn.errors import InputError
from stgcn.text import printable, some

_FILE_SCHEME = re.compile(r"^file:(//(localhost)?(?=/))?(/(?=[a-z]:|\.))?", re.IGNORECASE)  # up to where a path starts
_TIERS_ADVICE = (
    "Put the word note in the name of a tier that holds no labels. "
    f"If they are two people, {IDS_ADVICE}. "
    "If both label one person, give them the same participant, and put the word action in their names"
)


def is_elan_file(path: PurePath) -> bool:
    return path.suffix.lower() == ".eaf"


def read_elan(text: str, path: Path, media: MediaFinder, notes: Notes) -> list[Excerpt]:
    """An excerpt for each annotation on the tiers of labels in `text`, which is the content of `path`."""
    linked, tiers = parse_eaf(text, path)
    roles = label_tiers(tiers)
    _describe(tiers, roles, path.name, notes)
    if not roles:
        return []
    _check_the_cameras(linked, roles, path)
    file, origin = _video(linked, path, media, notes)
    video = media.name(file, path)

    found = []
    for role, annotation in _annotations(roles):
        where = printable(f"{path}, tier '{role.tier.name}' at {annotation.start / MILLISECONDS:g} s")
        if annotation.end < annotation.start:
            raise InputError(where, "the annotation ends before it starts; correct its times in ELAN")
        start = max(0.0, annotation.start + origin) / MILLISECONDS
        end = (annotation.end + origin) / MILLISECONDS
        label = annotation.value if annotation.value and annotation.is_aligned else None
        person, subject = role.performer
        if start < end:
            excerpt = Excerpt(video, file, label, subject=subject, start=start, end=end, person=person, line=where)
            found.append((role.origin, excerpt))
    if clash := first_clash(found):
        raise InputError(path, f"{clash.describe('the tiers of')}. {_TIERS_ADVICE}")
    return in_order(excerpt for _, excerpt in found)


def _annotations(roles: list[Role]) -> Iterator[tuple[Role, Annotation]]:
    """A tier with no values only marks out segments. Those that another tier has labelled are passed over."""
    starts: dict[Performer, list[float]] = defaultdict(list)
    for role in roles:
        if role.has_values:
            starts[role.performer] += [annotation.start for annotation in role.tier.annotations]
    for times in starts.values():
        times.sort()

    for role in roles:
        times = starts[role.performer]
        for annotation in role.tier.annotations:
            labels_within = bisect_left(times, annotation.end) - bisect_left(times, annotation.start)
            if role.has_values or not labels_within:
                yield role, annotation


def _describe(tiers: list[Tier], roles: list[Role], name: str, notes: Notes) -> None:
    chosen = [role.tier.name for role in roles]
    without_ids = {role.origin for role in roles if role.has_values and role.performer.person is None}
    if len(without_ids) > 1:
        notes.inferred.append(f"Tiers of {name}, each taken for labels of its main person: {some(chosen)}")
    elif chosen:
        notes.used.append(f"Tiers of {name}: {some(chosen)}")

    if others := sorted({tier.name for tier in tiers if tier.annotations} - set(chosen)):
        notes.left_out.append(f"tiers of {name} (one with the word action in its name is read): {some(others)}")
    annotations = [annotation for role in roles for annotation in role.tier.annotations]
    if unaligned := sorted({each.value for each in annotations if each.value and not each.is_aligned}):
        notes.left_out.append(f"labels of {name} with no times of their own, so unlabelled: {some(unaligned)}")
    if instants := sorted({each.value for each in annotations if each.start == each.end}):
        notes.left_out.append(f"annotations of {name} that have no duration: {some(instants)}")
    if any(not each.value for role in roles if role.has_values for each in role.tier.annotations):
        notes.used.append(f"Empty annotations of {name}, as unlabelled stretches")


def _check_the_cameras(linked: list[Media], roles: list[Role], path: Path) -> None:
    """Each participant may have a camera of their own, and nothing says which."""
    performers = {role.performer for role in roles if role.has_values and role.performer.person is None}
    participants = sorted(performer.subject for performer in performers if performer.subject)
    if len(participants) > 1 and len(_videos_among(linked)) > 1:
        reason = f"it links several videos, and does not say which shows which participant ({some(participants)})"
        raise InputError(path, f"{reason}; save a file for each, with only their video and tiers")


def _videos_among(linked: list[Media]) -> list[Media]:
    return [each for each in linked if each.mime_type.startswith("video") or is_video(each.urls[-1])]


def _video(linked: list[Media], path: Path, media: MediaFinder, notes: Notes) -> tuple[Path, int]:
    """The file, and its millisecond at which the document's clock starts."""
    videos = _videos_among(linked)
    for video in videos:
        if file := media.find(_spellings(video), path):
            if others := [_name(other) for other in videos if other is not video]:
                notes.left_out.append(f"other videos of {path.name}: {some(others)}")
            if file.suffix.lower() != as_path(_name(video)).suffix.lower():
                notes.inferred.append(f"The video of {path.name} is taken by its name, in another file type")
            return file, video.origin

    file, origin = _stand_in(linked, videos, path, media)
    if file:
        notes.inferred.append(f"The video of {path.name} is taken by its name, since none that is linked was found")
        return file, origin
    if videos:  # it is reported, and skipped, when its poses are wanted
        return path.parent / _name(videos[0]), videos[0].origin
    raise InputError(path, f"links no video; link one in ELAN, or put it beside this file as {path.stem}.mp4")


def _stand_in(linked: list[Media], videos: list[Media], path: Path, media: MediaFinder) -> tuple[Path | None, int]:
    """The video that is named like the document or like its sound, and the origin that goes with it."""
    stems = {as_path(_name(each)).stem: each.origin for each in linked}
    for stem in dict.fromkeys([path.stem, *stems]):
        if not (file := media.find_stem(stem, path)):
            continue
        if stem in stems:
            return file, stems[stem]
        origins = {each.origin for each in videos or linked}
        if len(videos) == 1 or origins <= {0}:  # a video that was renamed, or nothing to disagree about
            return file, min(origins, default=0)
        raise InputError(path, f"its media have offsets, and {file.name} is none of them; link it in ELAN")
    return None, 0


def _spellings(linked: Media) -> list[str]:
    """ELAN escapes a space as %20 in some releases, and in others leaves even a percent sign as it is."""
    paths = [_FILE_SCHEME.sub("", url) for url in linked.urls]
    return list(dict.fromkeys(spelling for path in paths for spelling in (unquote(path), path)))


def _name(linked: Media) -> str:
    return as_path(_spellings(linked)[0]).name
