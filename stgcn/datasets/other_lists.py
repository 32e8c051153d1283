"""Text files in a dataset that we cannot read as labels, yet which give its clips other classes or splits."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from stgcn.datasets.columns import is_harmless, roles_in
from stgcn.datasets.entries import Entry, Listing
from stgcn.datasets.options import ReadOptions
from stgcn.datasets.selection import endings, name_key
from stgcn.datasets.sheet import find_header
from stgcn.datasets.splits import is_split, split_word_in, splits_named, suggests_holding_out
from stgcn.errors import InputError
from stgcn.text_files import glimpse

_TEXT_FILES = r"(?!readme|licen[cs]e|.*(sums?|log)\.).*\.(csv|tsv|txt|lst|list|jsonl?|ya?ml|xml)"
_MOST_READ = 1 << 24  # bytes
_CELL_BREAKS = re.compile(r"""[,;:=\t|"'<>{}\[\]]""")
_WORD = re.compile(r"[^\W_]+")

_Names = dict[str, list[Entry]]
"""The clips that each name stands for."""
_Remarks = dict[Entry, set[str]]
"""For each clip that a text names, the words beside it that are not in its path."""


def refuse_other_lists(listing: Listing, clips: Sequence[Entry], tables: Sequence[Entry], options: ReadOptions) -> None:
    """Refuse a file that says more of `clips` than their folders do, unless it is among the `tables` that are read."""
    files = listing.matching(_TEXT_FILES)
    stems = {clip.path.stem for clip in clips}
    excluded = Path(options.exclude).resolve() if options.exclude else None
    # One that is named like a clip is that clip, or is about it alone.
    files = [entry for entry in files if entry.path.stem not in stems and entry not in tables]
    files = [entry for entry in files if entry.file.is_file() and entry.file.resolve() != excluded]
    if not files or not clips:
        return

    names = _names_of(clips)
    for entry in files:
        with entry.open() as file:
            text = glimpse(file.read(_MOST_READ), options.encoding)
        remarks, other_words = _remarks_in(text, names)
        is_a_table = entry.path.suffix.lower() in (".csv", ".tsv")
        if not remarks or (is_a_table and find_header(text, _only_describes)):
            continue
        if not options.splits and _gives_splits(entry, remarks):
            advice = "pass --splits with a folder that has train.txt and test.txt, or move it away to do without"
            raise InputError(entry, f"gives these clips splits that their folders do not; {advice}")

        is_a_table_on_top = is_a_table and len(entry.path.parts) == 1
        is_about_most = not tables and 2 * len(remarks) > len(clips)
        is_a_split_list = not tables and split_word_in(entry.path.stem)
        if (is_a_table_on_top or is_about_most or is_a_split_list) and (other_words or _gives_labels(remarks)):
            reason = "lists these clips, but has no header row with the columns video and label"
            raise InputError(entry, f"{reason}; make it such a CSV, or move it away to take classes from the folders")


def _names_of(clips: Sequence[Entry]) -> _Names:
    """With or without folders and file type. A bare name that several clips share, such as `1`, stands for none."""
    names = defaultdict(list)
    for clip in clips:
        for ending in endings(clip.name):
            names[_plain(ending)].append(clip)
            names[name_key(ending)].append(clip)
    return {name: named for name, named in names.items() if len(named) == 1 or "." in name}


def _remarks_in(text: str, names: _Names) -> tuple[_Remarks, set[str]]:
    """Also the words of the lines that name no clip, such as the labels in a JSON file, if they are no folder's."""
    remarks: _Remarks = defaultdict(set)
    other_words = set()
    for number, line in enumerate(text.splitlines()):
        words = set()
        named = []
        for cell in filter(None, map(str.strip, _CELL_BREAKS.split(line))):
            without_its_label = cell.rsplit(maxsplit=1)[0]
            for name in cell, without_its_label, *cell.split():
                if found := _clips_called(name, names):
                    named += found
                    cell = cell.replace(name, "", 1)
                    break
            words |= _words(cell)
        if named:
            said = words - _words(" ".join(clip.name for clip in named))
            for clip in named:
                remarks[clip] |= said
        elif number and not re.search(r"^#|\w\.[a-z]", line):  # no header, comment or missing file
            other_words |= words

    folder_words = _words(" ".join(str(clip.path.parent) for clip in remarks))
    return remarks, set(filter(_may_be_a_label, other_words - folder_words))


def _clips_called(name: str, names: _Names) -> list[Entry]:
    """The name may have more folders before it than the dataset has."""
    return next((names[ending] for ending in endings(_plain(name)) if ending in names), [])


def _plain(name: str) -> str:
    return name.casefold().replace("\\", "/")


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))


def _only_describes(header: list[str]) -> bool:
    others = [heading for heading in header if roles_in([heading]) != {"video"}]
    return len(header) > max(len(others), 1) and all(map(is_harmless, others))


def _gives_splits(entry: Entry, remarks: _Remarks) -> bool:
    words = {word for said in remarks.values() for word in said}
    if any(is_split(word) or suggests_holding_out(word) for word in words):
        return True
    own = split_word_in(entry.path.stem)
    if not own:
        return suggests_holding_out(entry.path.stem)
    for folder in {clip.path.parent for clip in remarks}:
        splits = splits_named([own, *folder.parts])
        if splits[own] not in map(splits.get, folder.parts):
            return True
    return False


def _gives_labels(remarks: _Remarks) -> bool:
    """Numbers do not, if they only count the folders, with one for each."""
    if any(map(_may_be_a_label, {word for said in remarks.values() for word in said})):
        return True
    pairs = set()
    for clip, said in remarks.items():
        class_folder = next((name for name in clip.path.parent.parts if not is_split(name)), "")
        if numbers := frozenset(filter(str.isdigit, said)):
            pairs.add((class_folder, numbers))
    return any(len(set(side)) < len(pairs) for side in zip(*pairs))


def _may_be_a_label(word: str) -> bool:
    is_a_heading = roles_in([word]) & {"video", "label", "split"}
    return not (word.isdigit() or is_split(word) or is_a_heading)
