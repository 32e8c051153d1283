"""Layouts: which joints a skeleton has and how they connect. Layouts convert to each other by joint name."""

import re
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from stgcn.errors import StgcnError, UsageError, nearest
from stgcn.files import PathLike, read_yaml
from stgcn.limits import check_limit

# A joint that the source lacks is the mean of the first of these groups that it has.
_STAND_INS: dict[str, list[tuple[str, ...]]] = {
    "head": [("nose", "left_ear", "right_ear"), ("nose",)],
    "neck": [("left_shoulder", "right_shoulder")],
    "upper_neck": [("left_shoulder", "right_shoulder", "left_ear", "right_ear")],
    "pelvis": [("left_hip", "right_hip")],
    "spine": [("left_shoulder", "right_shoulder", "left_hip", "right_hip")],
    "left_hand": [("left_index", "left_pinky")],
    "right_hand": [("right_index", "right_pinky")],
}
_PART_WORDS = {
    "head": "head|nose|eye|ear$|mouth|upper_neck",
    "left_arm": "left_(elbow|wrist|hand|thumb|index|pinky)",
    "right_arm": "right_(elbow|wrist|hand|thumb|index|pinky)",
    "left_leg": "left_(knee|ankle|foot|heel|.*toe)",
    "right_leg": "right_(knee|ankle|foot|heel|.*toe)",
    "torso": "",
}


@dataclass(frozen=True)
class Layout:
    """Named joints. The other fields hold joint indices; a bone is (child, parent)."""

    name: str
    joints: tuple[str, ...]
    bones: tuple[tuple[int, int], ...] = ()
    mirror_pairs: tuple[tuple[int, int], ...] = ()
    parts: tuple[tuple[str, tuple[int, ...]], ...] = ()

    @classmethod
    def from_dict(cls, name: str, description: dict[str, Any]) -> "Layout":
        """Build from the form that a layout file has; a ValueError says what is wrong with it."""
        keys = ("name", "joints", "bones", "mirror", "parts")
        for key in description.keys() - set(keys):
            raise ValueError(f"unknown key '{key}'; {nearest(key, keys)}")
        listed = description.get("joints")
        if not isinstance(listed, list) or len(listed) < 2:
            raise ValueError("'joints' must list at least two joint names")
        check_limit("joints", len(listed), name)
        joints = tuple(_joint_name(joint) for joint in listed)
        if len(set(joints)) < len(joints):
            raise ValueError(f"the joint '{max(joints, key=joints.count)}' is listed twice")

        def index(joint: object) -> int:
            if _joint_name(joint) not in joints:
                raise ValueError(f"'{joint}' is not in 'joints'; {nearest(str(joint), joints)}")
            return joints.index(_joint_name(joint))

        def pairs(key: str) -> tuple[tuple[int, int], ...]:
            given = description.get(key) or []
            found = [list(pair) for pair in given.items()] if isinstance(given, dict) else given
            if not isinstance(found, list) or any(not isinstance(pair, list) or len(pair) != 2 for pair in found):
                raise ValueError(f"'{key}' must list pairs of joints, such as [wrist, elbow]")
            return tuple(sorted((index(a), index(b)) for a, b in found))

        sides = [(i, joint.replace("left", "right")) for i, joint in enumerate(joints) if "left" in joint]
        mirror = pairs("mirror") or tuple((i, joints.index(other)) for i, other in sides if other in joints)
        parts = description.get("parts") or _parts_by_name(joints)
        if not isinstance(parts, dict) or not all(isinstance(group, list) and group for group in parts.values()):
            raise ValueError("'parts' must give each part a list of joints")
        groups = tuple((str(part), tuple(map(index, group))) for part, group in parts.items())
        return cls(str(description.get("name", name)), joints, pairs("bones"), mirror, groups)

    def to_dict(self) -> dict[str, Any]:
        def named(groups: Any) -> list[list[str]]:
            return [[self.joints[i] for i in group] for group in groups]

        return {
            "name": self.name,
            "joints": list(self.joints),
            "bones": named(self.bones),
            "mirror": named(self.mirror_pairs),
            "parts": dict(zip(dict(self.parts), named(dict(self.parts).values()))),
        }

    def __len__(self) -> int:
        return len(self.joints)

    def find(self, *words: str) -> list[int]:
        """The joints with any of these words in their name."""
        return [i for i, joint in enumerate(self.joints) if any(word in joint for word in words)]

    @cached_property
    def parents(self) -> list[int]:
        """Each joint's parent; a root is its own."""
        parent = dict(self.bones)
        return [parent.get(i, i) for i in range(len(self))]

    @cached_property
    def mirrored(self) -> list[int]:
        """Each joint's counterpart on the other side."""
        other = dict(self.mirror_pairs) | {b: a for a, b in self.mirror_pairs}
        return [other.get(i, i) for i in range(len(self))]

    def conversion_from(self, source: "Layout") -> np.ndarray:
        """A (our joints, source joints) matrix of averaging weights."""
        return _conversion(source, self)


