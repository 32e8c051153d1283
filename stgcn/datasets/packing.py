"""From a dataset's clips to the contents of a store: its rows, and the index that describes them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from stgcn.datasets.clips import Clip, Dataset, Notes, Skipped
from stgcn.datasets.recordings import NO_CLIP, RecordingPacker
from stgcn.datasets.rows import RowFile
from stgcn.errors import InputError
from stgcn.labels import label_key
from stgcn.limits import check_limit
from stgcn.parallel import progress
from stgcn.samples import sample_of
from stgcn.skeleton.catalogue import AUTO
from stgcn.skeleton.layout import Layout
from stgcn.skeleton.sequence import RATE, Skeletons
from stgcn.skeleton.visibility import LEAST_CONFIDENCE
from stgcn.text import some
from stgcn.tracks.upright import USUAL_UP, turned_upright, up_of

_CLIPS_FOR_UP = 60
_FRAMES_FOR_UP = 120  # from each
_CLIPS_FOR_BONES = 2000
_REASONS_GIVEN = 3  # when nothing could be read


def pack(dataset: Dataset, file: Path, source: object, infer_bones: bool, up: str | None) -> dict[str, Any]:
    """Write the rows to `file`, and return the index. The arguments are those of `write_store`."""
    with closing(RowFile(file)) as rows, ExitStack() as stack:
        unresampled = None
        if dataset.has_given_rate:
            unresampled = stack.enter_context(_scratch(file.with_suffix(".unresampled")))
        recordings = RecordingPacker(stack.enter_context(_scratch(file.with_suffix(".recordings"))))
        packed = _Packed(rows, unresampled, dataset.keeps_empty_clips)
        for clip in progress(dataset.clips, total=dataset.count, unit="clip", desc=dataset.format):
            index = packed.add(clip)
            if clip.stretch:
                recordings.add(clip.stretch, index)
            del clip  # it may be very large, and is read again below
        if packed.layout is None:
            raise InputError(source, _why_nothing(packed.skipped))
        layout = packed.layout
        recordings.move_to(rows, layout)
        if up is not None:
            _turn_upright(packed, up, source, dataset.notes)
        if infer_bones:
            layout = _with_bones(layout, packed)

    count = len(packed.names)  # the recordings' tracks follow the clips
    labels, targets = _classes(packed.labels, dataset.labels)
    check_limit("classes", len(labels), source)
    parts_left_out = [f"{what}, in {len(names)}: {some(names, 3)}" for what, names in packed.left_out.items()]
    return {
        "format": dataset.format,
        "protocol": dataset.protocol,
        "timed": dataset.timed,
        "layout": layout.to_dict(),
        "dims": packed.dims,
        "labels": labels,
        "skipped": [[skipped.name, skipped.reason, skipped.failed] for skipped in packed.skipped],
        "used": dataset.notes.used,
        "inferred": dataset.notes.inferred,
        "left_out": dataset.notes.left_out + parts_left_out,
        "clips": {
            "names": packed.names,
            "targets": targets,
            "splits": packed.splits,
            "groups": packed.groups,
            "frames": [shape[0] for shape in rows.shapes[:count]],
            "people": [shape[1] for shape in rows.shapes[:count]],
            "weights": packed.weights,
            "digests": (unresampled or rows).digests[:count],
        },
        "has_neighbours": dataset.has_neighbours,
        "partly_labelled": dataset.partly_labelled,
        "recordings": recordings.index,
    }


@contextmanager
def _scratch(file: Path) -> Iterator[RowFile]:
    try:
        with closing(RowFile(file)) as rows:
            yield rows
    finally:
        file.unlink(missing_ok=True)


class _Packed:
    """The clips that have been written. The first one sets the layout and the dimensions."""

    def __init__(self, rows: RowFile, unresampled: RowFile | None, keeps_empty_clips: bool) -> None:
        self.rows = rows
        self.unresampled = unresampled
        """The same clips with their own frames, for digests that do not depend on the frame rate."""
        self._keeps_empty_clips = keeps_empty_clips
        self.layout: Layout | None = None
        self._dims: int | None = None
        self.names: list[str] = []
        self.labels: list[str] = []
        self.splits: list[str] = []
        self.groups: list[str] = []
        self.weights: list[float] = []
        self.skipped: list[Skipped] = []
        self.left_out: dict[str, list[str]] = defaultdict(list)

    @property
    def dims(self) -> int:
        return self._dims or 2

    def add(self, clip: Clip | Skipped) -> int:
        """Its index, or `NO_CLIP` if it is skipped."""
        if isinstance(clip, Skipped):
            self.skipped.append(replace(clip, stretch=None))  # which would keep its recording in memory
            return NO_CLIP
        trimmed = clip.skeletons.trimmed()
        skeletons = trimmed.regular()
        if not len(skeletons) and not self._keeps_empty_clips:
            self.skipped.append(Skipped(clip.name, f"empty, or every confidence is under {LEAST_CONFIDENCE}"))
            return NO_CLIP
        self.layout = self.layout or skeletons.layout
        if len(skeletons):  # an empty clip does not know its dimensions
            self._dims = self._dims or skeletons.dims
        if skeletons.layout != self.layout or (len(skeletons) and skeletons.dims != self.dims):
            reason = f"not {self.layout.name} in {self.dims}D, as the first clip is"
            self.skipped.append(Skipped(clip.name, reason, failed=True))
            return NO_CLIP

        self.rows.append(skeletons.keypoints)
        if self.unresampled:
            self.unresampled.append(trimmed.keypoints)
        self.names.append(clip.name)
        self.labels.append(clip.label or "")
        self.splits.append(clip.split)
        self.groups.append(clip.group)
        self.weights.append(clip.weight)
        for what in clip.left_out:
            self.left_out[what].append(clip.name)
        return len(self.names) - 1

    def read(self, clips: Sequence[int]) -> Iterator[Skeletons]:
        assert self.layout is not None
        for clip in clips:
            keypoints = self.rows.read(clip)
            yield Skeletons(keypoints, np.arange(len(keypoints)) / RATE, self.layout)


def _why_nothing(skipped: list[Skipped]) -> str:
    reasons = "; ".join(f"{one.name}: {one.reason}" for one in skipped[:_REASONS_GIVEN])
    return f"no clip could be read ({reasons})" if reasons else "no clip could be read"


def _turn_upright(packed: _Packed, up: str, source: object, notes: Notes) -> None:
    is_inferred = up == AUTO
    if is_inferred:
        filled = [clip for clip in range(len(packed.names)) if packed.rows.shapes[clip][0]]
        clips = packed.read(sample_of(filled, _CLIPS_FOR_UP))
        thinned = [clip.frames(np.array(sample_of(range(len(clip)), _FRAMES_FOR_UP), int)) for clip in clips]
        up = up_of(thinned, source)
    usual = USUAL_UP[packed.dims]
    if up == usual:
        notes.used.append(f"Up: {up}")
    else:
        for rows in filter(None, (packed.rows, packed.unresampled)):
            rows.change(partial(turned_upright, up=up))
        notes.add(f"Up: {up}, which was turned to {usual}", is_inferred)


def _with_bones(layout: Layout, packed: _Packed) -> Layout:
    from stgcn.skeleton.bones import inferred_bones  # SciPy is slow to import

    has_motion = [shape[0] > 1 for shape in packed.rows.shapes]
    usable = [clip for clip, split in enumerate(packed.splits) if split != "test" and has_motion[clip]]
    return replace(layout, bones=inferred_bones(packed.read(sample_of(usable, _CLIPS_FOR_BONES))))


def _classes(labels: list[str], order: Sequence[str]) -> tuple[list[str], list[int]]:
    """The classes, each in its commonest spelling, and each clip's index among them, or -1.

    Those named in `order` come first, in that order.
    """
    keys = [label_key(label) for label in labels]
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for key, label in zip(keys, labels):
        if key:
            spellings[key][" ".join(label.split())] += 1
    fixed_places = {label_key(label): place for place, label in enumerate(order)}
    classes = sorted(spellings, key=lambda key: (fixed_places.get(key, len(order)), _natural(key)))
    target_of = {key: target for target, key in enumerate(classes)}
    names = [max(spellings[key], key=spellings[key].__getitem__) for key in classes]
    return names, [target_of.get(key, -1) for key in keys]


def _natural(text: str) -> str:
    """A key that sorts 2 before 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), text)
