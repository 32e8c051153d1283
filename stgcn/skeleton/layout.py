"""A layout: which joints a skeleton has, how they connect, and what they are for."""

import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

from stgcn.errors import nearest
from stgcn.limits import check_limit
from stgcn.skeleton.anatomy import GROUPS, Anatomy, Joints, usual_anatomy, usual_mirror, usual_parts

Pairs = tuple[tuple[int, int], ...]
_KEYS = ("name", "joints", "bones", "mirror", "parts", "anatomy")


@dataclass(frozen=True)
class Layout:
    """Named joints. The other fields hold joint indices; a bone is (child, parent)."""

    name: str
    joints: tuple[str, ...]
    bones: Pairs = ()
    mirror_pairs: Pairs = ()
    parts: tuple[tuple[str, Joints], ...] = ()
    anatomy: Anatomy = field(default_factory=Anatomy)

    @classmethod
    def from_dict(cls, name: str, description: dict[str, Any]) -> "Layout":
        """Build from the form that a layout file has; a ValueError says what is wrong with it."""
        _check_keys(description, _KEYS)
        joints = _joints(description.get("joints"), name)
        bones = _pairs(description.get("bones") or [], "bones", joints)
        mirror = _pairs(description.get("mirror") or usual_mirror(joints), "mirror", joints)

        parts = _groups(description.get("parts") or usual_parts(joints), "parts", joints)
        if not all(parts.values()):
            raise ValueError("'parts' must give each part a list of joints")

        stated = _groups(description.get("anatomy") or {}, "anatomy", joints)
        stated = {_plain_name(group): members for group, members in stated.items()}
        _check_keys(stated, GROUPS)
        anatomy = Anatomy(**(_groups(usual_anatomy(joints), "anatomy", joints) | stated))
        if len(anatomy.scale) < 2:
            raise ValueError("'scale' must list at least two joints")
        return cls(str(description.get("name", name)), joints, bones, mirror, tuple(parts.items()), anatomy)

    def to_dict(self) -> dict[str, Any]:
        """The form that a layout file has, with nothing left to be understood from the names."""

        def names(indices: Iterable[int]) -> list[str]:
            return [self.joints[index] for index in indices]

        return {
            "name": self.name,
            "joints": list(self.joints),
            "bones": [names(bone) for bone in self.bones],
            "mirror": [names(pair) for pair in self.mirror_pairs],
            "parts": {part: names(members) for part, members in self.parts},
            "anatomy": {group: names(members) for group, members in asdict(self.anatomy).items()},
        }

    def __len__(self) -> int:
        return len(self.joints)

    @cached_property
    def parents(self) -> list[int]:
        """Each joint's parent; a root is its own."""
        parent = dict(self.bones)
        return [parent.get(joint, joint) for joint in range(len(self))]

    @cached_property
    def mirrored(self) -> list[int]:
        """Each joint's counterpart on the other side."""
        other = dict(self.mirror_pairs) | {right: left for left, right in self.mirror_pairs}
        return [other.get(joint, joint) for joint in range(len(self))]


def from_version_1(description: dict[str, Any]) -> dict[str, Any]:
    """A layout as format 1 stored it, given the anatomy that its networks were trained with."""

    def containing(*words: str) -> list[str]:
        return [joint for joint in description["joints"] if any(word in joint for word in words)]

    anatomy = {
        "centre": containing("shoulder"),
        "shoulders": containing("left_shoulder", "right_shoulder"),
        "hips": containing("left_hip", "right_hip"),
    }
    return description | {"anatomy": anatomy}


def _check_keys(given: Iterable[str], known: tuple[str, ...]) -> None:
    for key in given:
        if key not in known:
            raise ValueError(f"unknown key '{key}'; {nearest(key, known)}")


def _plain_name(text: object) -> str:
    if isinstance(text, list | dict):
        raise ValueError("a joint's name must be plain text")
    return re.sub(r"[\s-]+", "_", str(text).strip().lower())


def _joints(listed: object, source: str) -> tuple[str, ...]:
    if not isinstance(listed, list) or len(listed) < 2:
        raise ValueError("'joints' must list at least two joint names")
    check_limit("joints", len(listed), source)
    joints = tuple(_plain_name(joint) for joint in listed)
    if len(set(joints)) < len(joints):
        raise ValueError(f"the joint '{max(joints, key=joints.count)}' is listed twice")
    return joints


def _index(joint: object, joints: tuple[str, ...]) -> int:
    name = _plain_name(joint)
    if name not in joints:
        raise ValueError(f"'{joint}' is not in 'joints'; {nearest(name, joints)}")
    return joints.index(name)


def _pairs(given: object, key: str, joints: tuple[str, ...]) -> Pairs:
    """From a list of pairs, or a mapping."""
    pairs = [list(pair) for pair in given.items()] if isinstance(given, dict) else given
    if not isinstance(pairs, list) or any(not isinstance(pair, list) or len(pair) != 2 for pair in pairs):
        raise ValueError(f"'{key}' must list pairs of joints, such as [wrist, elbow]")
    return tuple(sorted((_index(first, joints), _index(second, joints)) for first, second in pairs))


def _groups(given: object, key: str, joints: tuple[str, ...]) -> dict[str, Joints]:
    if not isinstance(given, dict) or not all(isinstance(members, list) for members in given.values()):
        raise ValueError(f"'{key}' must give each of its names a list of joints")
    return {str(group): tuple(_index(joint, joints) for joint in members) for group, members in given.items()}
