"""BORIS's exports of events: from an observation's clock to stretches of its videos."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

from stgcn.datasets.annotations import DECIMALS, IDS_ADVICE, first_clash, in_order, performer_named
from stgcn.datasets.boris_events import Event, at_line, is_header, other_columns, read_events, signed_time
from stgcn.datasets.clips import Notes
from stgcn.datasets.media import MediaFinder, as_path, length_of
from stgcn.datasets.sheet import find_header, read_sheet
from stgcn.datasets.splits import is_split, splits_named
from stgcn.datasets.table import Excerpt
from stgcn.datasets.times import parse_time
from stgcn.errors import InputError
from stgcn.text import printable, some

_HEADER_WITHIN = 200  # rows; a preamble has one for each media file and independent variable
_PLAYER = re.compile(r"player #(\d{1,3}):", re.IGNORECASE)
_LENGTHS_DIFFER = 0.5  # seconds a file, by which BORIS may measure it otherwise than we do
_MOST_FILES = 1000  # in one observation
_NEWER_EXPORT = "export it from a release of BORIS that writes the column Media duration (s)"


@dataclass(frozen=True)
class _Part:
    """One of the videos that an observation plays in turn, and when it begins and ends on the player's clock."""

    video: str
    file: Path
    begins: float
    ends: float


def is_boris_export(text: str) -> bool:
    return find_header(text, is_header, _HEADER_WITHIN) is not None


def read_boris(text: str, path: Path, media: MediaFinder, notes: Notes) -> list[Excerpt]:
    """An excerpt for each state event in `text`, which is the content of `path`, and for each video that it spans."""
    header = find_header(text, is_header, _HEADER_WITHIN)
    if header is None:
        raise InputError(path, "not BORIS's export of aggregated or tabular events")
    sheet = read_sheet(text, *header, path)
    export = _Export(read_events(sheet, path), path, media)
    excerpts = export.excerpts()

    notes.used.append(f"State events of {path.name}, an export of BORIS, labelled by their behaviours")
    export.describe(notes)
    if headings := other_columns(sheet):
        notes.left_out.append(f"columns of {path.name}: {some(headings)}")
    if lines := [str(line) for line in sheet.other_lines[len(sheet.preamble) :]]:
        notes.left_out.append(f"lines of {path.name} with a title, a comment or a total: {some(lines)}")
    return excerpts


class _Export:
    """Within it, a ValueError says what is wrong with an event or its observation."""

    def __init__(self, events: list[Event], path: Path, media: MediaFinder) -> None:
        self._events = events
        self._path = path
        self._media = media
        self._splits = splits_named({event.fields["split"] for event in events})
        self._observations: dict[str, list[Event]] = defaultdict(list)
        for event in events:
            self._observations[event.fields["observation"]].append(event)
        # Names, under what there is to say of them.
        self._inferred: dict[str, set[str]] = defaultdict(set)
        self._left_out: dict[str, set[str]] = defaultdict(set)

    def excerpts(self) -> list[Excerpt]:
        found = []
        for name, events in self._observations.items():
            with at_line(self._path, events[0].line):
                parts = self._parts(name, events)
            for event in events:
                with at_line(self._path, event.line):
                    found += [(event, excerpt) for excerpt in self._excerpts_of(event, parts)]
        self._check_who_is_meant(found)
        return in_order(excerpt for _, excerpt in found)

    def describe(self, notes: Notes) -> None:
        for remarks, lines in (self._inferred, notes.inferred), (self._left_out, notes.left_out):
            for remark, names in remarks.items():
                lines.append(f"{remark.format(file=self._path.name)}: {some(sorted(names))}")

    def _excerpts_of(self, event: Event, parts: list[_Part]) -> Iterator[Excerpt]:
        fields = event.fields
        if event.start == event.end:
            self._left_out["point events of {file}, which have no duration"].add(fields["behaviour"])
            return
        if fields["split"] and not is_split(fields["split"]):
            raise ValueError(f"the split '{fields['split']}' is not train, val or test")
        offset = signed_time(fields["offset"] or "0")  # BORIS has added it to the player's time
        if parts and event.end <= offset:
            raise ValueError(f"the event ends before the video starts, at the time offset of {offset:g} s")
        if offset:
            self._inferred["Time offsets of {file}, taken off its times"].add(f"{offset:g} s")

        person, subject = performer_named(fields["subject"])
        for part in parts:
            start = round(max(event.start - offset, part.begins) - part.begins, DECIMALS)
            end = round(min(event.end - offset, part.ends) - part.begins, DECIMALS)
            if start < end:
                yield Excerpt(
                    part.video,
                    part.file,
                    label=fields["behaviour"] or None,
                    split=self._splits[fields["split"]],
                    subject=subject,
                    start=start,
                    end=end,
                    person=person,
                    line=f"{self._path}, line {event.line}",
                )

    def _parts(self, name: str, events: list[Event]) -> list[_Part]:
        playlist = self._playlist(events)
        if len(playlist) > _MOST_FILES:
            raise ValueError(f"its observation has more than {_MOST_FILES} media files")
        files = [self._find(written) for written in playlist] or self._named_alike(name)
        if not files:
            self._left_out["observations of {file} with no media file, and no video of their name"].add(name)
            return []
        if len(files) == 1:
            self._check_that_it_is_alone(files[0], events[0])
            begins = [0.0]
        else:
            begins = [0.0, *accumulate(_lengths(files, events[0]))][: len(files)]
            _check_the_clock(playlist, begins, events)
        ends = [*begins[1:], math.inf]
        return [_Part(self._media.name(file, self._path), file, *times) for file, *times in zip(files, begins, ends)]

    def _playlist(self, events: list[Event]) -> list[str]:
        """The first player's files, as they are written. An export without a list of them names one in each row."""
        source = events[0].fields["source"]
        if players := _players(source):
            playlist, *other_players = players
            for other in other_players:
                remark = "other players' files in {file}, whose offsets BORIS does not export"
                self._left_out[remark].update(as_path(written).name for written in other)
            return playlist
        by_start = sorted(events, key=lambda event: event.start)
        cells = dict.fromkeys(event.fields["media"] for event in by_start if event.fields["media"])
        return [written for cell in cells or [source] for written in _listed(cell)]

    def _find(self, written: str) -> Path:
        """A video that is missing is reported, and skipped, when its poses are wanted."""
        found = self._media.find([written], self._path)
        if found is None:
            return self._path.parent / as_path(written).name
        if found.suffix.lower() != as_path(written).suffix.lower():
            self._inferred["Files that stand in for missing media of {file}"].add(found.name)
        return found

    def _named_alike(self, observation: str) -> list[Path]:
        """For an observation that names no media file: the video with its name, or with the export's."""
        stems = [observation] if observation else []
        if len(self._observations) == 1:
            stems.append(self._path.stem)
        for stem in stems:
            if found := self._media.find_stem(stem, self._path):
                self._inferred["Videos taken by their names, where {file} names no media file"].add(found.name)
                return [found]
        return []

    def _check_that_it_is_alone(self, file: Path, event: Event) -> None:
        """An older aggregated export does not show the files of an observation in which no event starts."""
        if event.fields["source"] or not event.fields["total"]:
            return
        length = length_of(file)
        if length and parse_time(event.fields["total"]) > length + _LENGTHS_DIFFER:
            remark = "Videos that are shorter than their observations in {file}, and are taken to begin them"
            self._inferred[remark].add(file.name)

    def _check_who_is_meant(self, found: list[tuple[Event, Excerpt]]) -> None:
        if clash := first_clash((event.fields["observation"], excerpt) for event, excerpt in found):
            raise InputError(clash.second.line, f"{clash.describe('the observations')}; export only one of them")
        named = [(event.fields["subject"].casefold(), excerpt) for event, excerpt in found if event.fields["subject"]]
        if clash := first_clash(named):
            reason = f"{clash.describe('the subjects')}, and nothing says which person in the picture is which"
            raise InputError(clash.second.line, f"{reason}; {IDS_ADVICE}")

        subjects = defaultdict(set)
        for _, excerpt in found:
            if excerpt.subject:
                subjects[excerpt.file].add(excerpt.subject)
        for names in subjects.values():
            if len(names) > 1:
                self._inferred["Subjects of {file} who share a video, each taken for its main person"].update(names)


