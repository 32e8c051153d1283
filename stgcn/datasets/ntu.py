"""NTU RGB+D 60 and 120 (Shahroudy et al. 2016, Liu et al. 2019): `.skeleton` files, class names and protocols."""

import re
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np

from stgcn.datasets.clips import Clip, Dataset, Notes
from stgcn.datasets.entries import Entry, Listing
from stgcn.datasets.options import ReadOptions
from stgcn.datasets.people import main_people_of
from stgcn.datasets.workers import read_each
from stgcn.errors import InputError
from stgcn.limits import check_clip, check_limit
from stgcn.skeleton.catalogue import get_layout
from stgcn.skeleton.sequence import Skeletons

LAYOUT = "ntu25"
JOINTS = 25
_FIELDS = 12  # on a joint's line; x, y and z come first
_FARTHEST = 1e3  # metres; beyond it, a coordinate is the sensor's garbage
_NAME = re.compile(r"S(\d{3})C(\d{3})P(\d{3})R\d{3}A(\d{3})", re.IGNORECASE)
_PROTOCOLS = ("xsub", "xview", "xset")
_TRAINING_PERFORMERS = frozenset(
    int(performer)
    for performer in (
        "1 2 4 5 8 9 13 14 15 16 17 18 19 25 27 28 31 34 35 38 45 46 47 49 50 52 53 54 55 56 57 58 59 70 74 78 80 81 "
        "82 83 84 85 86 89 91 92 93 94 95 97 98 100 103"
    ).split()
)

# Kinect takes furniture for bodies. Such a ghost is brief, or mostly wide for its height.
_GHOST_FRAMES = 11
_GHOST_WIDTH = 0.8  # of its height...
_GHOST_SHARE = 0.7  # ...in this share of its frames


@dataclass(frozen=True)
class Name:
    """What a name such as S001C002P003R001A050 tells. The numbers count from 1."""

    setup: int
    camera: int
    performer: int
    action: int

    @classmethod
    def of(cls, text: str) -> "Name | None":
        match = _NAME.match(text)
        if match is None or not 1 <= int(match[4]) <= len(actions()):
            return None
        return cls(*map(int, match.groups()))

    @property
    def label(self) -> str:
        return actions()[self.action - 1]

    def split(self, protocol: str) -> str:
        trains = {
            "xsub": self.performer in _TRAINING_PERFORMERS,
            "xview": self.camera != 1,
            "xset": self.setup % 2 == 0,
        }
        return "train" if trains[protocol] else "test"


@cache
def actions() -> list[str]:
    return Path(__file__).with_name("ntu_actions.txt").read_text(encoding="utf-8").splitlines()


def numbered_clip(name: str, label: object, skeletons: Skeletons, split: str, left_out: tuple[str, ...]) -> Clip:
    """A clip of a toolkit, which numbers its classes from 0. One of NTU's is named for its action and performer."""
    ntu_name = Name.of(name)
    if ntu_name and label == ntu_name.action - 1:
        return Clip(name, ntu_name.label, skeletons, split, f"P{ntu_name.performer:03}", left_out=left_out)
    is_unlabelled = label in (None, "", -1)
    return Clip(name, None if is_unlabelled else str(label), skeletons, split, left_out=left_out)


def recognise(listing: Listing, options: ReadOptions) -> Dataset | None:
    found = listing.matching(r".*\.skeleton")
    if not found:
        return None
    protocol = options.protocol_among(_PROTOCOLS)
    files = list({entry.path.name: entry for entry in found}.values())  # a zip may lie beside its unpacked copy
    clips = read_each(partial(_read, protocol), files, "an NTU .skeleton file")
    notes = Notes(used=["Of each joint: x, y and z, and not its place in the pictures, orientation or tracking state"])
    return Dataset("NTU RGB+D", clips, len(files), actions(), protocol, files=files, notes=notes)


def _read(protocol: str, entry: Entry) -> Clip:
    stem = entry.path.stem
    name = Name.of(stem)
    if name is None or not _NAME.fullmatch(stem):
        raise InputError(entry, "its name is not like S001C001P001R001A001.skeleton")
    bodies = _parse(entry.read(), entry)
    people = _without_ghosts(bodies)
    has_depth = people[..., 2] != 0  # the origin is the sensor, so no joint is there
    skeletons, left_out = main_people_of(Skeletons.of(people, get_layout(LAYOUT), has_depth), tracked=True)
    if people.shape != bodies.shape:
        left_out += ("Kinect's ghosts",)
    return Clip(stem, name.label, skeletons, name.split(protocol), f"P{name.performer}", left_out=left_out)


def _parse(content: bytes, source: object) -> np.ndarray:
    """(frames, tracked bodies, joints, 3), zero where a body is absent.

    The file has a count of frames; for each, a count of bodies; for each, its id, a count of joints, and the joints.
    """
    lines = list(filter(str.strip, content.decode("utf-8-sig").splitlines())) or ["0"]
    frames = int(lines[0])
    check_limit("frames", frames, source)
    body_of_id: dict[str, int] = {}
    places = []
    joint_lines = []
    at = 1
    for frame in range(frames):
        bodies = int(lines[at])
        check_limit("bodies", bodies, source)
        at += 1
        for _ in range(bodies):
            id = lines[at].split(None, 1)[0]  # stays text, being too long for a float
            end = at + 2 + JOINTS
            if int(lines[at + 1]) != JOINTS or len(lines[end - 1].split()) < _FIELDS:
                raise ValueError(f"a body without {JOINTS} whole joints")
            places.append((frame, body_of_id.setdefault(id, len(body_of_id))))
            joint_lines += lines[at + 2 : end]
            at = end
    if at < len(lines):
        raise ValueError(f"it goes on after its {frames} frames")

    check_clip((frames, len(body_of_id), JOINTS), source)
    positions = np.zeros((frames, len(body_of_id), JOINTS, 3), np.float32)
    if places:
        values = np.loadtxt(joint_lines, np.float32, usecols=(0, 1, 2), comments=None).reshape(-1, JOINTS, 3)
        positions[tuple(np.transpose(places))] = np.where(np.abs(values) < _FARTHEST, values, 0)
    return positions


def _without_ghosts(bodies: np.ndarray) -> np.ndarray:
    """From (frames, bodies, joints, 3). One is always kept, since somebody who lies down looks like a ghost too."""
    if bodies.shape[1] <= 1:
        return bodies
    present = np.asarray(bodies.any((2, 3)))  # (frames, bodies)
    frames_present = present.sum(0)
    width = np.ptp(bodies[..., 0], axis=2)
    height = np.ptp(bodies[..., 1], axis=2)
    frames_wide = (present & (width > _GHOST_WIDTH * height)).sum(0)
    is_real = (frames_present > _GHOST_FRAMES) & (frames_wide < _GHOST_SHARE * frames_present)
    if not is_real.any():
        is_real[frames_present.argmax()] = True
    return bodies[:, is_real]
