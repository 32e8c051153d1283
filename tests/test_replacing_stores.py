"""A store is replaced whole or not at all, and none is left mapped or lying in the cache."""

import os
import shutil
from contextlib import suppress
from itertools import count

import numpy as np
import pytest

import stgcn
from stgcn.datasets.reading import opened
from stgcn.datasets.store import Store
from stgcn.errors import StgcnError, WriteError
from stgcn.figure import moves
from tests.support import pixels


def arrays(folder, label, seconds, flip=1):
    (folder / label).mkdir(parents=True)
    np.save(folder / label / "a.npy", pixels(moves.waving, seconds) * (1, flip))
    return folder


def held(path):
    store = Store.open(path)
    return store.labels, len(store.rows)


@pytest.mark.parametrize("failure", [OSError(5, "Input/output error"), KeyboardInterrupt()])
def test_a_failure_at_any_step_of_overwriting_loses_nothing(tmp_path, failure):
    old, new, out = arrays(tmp_path / "old", "a", 1), arrays(tmp_path / "new", "b", 2), tmp_path / "out"
    for sound_steps in count():
        stgcn.preprocess(old, out, layout="body13", overwrite=True)
        (out / "notes.txt").write_text("mine")
        steps = count()

        def failing(function, steps=steps, sound_steps=sound_steps):
            def step(path, *arguments, **options):
                is_ours = str(path).startswith(str(out)) and "/." not in str(path)
                if (is_ours or function.__name__ == "replace") and next(steps) >= sound_steps:
                    raise failure
                return function(path, *arguments, **options)

            return step

        with pytest.MonkeyPatch.context() as patch, suppress(StgcnError, KeyboardInterrupt):
            for name in "replace", "rename", "unlink", "rmdir":
                patch.setattr(os, name, failing(getattr(os, name)))
            stgcn.preprocess(new, out, layout="body13", overwrite=True)
        assert held(out) == ((("b",), 60) if sound_steps else (("a",), 30))
        assert (out / "notes.txt").read_text() == "mine"
        if next(steps) <= sound_steps:
            break
    assert sorted(path.name for path in out.iterdir()) == ["keypoints.f32", "notes.txt", "stgcn-dataset.json"]


def test_an_unwritable_target_is_found_before_the_source_is_read(tmp_path):
    (tmp_path / "file").touch()
    (tmp_path / "damaged.pkl").write_text("junk")
    with pytest.raises(WriteError, match="file/out"):
        stgcn.preprocess(tmp_path / "damaged.pkl", tmp_path / "file/out")


def test_a_store_that_is_in_use_can_be_replaced_on_windows(tmp_path, windows_rule):
    in_use = stgcn.preprocess(arrays(tmp_path / "old", "a", 1), tmp_path / "out", layout="body13")
    new = arrays(tmp_path / "new", "b", 2, flip=-1)
    stgcn.preprocess(new, tmp_path / "out", layout="body13", overwrite=True).close()
    assert held(tmp_path / "out") == (("b",), 60) and len(in_use.rows) == 30
    in_use.close()
    stgcn.preprocess(new, tmp_path / "out", layout="auto", overwrite=True).close()
    shutil.rmtree(tmp_path / "out")


def test_a_dataset_read_for_one_use_leaves_nothing_in_the_cache_on_windows(tmp_path, cache, windows_rule):
    def refuse(store):
        view = store.skeletons(0)
        raise StgcnError(f"{len(view)} frames are too few")

    (tmp_path / "in/waving").mkdir(parents=True)
    np.save(tmp_path / "in/waving/a.npy", np.tile(pixels(moves.waving, 1), (1, 2, 1))[:, :17])
    before = set(cache.glob("scratch/*"))
    assert stgcn.evaluate(tmp_path / "in", up="minus_y").clips == 1
    with pytest.raises(StgcnError, match="too few"), opened(tmp_path / "in") as store:
        refuse(store)
    assert set(cache.glob("scratch/*")) == before
