"""Finding a dataset's tables of labels and annotation files, and deciding between them and its class folders."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from stgcn.datasets.annotations import first_clash
from stgcn.datasets.boris import is_boris_export
from stgcn.datasets.clips import Notes
from stgcn.datasets.elan import is_elan_file
from stgcn.datasets.entries import Entry, Listing
from stgcn.datasets.label_files import read_labels
from stgcn.datasets.media import MediaFinder
from stgcn.datasets.options import ReadOptions
from stgcn.datasets.other_lists import refuse_other_lists
from stgcn.datasets.sheet import find_header
from stgcn.datasets.splits import is_split, split_word_in, splits_named
from stgcn.datasets.table import Excerpt, FrameRate, has_labels
from stgcn.errors import InputError
from stgcn.labels import label_key
from stgcn.text import some
from stgcn.text_files import glimpse

_NAMES = r".*\.(csv|tsv|txt|eaf)"
_SPREADSHEETS = r".*(label|annot).*\.(xlsx?|ods|numbers)"
_WRITTEN_BY_CLASSIFY = {"person", "score", "repetitions"}
_MEANT_AS_LABELS = re.compile(r"label|annot|train|val|test", re.IGNORECASE)
_GLIMPSE = 1 << 14  # bytes
_MOST_NAMED = 3  # files, in a note that is true of many


def find_tables(listing: Listing, clips: Sequence[Entry], options: ReadOptions) -> list[Entry]:
    """The tables of labels and the annotation files among the entries. `clips` are the files that they would label."""
    candidates = listing.matching(_NAMES)
    if candidates and candidates[0].file == listing.source and not candidates[0].zipped:
        return candidates
    readable = [entry for entry in candidates if entry.file.is_file()]  # no broken links
    annotations = {entry for entry in readable if _is_an_annotation_file(entry, options)}
    tables = [entry for entry in readable if entry in annotations or has_labels(_beginning(entry, options))]
    refuse_other_lists(listing, clips, tables, options)
    if not tables and (spreadsheets := list(filter(_is_beside_the_folders, listing.matching(_SPREADSHEETS)))):
        raise InputError(spreadsheets[0], "save it as CSV, or move it away to take classes from the folders")

    are_all_annotations = len(annotations) == len(tables)  # of which each recording has its own
    are_apart = len({table.path.parent for table in tables}) == len(tables)
    if not (are_all_annotations or are_apart or _are_splits(tables)):
        first, second, *_ = sorted(tables, key=lambda table: table in annotations)
        reason = f"there are several tables of labels ({first.name}, {second.name})"
        raise InputError(listing.source, f"{reason}: give the one that is meant, or move the other away")
    return tables


def read_tables(tables: Sequence[Entry], options: ReadOptions, frame_rate: FrameRate, notes: Notes) -> list[Excerpt]:
    """Their rows, with paths from the top of the dataset. A table that is named like a split gives that split."""
    if not tables:
        return []
    annotations = {table for table in tables if _is_an_annotation_file(table, options)}
    splits = _splits_of(tables, annotations)
    media = MediaFinder(tables[0].file.parents[len(tables[0].path.parts) - 1])
    notes_by_file = {table: Notes() for table in tables}
    excerpts = []
    annotated = []
    for table in tables:
        for excerpt in read_labels(table.file, options.encoding, frame_rate, notes_by_file[table], media=media):
            video = posixpath.normpath(table.path.parent / excerpt.video)
            excerpts.append(replace(excerpt, video=video, split=excerpt.split or splits.get(table, "")))
            if table in annotations:
                annotated.append((table.name, excerpts[-1]))
    _merge_notes(notes_by_file, notes)

    if clash := first_clash(annotated):
        raise InputError(clash.second.line, f"{clash.describe('the files')}; keep one, and move the other away")
    if annotations and not excerpts:
        left_out = "".join(f". Left out {what}" for what in notes_by_file[tables[0]].left_out)
        raise InputError(tables[0], f"labels no stretch of a video{left_out}")
    return excerpts


def check_against_folders(
    table: Entry, excerpts: Sequence[Excerpt], clips: Sequence[Entry], options: ReadOptions
) -> None:
    """Refuse a table that was found among what may be class folders, if it gives other labels than they do."""
    if len({entry.path.parent for entry in clips}) < 2 or _agrees_with_folders(excerpts, clips):
        return
    covers_most_clips = 2 * len({excerpt.file for excerpt in excerpts}) > len(clips)
    if covers_most_clips and _is_an_annotation_file(table, options):
        return  # annotations say more than a folder's name can
    folders = {label_key(folder) for entry in clips for folder in entry.path.parent.parts}
    are_classes = any(label_key(excerpt.label or "") in folders for excerpt in excerpts)
    has_our_header = find_header(_beginning(table, options), _WRITTEN_BY_CLASSIFY.issubset)
    may_be_results = has_our_header and not _MEANT_AS_LABELS.search(table.path.stem)
    if are_classes or may_be_results:
        reason = "it and the folders beside it give different labels"
        raise InputError(table, f"{reason}; give the table itself as the dataset, or move it away to use the folders")


def refuse_tables(listing: Listing, clips: Sequence[Entry], options: ReadOptions) -> None:
    """For keypoints, which take their classes from folders: refuse a table that says anything else about them."""
    for table in find_tables(listing, clips, options):
        if not table.zipped:
            excerpts = read_tables([table], options, lambda file: options.keypoints.fps, Notes())
            if _agrees_with_folders(excerpts, clips) and all(map(_adds_nothing, excerpts)):
                continue
        reason = "a table can label only videos"
        raise InputError(table, f"{reason}; put keypoints in a folder for each class, and move the table away")


def _beginning(entry: Entry, options: ReadOptions) -> str:
    with entry.open() as file:
        return glimpse(file.read(_GLIMPSE), options.encoding)


def _is_beside_the_folders(entry: Entry) -> bool:
    return len(entry.path.parts) == 1


def _is_an_annotation_file(entry: Entry, options: ReadOptions) -> bool:
    return is_elan_file(entry.path) or is_boris_export(_beginning(entry, options))


def _splits_of(tables: Sequence[Entry], annotations: set[Entry]) -> dict[Entry, str]:
    """One annotation file among many is named after its recording, so `test_03.eaf` is no split."""
    if len(tables) < 2:
        return {}
    words = {table: _split_word(table) for table in tables}
    if not _are_splits(tables):
        words |= {table: _split_folder(table) for table in annotations}
    splits = splits_named(words.values())
    return {table: splits[word] for table, word in words.items()}


def _are_splits(tables: Sequence[Entry]) -> bool:
    return len(set(map(_split_word, tables)) - {""}) == len(tables)


def _split_word(table: Entry) -> str:
    """From its own name, as in `train_labels.csv`, or else from its folder's."""
    return split_word_in(table.path.stem) or _split_folder(table)