def _players(source: str) -> list[list[str]]:
    """The files of each player, from `player #1:a.mp4;b.mp4|player #2:c.mp4`."""
    players: dict[int, list[str]] = defaultdict(list)
    _, *numbers_and_files = _PLAYER.split(source)
    for number, files in zip(numbers_and_files[::2], numbers_and_files[1::2]):
        players[int(number)] += _listed(files.strip("|; "))
    return [players[number] for number in sorted(players)]


def _listed(cell: str) -> list[str]:
    """The paths in `a.mp4;b.mp4`. A semicolon that follows no file type is part of a name."""
    paths = [path.strip() for path in cell.split(";") if path.strip()]
    return paths if all(as_path(path).suffix for path in paths) else [cell]


def _lengths(files: list[Path], event: Event) -> list[float]:
    """In seconds: as the export states them, or else as measured, if that explains the observation's length."""
    stated = event.fields["lengths"].partition("|")[0].split(";")
    if len(stated) >= len(files):
        return [parse_time(length) for length in stated[: len(files)]]

    reason = "its observation plays several files in turn, and the export does not give their lengths"
    lengths = []
    for file in files:
        length = length_of(file)
        if length is None:
            raise ValueError(f"{reason}; put the video {printable(file.name)} beside it, or {_NEWER_EXPORT}")
        lengths.append(length)
    lists_every_file = bool(event.fields["source"])
    total = parse_time(event.fields["total"] or "0")
    if not lists_every_file and total > sum(lengths) + _LENGTHS_DIFFER * len(files):
        raise ValueError(f"{reason}: those that it names last {sum(lengths):.1f} s of {total:g}; {_NEWER_EXPORT}")
    return lengths


def _check_the_clock(playlist: list[str], begins: list[float], events: list[Event]) -> None:
    """BORIS's clock runs on from file to file. Rows that were joined by hand may start again from zero."""
    begin_of = dict(zip(reversed(playlist), reversed(begins)))  # the first, of a file that is played twice
    for event in events:
        written = event.fields["media"]
        begin = begin_of.get(written, 0.0)
        offset = signed_time(event.fields["offset"] or "0")
        if begin and max(event.start, event.start - offset) < begin - _LENGTHS_DIFFER * len(playlist):
            reason = f"line {event.line} is at {event.start:g} s, but {printable(written)} begins at {begin:g} s"
            raise ValueError(f"{reason}; if each file has its own clock, give each its own observation id")
