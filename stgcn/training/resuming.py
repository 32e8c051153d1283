"""Holding a resumed run to the data, weights and settings that it was started with."""

import hashlib
import json
from pathlib import Path

from stgcn.datasets.store import Store
from stgcn.errors import InputError
from stgcn.files import PathLike, sha256, write_text
from stgcn.network.model import Model
from stgcn.settings import Settings
from stgcn.training.config import Chosen, Config, read_config
from stgcn.training.joints import can_be_cut
from stgcn.training.recipe import steps_per_epoch
from stgcn.training.run import Run
from stgcn.training.usable import UsableClips


class _Origin(Settings):
    """What a run was started from. Runs of format 1 have none."""

    data: dict[str, str]
    """A digest of each aspect of the store."""
    weights: str | None = None
    weights_sha256: str | None = None


def record_start(run: Run, store: Store, weights: PathLike | None, config: Config) -> None:
    origin = _Origin(data=_aspects(store))
    if weights is not None:
        file = _file_of(weights)
        origin = _Origin(data=origin.data, weights=str(file.absolute()), weights_sha256=sha256(file))
    write_text(run.origin, json.dumps(origin.model_dump(), indent=1))
    run.write_config(config)


def resumed_store(run: Run, given: Store, source: object) -> Store:
    """The store to go on with: `given`, which was read from `source`, or the run's own if that stands for it."""
    if origin := _read_origin(run):
        _check_aspects(run, origin.data, given, source)
        return given
    if not Store.is_at(run.data):
        return given  # the checkpoint's digest is all that there is to check it against

    # The release that started the run saw other keypoints in the same footage, so there only the names can be compared.
    own = Store.open(run.data)
    aspects = _aspects(own)
    comparable = ("names" if own.timed else "clips", "labels", "splits")
    _check_aspects(run, {aspect: aspects[aspect] for aspect in comparable}, given, source)
    return own


def resumed_weights(run: Run, given: PathLike | None) -> PathLike | None:
    """The weights that the run was started from. They need not be `given` again."""
    origin = _read_origin(run)
    if origin is None:
        return given
    if origin.weights is None:
        if given is not None:
            raise InputError(run.folder, "was started without --weights; resume it as it was")
        return None
    weights = origin.weights if given is None else given
    if not Path(weights).exists() or sha256(_file_of(weights)) != origin.weights_sha256:
        raise InputError(run.folder, f"was started from the --weights that were at {origin.weights}; pass those")
    return weights


def resumed_settings(run: Run, store: Store, chosen: Chosen, weights: PathLike | None) -> Chosen:
    """The run's settings, which those `chosen` now must agree with."""
    recorded = read_config(run.config)
    asked = {key: value for key, value in chosen.items() if value is not None}
    if "epochs" in asked:
        asked.pop("steps", None)  # `epochs` overrules it

    if "joints" not in recorded:  # format 1 always cut footage, and turned epochs into the first fit's steps
        if weights is None and can_be_cut(store, recorded):
            recorded["joints"] = "body13"
        if "epochs" in asked:
            per_epoch = steps_per_epoch(len(UsableClips.of(store).labelled), Config(**recorded).batch)
            asked["steps"] = asked.pop("epochs") * per_epoch

    if "tune" not in recorded:  # nor did it fit a head alone, or learn `unknown`
        recorded |= {"tune": "network", "open_set": False}
    asked = {key: value for key, value in asked.items() if value != "auto" or key not in ("tune", "open_set")}

    before = Config(**recorded)
    if changed := [key for key, value in asked.items() if getattr(before, key) != value]:
        raise InputError(run.folder, f"was started with another {', '.join(changed)}; resume it as it was")
    return recorded


def _read_origin(run: Run) -> _Origin | None:
    if not run.origin.exists():
        return None
    try:
        return _Origin.parse(json.loads(run.origin.read_bytes()), run.origin)
    except ValueError:
        raise InputError(run.origin, "damaged; delete it to resume with fewer checks") from None


def _file_of(weights: PathLike) -> Path:
    return Path(Model.load(weights).source)


def _aspects(store: Store) -> dict[str, str]:
    """Digests of what a store holds. Runs keep them, so neither the keys nor the contents may change."""
    contents = {
        "clips": store.digests.tolist(),
        "names": store.names.tolist(),
        "labels": [store.labels[target] if target >= 0 else None for target in store.targets],
        "splits": store.splits.tolist(),
        "groups": store.groups.tolist(),
        "odds": store.weights.tolist(),
        "layout": [store.layout.joints, store.layout.bones, store.layout.anatomy.centre, store.layout.anatomy.scale],
        "timing": [store.timed, store.frames.tolist()],
    }
    if store.recordings:
        contents["background"] = [store.partly_labelled, [recording.rows for recording in store.recordings]]
    return {aspect: hashlib.sha256(json.dumps(content).encode()).hexdigest() for aspect, content in contents.items()}


def _check_aspects(run: Run, expected: dict[str, str], given: Store, source: object) -> None:
    found = _aspects(given)
    for aspect, digest in expected.items():
        if found.get(aspect) != digest:
            advice = "give the data and the options that it was started with"
            if Store.is_at(run.data):
                advice += f", or its own copy, {run.data}"
            raise InputError(run.folder, f"was started on other data than {source}, in its {aspect}; {advice}")
