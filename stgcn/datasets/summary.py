"""What a store holds, in words."""

from collections import Counter, defaultdict

import numpy as np

from stgcn.datasets.store import Store
from stgcn.skeleton.catalogue import built_in
from stgcn.text import printable, some, table


def skipped_lines(store: Store) -> list[str]:
    """What was left out and why, and the clips that stand in two splits."""
    reasons = defaultdict(list)
    for skipped in store.skipped:
        reasons[skipped.reason].append(skipped.name)
    lines = [f"Skipped {len(names)} ({reason}): {some(names)}" for reason, names in reasons.items()]
    if nobody := store.names[store.frames == 0].tolist():
        lines.append(f"Nobody was found in {len(nobody)}: {some(nobody)}")
    if repeated := store.repeated():
        sets = [" = ".join(f"{store.names[clip]} ({store.splits[clip]})" for clip in clips) for clips in repeated]
        lines.append(f"{len(sets)} clips stand in two splits: {some(sets, 3)}")
    return lines


def summary(store: Store) -> str:
    counts = Counter(zip(store.targets.tolist(), store.splits.tolist()))
    splits = [split for split in ("train", "val", "test", "") if split in store.splits]
    names = dict(enumerate(store.labels)) | ({-1: "(unlabelled)"} if -1 in store.targets else {})
    rows = [[name, *(counts[target, split] for split in splits)] for target, name in names.items()]
    rows.append(["all", *(int(np.sum(store.splits == split)) for split in splits)])
    protocol = f", protocol {store.protocol}" if store.protocol else ""
    joints_in = f"{store.layout.name} in {store.dims}D"
    heading = f"{store.format}{protocol}: {len(store)} clips, {len(store.labels)} classes, {joints_in}"
    lines = [heading, table(["class", *(split or "clips" for split in splits)], rows), *skipped_lines(store)]
    if store.layout.name not in built_in():
        joints = store.layout.joints
        lines.append(printable(f"Bones: {', '.join(f'{joints[a]}-{joints[b]}' for a, b in store.layout.bones)}"))
    return "\n".join(lines)
