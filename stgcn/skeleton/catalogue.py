"""Finding a layout: by its built-in name, in a user's file, or from a number of joints."""

import re
from functools import cache
from pathlib import Path

import yaml

from stgcn.errors import InputError, UsageError, nearest
from stgcn.files import PathLike
from stgcn.skeleton.layout import Layout
from stgcn.text_files import read_yaml

AUTO = "auto"
"""In place of a layout: the joints are numbered, and the bones are inferred."""
_USUAL = {17: "coco17"}  # so much the commonest of its size that it need not be named


@cache
def built_in() -> dict[str, Layout]:
    described = yaml.safe_load(Path(__file__).with_name("layouts.yaml").read_text(encoding="utf-8"))
    return {name: Layout.from_dict(name, description) for name, description in described.items()}


def get_layout(layout: Layout | PathLike) -> Layout:
    """A layout from its built-in name or its YAML file."""
    if isinstance(layout, Layout):
        return layout
    name = re.sub(r"[\s_-]", "", str(layout).lower())
    if name in built_in():
        return built_in()[name]
    path = Path(str(layout))
    if not path.is_file():
        raise UsageError(f"{layout}: neither a layout file nor a layout's name; {nearest(name, built_in())}")
    try:
        return Layout.from_dict(path.stem, read_yaml(path))
    except ValueError as error:
        raise InputError(path, str(error)) from None


def layouts_with(joints: int) -> list[Layout]:
    """The built-in layouts with this many joints."""
    return [layout for layout in built_in().values() if len(layout) == joints]


def layout_for(joints: int, given: Layout | PathLike | None, source: object) -> Layout:
    """The layout of data that says only how many joints it has. It is never guessed between two likely ones."""
    if given == AUTO:
        return Layout.from_dict(f"auto{joints}", {"joints": [f"joint_{number + 1}" for number in range(joints)]})
    given = given or _USUAL.get(joints)
    if given is not None:
        layout = get_layout(given)
        if len(layout) != joints:
            raise InputError(source, f"has {joints} joints, but layout {layout.name} has {len(layout)}")
        return layout
    fitting = layouts_with(joints)
    if len(fitting) == 1:
        return fitting[0]
    choices = " or ".join(f"--layout {layout.name}" for layout in fitting) or "--layout FILE.yaml"
    raise InputError(source, f"say which {joints} joints these are, with {choices} (--layout auto infers bones)")