@cache
def _conversion(source: Layout, target: Layout) -> np.ndarray:
    matrix = np.zeros((len(target), len(source)), np.float32)
    for row, joint in zip(matrix, target.joints):
        for group in [(joint,), *_STAND_INS.get(joint, [])]:
            if set(group) <= set(source.joints):
                row[[source.joints.index(name) for name in group]] = 1 / len(group)
                break
    if missing := [joint for joint, row in zip(target.joints, matrix) if not row.any()]:
        raise StgcnError(f"layout {source.name} cannot be converted to {target.name}: it has no {', '.join(missing)}")
    return matrix


def _joint_name(text: object) -> str:
    if isinstance(text, list | dict):
        raise ValueError("a joint's name must be plain text")
    return re.sub(r"[\s-]+", "_", str(text).strip().lower())


def _parts_by_name(joints: tuple[str, ...]) -> dict[str, list[str]]:
    parts: dict[str, list[str]] = {}
    for joint in joints:
        parts.setdefault(next(p for p, words in _PART_WORDS.items() if re.search(words, joint)), []).append(joint)
    return parts


@cache
def built_in() -> dict[str, Layout]:
    described = yaml.safe_load(Path(__file__).with_name("layouts.yaml").read_text(encoding="utf-8"))
    return {name: Layout.from_dict(name, description) for name, description in described.items()}


def get_layout(layout: "Layout | PathLike") -> Layout:
    """A layout from its built-in name or its YAML file."""
    if isinstance(layout, Layout):
        return layout
    if (name := re.sub(r"[\s_-]", "", str(layout).lower())) in built_in():
        return built_in()[name]
    path = Path(layout)
    if not path.is_file():
        raise UsageError(f"{layout}: neither a layout file nor a layout's name; {nearest(name, built_in())}")
    try:
        return Layout.from_dict(path.stem, read_yaml(path))
    except ValueError as error:
        raise StgcnError(f"{path}: {error}") from None


def layout_for(joints: int, given: "Layout | PathLike | None", source: object) -> Layout:
    """The layout of data that says only how many joints it has. It is never guessed between two."""
    if given == "auto":
        return Layout.from_dict(f"auto{joints}", {"joints": [f"joint_{i + 1}" for i in range(joints)]})
    if given is not None:
        layout = get_layout(given)
        if len(layout) != joints:
            raise StgcnError(f"{source}: has {joints} joints, but layout {layout.name} has {len(layout)}")
        return layout
    fitting = [layout for layout in built_in().values() if len(layout) == joints]
    if len(fitting) == 1:
        return fitting[0]
    choices = " or ".join(f"--layout {layout.name}" for layout in fitting) or "--layout FILE.yaml"
    raise StgcnError(f"{source}: say which {joints} joints these are, with {choices} (--layout auto infers bones)")
