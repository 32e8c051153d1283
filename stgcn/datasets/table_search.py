"""Finding the tables of labels in a dataset, and deciding between them and its class folders."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from stgcn.datasets.clips import Notes
from stgcn.datasets.entries import Entry, Listing
from stgcn.datasets.options import ReadOptions
from stgcn.datasets.other_lists import refuse_other_lists
from stgcn.datasets.sheet import find_header
from stgcn.datasets.splits import is_split, split_word_in, splits_named
from stgcn.datasets.table import Excerpt, FrameRate, has_labels, read_table
from stgcn.errors import InputError
from stgcn.labels import label_key
from stgcn.text_files import glimpse

_NAMES = r".*\.(csv|tsv|txt)"
_SPREADSHEETS = r".*(label|annot).*\.(xlsx?|ods|numbers)"
_WRITTEN_BY_CLASSIFY = {"person", "score", "repetitions"}
_MEANT_AS_LABELS = re.compile(r"label|annot|train|val|test", re.IGNORECASE)
_GLIMPSE = 1 << 14  # bytes


def find_tables(listing: Listing, clips: Sequence[Entry], options: ReadOptions) -> list[Entry]:
    """The tables of labels among the entries. `clips` are the files that they would label."""
    candidates = listing.matching(_NAMES)
    if candidates and candidates[0].file == listing.source and not candidates[0].zipped:
        return candidates
    readable = [entry for entry in candidates if entry.file.is_file()]  # no broken links
    tables = [entry for entry in readable if has_labels(_beginning(entry, options))]
    refuse_other_lists(listing, clips, tables, options)
    if not tables and (spreadsheets := list(filter(_is_beside_the_folders, listing.matching(_SPREADSHEETS)))):
        raise InputError(spreadsheets[0], "save it as CSV, or move it away to take classes from the folders")

    are_splits = len(set(map(_split_word, tables)) - {""}) == len(tables)
    are_apart = len({table.path.parent for table in tables}) == len(tables)
    if not are_splits and not are_apart:
        reason = f"there are several tables of labels ({tables[0].name}, {tables[1].name})"
        raise InputError(listing.source, f"{reason}: give the one that is meant")
    return tables


def read_tables(tables: Sequence[Entry], options: ReadOptions, frame_rate: FrameRate, notes: Notes) -> list[Excerpt]:
    """Their rows, with paths from the top of the dataset. A table that is named like a split gives that split."""
    splits = splits_named(map(_split_word, tables)) if len(tables) > 1 else {}
    excerpts = []
    for table in tables:
        for excerpt in read_table(table.file, options.encoding, frame_rate, notes):
            video = (table.path.parent / excerpt.video).as_posix()
            excerpts.append(replace(excerpt, video=video, split=excerpt.split or splits.get(_split_word(table), "")))
    return excerpts


def check_against_folders(
    table: Entry, excerpts: Sequence[Excerpt], clips: Sequence[Entry], options: ReadOptions
) -> None:
    """Refuse a table that was found among what may be class folders, if it gives other labels than they do."""
    if len({entry.path.parent for entry in clips}) < 2 or _agrees_with_folders(excerpts, clips):
        return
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


def _split_word(table: Entry) -> str:
    """From its own name, as in `train_labels.csv`, or else from its folder's."""
    folder = table.path.parent.name
    return split_word_in(table.path.stem) or (folder if is_split(folder) else "")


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
