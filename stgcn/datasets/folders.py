"""What the folders above a clip say: its class, and its split."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath

from stgcn.datasets.clips import Notes
from stgcn.datasets.splits import is_split, mentions_holding_out, splits_named, suggests_holding_out
from stgcn.errors import InputError
from stgcn.labels import label_key
from stgcn.text import some

_UNLABELLED = ("_unlabelled", "_unlabeled")
Parts = tuple[str, ...]


@dataclass(frozen=True)
class Place:
    """What lying in a certain folder means."""

    label: str | None = None
    split: str = ""
    class_folder: PurePosixPath | None = None


def places_of(folders: Iterable[PurePosixPath], source: object, notes: Notes) -> dict[PurePosixPath, Place]:
    """From all the folders of a dataset that hold clips.

    A folder that is named like a split is one, at whatever depth. The first of the others is the class.
    """
    folders = sorted(set(folders))
    wrappers = _wrappers([folder.parts for folder in folders])
    labelled = [folder for folder in folders if not any(name.lower() in _UNLABELLED for name in folder.parts)]
    _check_neighbours_of_splits(labelled, source)
    _check_classes_within_classes(labelled, source)
    splits = splits_of(folders)

    places = {}
    meaningless: set[str] = set()
    for folder in folders:
        split_depth = _split_depth(folder.parts)
        depths = [depth for depth in range(wrappers, len(folder.parts)) if depth != split_depth]
        if not depths:
            places[folder] = Place(split=splits[folder])
            continue
        if split_depth is not None and any(_is_split_folder(folder.parts[depth]) for depth in depths[1:]):
            raise InputError(source, f"'{folder}' lies in two splits; rename one of those folders")
        class_folder = PurePosixPath(*folder.parts[: depths[0] + 1])
        label = None if class_folder.name.lower() in _UNLABELLED else class_folder.name
        places[folder] = Place(label, splits[folder], class_folder)
        meaningless.update(folder.parts[depth] for depth in depths[1:])
        if split_depth is None:
            check_unknown_splits(folder, source)

    if class_folders := sorted({str(place.class_folder) for place in places.values() if place.class_folder}):
        notes.used.append(f"Classes from the folders: {some(class_folders)}")
    note_split_folders(folders, notes)
    if meaningless:
        notes.used.append(f"Folders within a class, whose names mean nothing to us: {some(sorted(meaningless))}")
    return places


def splits_of(folders: Iterable[PurePosixPath]) -> dict[PurePosixPath, str]:
    """The split of each folder of a dataset, or ""."""
    names = {folder: _split_folder(folder) for folder in folders}
    if _are_takes(names):
        return dict.fromkeys(names, "")
    splits = splits_named(names.values())
    return {folder: splits[name] for folder, name in names.items()}


def note_split_folders(folders: Iterable[PurePosixPath], notes: Notes) -> None:
    names = sorted({_split_folder(folder) for folder, split in splits_of(folders).items() if split})
    if names:
        meanings = [name if name == split else f"{name} ({split})" for name, split in splits_named(names).items()]
        notes.used.append(f"Splits from the folders: {some(meanings)}")


def check_unknown_splits(folder: PurePosixPath, source: object) -> None:
    """Refuse a folder that is in no split, yet sounds held out. A class such as `test drive` does not."""
    if _split_folder(folder):
        return
    if any(map(suggests_holding_out, folder.parts)) or any(map(mentions_holding_out, folder.parts[1:])):
        reason = f"'{folder}' may hold clips that are not for training, so it could be a class or a split"
        raise InputError(source, f"{reason}; name the splits train, val and test, and other folders otherwise")


def _are_takes(names: dict[PurePosixPath, str]) -> bool:
    """Whether every clip lies directly in one of `test1`, `test2`... `names` has each folder's split folder."""
    are_numbered = all(name and name == folder.name and not is_split(name) for folder, name in names.items())
    splits = splits_named(names.values())
    return are_numbered and len(splits) > 1 and set(splits.values()) == {"test"}


def _is_split_folder(name: str) -> bool:
    return is_split(name.rstrip("0123456789_- "))  # as in val2017


def _split_depth(parts: Parts) -> int | None:
    return next((depth for depth, name in enumerate(parts) if _is_split_folder(name)), None)


def _split_folder(folder: PurePosixPath) -> str:
    depth = _split_depth(folder.parts)
    return "" if depth is None else folder.parts[depth]


def _wrappers(paths: list[Parts]) -> int:
    """How many folders only wrap the dataset, as `name` does in an archive of `name/train/class`."""
    depth = _split_depth(paths[0]) or 0
    wraps_all = all(path[:depth] == paths[0][:depth] and _split_depth(path) == depth for path in paths)
    has_classes_below = any(len(path) > depth + 1 for path in paths)
    return depth if wraps_all and has_classes_below else 0


def _check_neighbours_of_splits(folders: list[PurePosixPath], source: object) -> None:
    """Refuse a folder that could be a class or a split, since a wrong guess trains on what is held out."""
    children = defaultdict(set)
    for folder in folders:
        split_depth = _split_depth(folder.parts)
        for depth, name in enumerate(folder.parts):
            if split_depth is None or depth <= split_depth:
                children[PurePosixPath(*folder.parts[:depth])].add(name)

    for parent, names in children.items():
        splits = splits_named(sorted(filter(_is_split_folder, names)))
        others = sorted(names - splits.keys())
        for name, split in splits.items():
            may_be_a_class = split == "val" and not parent.parts and PurePosixPath(name) in folders  # as `valid` may
            if others and (split == "train" or may_be_a_class):
                raise InputError(
                    source,
                    f"'{parent / others[0]}' lies beside '{parent / name}', so one could be a class or a split; "
                    "name the splits train, val and test, and give every clip a class folder with another name",
                )


def _check_classes_within_classes(folders: list[PurePosixPath], source: object) -> None:
    """Refuse a top folder that holds classes, though its name is not one that we know for a split."""
    paths = [folder.parts for folder in folders if folder.parts and not _is_split_folder(folder.parts[0])]
    classes = {label_key(path[0]) for path in paths}
    for top, inner, *_ in (path for path in paths if len(path) > 1):
        if label_key(inner) in classes and label_key(inner) != label_key(top):
            reason = f"'{top}' holds a folder of the class '{inner}', so it could be a class or a split"
            raise InputError(source, f"{reason}; name it val or test, or rename '{top}/{inner}'")
