"""What a layout's joints are for. The usual names say so, in `joints.yaml`, unless the layout says otherwise."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path

import yaml

Joints = tuple[int, ...]


@dataclass(frozen=True)
class Anatomy:
    """Groups of joints, by index. Any may be empty: a tail has no shoulders."""

    centre: Joints = ()
    """Each frame is centred on these, or on all joints where none of them is seen."""
    scale: Joints = ()
    """A body's size is measured on these."""
    left: Joints = ()
    right: Joints = ()
    head: Joints = ()
    """The point that stands for the head."""
    face: Joints = ()
    """Every point above the neck."""
    shoulders: Joints = ()
    hips: Joints = ()
    knees: Joints = ()
    arms: Joints = ()
    """From the elbow on."""
    legs: Joints = ()
    """From the knee on."""
    extremities: Joints = ()
    """Wrists, hands, ankles and feet, which a pose estimator places least well."""


GROUPS = tuple(field.name for field in fields(Anatomy))


@dataclass(frozen=True)
class JointKind:
    """An entry of `joints.yaml`, which explains the fields."""

    part: str = "torso"
    groups: Sequence[str] = ()
    place: Sequence[float] | None = None
    made_from: Sequence[Sequence[str]] = ()
    at_least: float = 1.0


@cache
def _usual_kinds() -> dict[str, JointKind]:
    table = yaml.safe_load(Path(__file__).with_name("joints.yaml").read_text(encoding="utf-8"))
    return {name: JointKind(**entry) for name, entry in table.items()}


def side_of(joint: str) -> str | None:
    return next((side for side in ("left", "right") if side in joint), None)


def kind_of(joint: str) -> JointKind:
    """What the name means. Of a name like `left_wrist_marker` or `lwrist2`, only the part and the groups are known."""
    kinds = _usual_kinds()
    name = joint.replace("left", "").replace("right", "").strip("_")
    if name in kinds:
        return kinds[name]
    for word in re.findall(r"[a-z]+", name):
        for known in word, re.sub(r"^[lr]", "", word):
            if known in kinds:
                return JointKind(kinds[known].part, kinds[known].groups)
    return JointKind()


def usual_anatomy(joints: Sequence[str]) -> dict[str, list[str]]:
    """Each group's joints, for a layout that does not state them."""
    groups: dict[str, list[str]] = {group: [] for group in GROUPS}
    groups["scale"] = list(joints)
    for joint in joints:
        for group in kind_of(joint).groups:
            groups[group].append(joint)
        if side := side_of(joint):
            groups[side].append(joint)
    return groups


def usual_parts(joints: Sequence[str]) -> dict[str, list[str]]:
    """Each body part's joints, for a layout that does not state them."""
    parts: dict[str, list[str]] = {}
    for joint in joints:
        part = kind_of(joint).part
        if part in ("arm", "leg"):
            side = side_of(joint)
            part = f"{side}_{part}" if side else "torso"
        parts.setdefault(part, []).append(joint)
    return parts


def usual_mirror(joints: Sequence[str]) -> list[list[str]]:
    """The pairs whose names differ only by their side."""
    pairs = [[joint, joint.replace("left", "right")] for joint in joints if side_of(joint) == "left"]
    return [[left, right] for left, right in pairs if right in joints]
