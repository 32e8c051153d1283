"""What a store holds, and what was left out of it, in words."""

import textwrap
from collections import Counter, defaultdict

from stgcn.datasets.recordings import NO_CLIP
from stgcn.datasets.store import Store
from stgcn.skeleton.catalogue import built_in
from stgcn.text import printable, some, table

_LONGEST_LINE = 600  # characters
_MOST_REASONS = 20  # every damaged file may have its own
_ROUNDING = 0.1  # seconds
_WIDTH = 120  # of the list of bones, which is given whole


def summary(store: Store) -> str:
    """The clips in each class and split, how the source was read, and what was left out."""
    protocol = f", protocol {store.protocol}" if store.protocol else ""
    contents = f"{len(store)} clips, {len(store.labels)} classes, {store.layout.name} in {store.dims}D"
    lines = [
        _short(f"{store.format}{protocol}: {contents}"),
        _class_table(store),
        *map(_short, store.used),
        _joints_and_people(store),
        *skipped_lines(store),
    ]
    if store.layout not in built_in().values():
        joints = store.layout.joints
        bones = ", ".join(f"{joints[child]}-{joints[parent]}" for child, parent in store.layout.bones)
        lines += textwrap.wrap(printable(f"Bones: {bones}"), _WIDTH, break_on_hyphens=False)
    return "\n".join(lines)


def skipped_lines(store: Store) -> list[str]:
    """What every verb says: what was inferred, what was left out and why, and the clips that stand in two splits."""
    lines = [*store.inferred, *_unlabelled_time(store), *_overlapping_splits(store), *_skipped_clips(store)]
    lines += [f"Left out {what}" for what in store.left_out]
    if nobody := store.names[store.frames == 0].tolist():
        lines.append(f"Nobody was found in {len(nobody)}: {some(nobody)}")
    if repeated := store.repeated():
        sets = [_same_clips(store, clips) for clips in repeated]
        lines.append(f"{len(sets)} clips stand in two splits: {some(sets, 3)}")
    return [_short(line) for line in lines]


def _unlabelled_time(store: Store) -> list[str]:
    seconds = sum(gap.end - gap.start for recording in store.recordings for _, gap in recording.background())
    if not seconds:
        return []
    time = f"The time that no row covers ({seconds:,.0f} s)"
    if store.partly_labelled:
        return [f"{time} is left out"]
    return [f"{time} is background: none of the table's labels. If only a part is labelled, pass --partly-labelled"]


def _overlapping_splits(store: Store) -> list[str]:
    """Rows about one person that are in training and held out at once."""
    names = []
    for recording in store.recordings:
        ends: dict[int, dict[str, float]] = defaultdict(dict)  # by person and split
        for row in recording.rows:
            if row.clip != NO_CLIP:
                own = ends[row.person]
                split = store.splits[row.clip] or "train"
                if any(end > row.start + _ROUNDING for other, end in own.items() if other != split):
                    names.append(store.names[row.clip])
                own[split] = max(row.end, own.get(split, 0))
    return [f"{len(names)} rows overlap one of another split: {some(names, 3)}"] if names else []


def _class_table(store: Store) -> str:
    counts = Counter(zip(store.targets.tolist(), store.splits.tolist()))
    totals = Counter(store.splits.tolist())
    splits = [split for split in ("train", "val", "test", "") if totals[split]]
    names = dict(enumerate(store.labels))
    if -1 in store.targets:
        names[-1] = "(unlabelled)"
    rows = [[_short(name, _WIDTH), *(counts[target, split] for split in splits)] for target, name in names.items()]
    rows.append(["all", *(totals[split] for split in splits)])
    return table(["class", *(split or "clips" for split in splits)], rows)


def _joints_and_people(store: Store) -> str:
    counts = sorted(Counter(store.people[store.frames > 0].tolist()).items())
    people = some([f"{people} in {clips} clips" for people, clips in counts]) or "none"
    return _short(f"Joints: the {len(store.layout)} of {store.layout.name}. People: {people}")


def _skipped_clips(store: Store) -> list[str]:
    by_reason = defaultdict(list)
    for skipped in store.skipped:
        by_reason[skipped.reason].append(skipped.name)
    reasons = list(by_reason)
    lines = [f"Skipped {len(by_reason[why])} ({why}): {some(by_reason[why])}" for why in reasons[:_MOST_REASONS]]
    if others := [name for reason in reasons[_MOST_REASONS:] for name in by_reason[reason]]:
        lines.append(f"Skipped {len(others)} (for other reasons, which the store's index gives): {some(others)}")
    return lines


def _same_clips(store: Store, clips: list[int]) -> str:
    """Names one from each split."""
    first_in_split: dict[str, str] = {}
    for clip in clips:
        first_in_split.setdefault(store.splits[clip] or "train", store.names[clip])
    named = " = ".join(f"{name} ({split})" for split, name in first_in_split.items())
    more = len(clips) - len(first_in_split)
    return f"{named} = {more} more" if more else named


def _short(text: str, most: int = _LONGEST_LINE) -> str:
    line = printable(text)
    return line if len(line) <= most else f"{line[:most]}..."