def _split_folder(table: Entry) -> str:
    folder = table.path.parent.name
    return folder if is_split(folder) else ""


def _merge_notes(notes_by_file: dict[Entry, Notes], notes: Notes) -> None:
    """What is said of many files, as in `Tiers of a.eaf: gesture`, is said once with their names."""
    for kind in ("used", "inferred", "left_out"):
        names_by_remark = defaultdict(list)
        for table, own_notes in notes_by_file.items():
            for line in getattr(own_notes, kind):
                before, name, after = line.partition(table.file.name)
                names_by_remark[before, after].append(name)
        for (before, after), names in names_by_remark.items():
            getattr(notes, kind).append(before + some(list(dict.fromkeys(names)), _MOST_NAMED) + after)


def _agrees_with_folders(excerpts: Sequence[Excerpt], clips: Sequence[Entry]) -> bool:
    """Whether every clip is listed, and lies in a folder that is named like its label."""
    listed: set[Path] = {excerpt.file for excerpt in excerpts}
    return listed >= {entry.file for entry in clips} and all(
        label_key(excerpt.label or "") in map(label_key, PurePosixPath(excerpt.video).parent.parts)
        for excerpt in excerpts
    )


def _adds_nothing(excerpt: Excerpt) -> bool:
    folder_splits = splits_named(filter(is_split, PurePosixPath(excerpt.video).parent.parts)).values()
    return excerpt.name == excerpt.video and excerpt.split in ("", *folder_splits)
