"""Whether a run fits only a head or trains the whole network, and whether it learns `unknown` unaided."""

from typing import Any

from stgcn.datasets.store import Store
from stgcn.errors import UsageError
from stgcn.network.model import Model
from stgcn.skeleton.layout import Layout
from stgcn.training.config import Chosen
from stgcn.training.fine_tuning import knows_many_actions
from stgcn.training.joints import shared_body
from stgcn.training.recipe import is_footage
from stgcn.training.usable import UsableClips
from stgcn.windows.sampling import Window

ONLY_FOR_THE_NETWORK = frozenset(
    "steps epochs batch optimizer learning_rate weight_decay label_smoothing dropout drop_path".split()
    + list(Window.model_fields)
)
"""The keys of a config that have no effect where the head alone is fitted."""

_FEW_CLIPS_A_CLASS = 12


def choose_method(
    store: Store, clips: UsableClips, chosen: Chosen, start: Model | None, layout: Layout, people: int
) -> dict[str, Any]:
    """The keys `open_set` and `tune`, with nothing left on `auto`."""
    if chosen.get("add"):
        if chosen.get("tune") == "network":
            raise UsageError(
                "--add keeps the old labels by leaving the network as it is, so it cannot take tune: network"
            )
        return {"open_set": False, "tune": "head"}

    can_be_open = is_footage(store, chosen) and layout.joints == shared_body().joints
    open_set = chosen.get("open_set", "auto")
    if open_set is True and not can_be_open:
        raise UsageError("open_set needs video, or --for-video, on the 13 joints of body13")
    open_set = can_be_open and open_set is not False

    head_can_do = open_set and knows_many_actions(start)
    if chosen.get("tune") == "head" and not head_can_do:
        raise UsageError("tune: head needs video, and a start that knows many actions, as the default weights do")
    needs_pairs = people > 1 and chosen.get("tune") != "head"
    tunes_the_head = head_can_do and not needs_pairs and _a_head_is_enough(store, clips, chosen)
    return {"open_set": open_set, "tune": "head" if tunes_the_head else "network"}


def _a_head_is_enough(store: Store, clips: UsableClips, chosen: Chosen) -> bool:
    """For a start that knows many actions. With a few clips, its head does about as well, far sooner."""
    if chosen.get("tune", "auto") != "auto":
        return bool(chosen["tune"] == "head")
    is_little = len(clips.labelled) <= _FEW_CLIPS_A_CLASS * len(clips.labels)
    asks_for_more = chosen.keys() & ONLY_FOR_THE_NETWORK
    return is_little and not (asks_for_more or len(clips.unlabelled) or store.recordings or store.dims == 3)
