"""Which of a dataset's joints are trained on.

Footage is cut to the 13 joints that all layouts of a body share: the shipped weights have those, so they can be
started from, and the result works on any tool's keypoints. It is not cut where that could lose what the classes
differ in.
"""

from typing import NamedTuple

import numpy as np

from stgcn.datasets.store import Store
from stgcn.skeleton.catalogue import built_in, get_layout
from stgcn.skeleton.conversion import conversion, converts
from stgcn.skeleton.layout import Layout
from stgcn.text import some
from stgcn.training.banks import bank_of
from stgcn.training.config import Chosen
from stgcn.training.details import classes_apart_in_details
from stgcn.training.examples import examples_of
from stgcn.training.recipe import is_footage

_MOST_NAMED = 24  # joints in one message


class JointChoice(NamedTuple):
    layout: Layout
    note: str = ""
    """What a user should be told about it."""


def shared_body() -> Layout:
    return get_layout("body13")


def can_be_cut(store: Store, chosen: Chosen) -> bool:
    """Whether `store` is footage with the shared joints among its own."""
    return is_footage(store, chosen) and converts(store.layout, shared_body())


def choose_joints(
    store: Store, labelled: np.ndarray, targets: np.ndarray, labels: tuple[str, ...], chosen: Chosen
) -> JointChoice:
    """As the key `joints` says; by default, from the `labelled` clips. `targets` indexes `labels` for every clip."""
    body = shared_body()
    wanted = chosen.get("joints", "auto")
    if can_be_cut(store, chosen) and len(store.layout) == len(body):
        return JointChoice(body)
    if wanted == "all":
        return JointChoice(store.layout)
    cut_to_body = wanted == "body13" or chosen.get("for_video", False)
    if not cut_to_body and not can_be_cut(store, chosen):
        return JointChoice(store.layout)

    if not cut_to_body and (reason := _reason_to_keep_all(store, labelled, targets, labels)):
        advice = "`joints: body13` in a config keeps only the body's, and starts from the default weights"
        return JointChoice(store.layout, f"Using all {len(store.layout)} joints, since {reason}; {advice}")
    return converted_joints(store.layout, body, advice="`joints: all` in a config keeps them")


def converted_joints(stored: Layout, layout: Layout, advice: str) -> JointChoice:
    """The choice of `layout` for data on `stored`, with a note of any joints that it loses."""
    shares = conversion(stored, layout).shares  # (new joints, stored joints)
    left_out = [joint for joint, column in zip(stored.joints, shares.T) if not column.any()]
    if not left_out:
        return JointChoice(layout)
    using = f"Using {len(layout)} joints ({some(layout.joints, _MOST_NAMED)}), made from the data's {len(stored)}"
    return JointChoice(layout, f"{using}. Left out: {some(left_out, _MOST_NAMED)}; {advice}")


def _reason_to_keep_all(store: Store, labelled: np.ndarray, targets: np.ndarray, labels: tuple[str, ...]) -> str | None:
    # Every estimator of bodies gives its ears and toes unasked. Other joints, such as fingers, are there on purpose.
    usual = {joint for layout in built_in().values() for joint in layout.joints}
    if own := [joint for joint in store.layout.joints if joint not in usual]:
        return f"the layout has some of its own ({some(own, 3)})"

    examples = examples_of(bank_of(store, store.layout), labelled, targets)
    if apart := classes_apart_in_details(examples, store.layout, shared_body()):
        return f"{some([labels[apart.first]])} and {some([labels[apart.second]])} differ most in {apart.joint}"
    return None
