"""Layouts, resampling, windows and inferred bones."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import stgcn
from stgcn.errors import StgcnError
from stgcn.graph.fixed import hops
from stgcn.skeleton.catalogue import built_in, get_layout
from stgcn.skeleton.conversion import conversion
from stgcn.skeleton.sequence import Skeletons
from stgcn.windows.bank import Bank
from stgcn.windows.sampling import Window
from tests.support import BODY


@pytest.mark.parametrize("layout", built_in().values(), ids=built_in())
def test_every_layout_is_a_symmetric_tree_that_converts_to_the_common_joints(layout):
    assert len(layout.bones) == len(layout) - 1 and np.isfinite(hops(layout)).all()
    assert {(layout.mirrored[a], layout.mirrored[b]) for a, b in layout.bones} == set(layout.bones)
    assert conversion(layout, BODY).shares.sum(1) == pytest.approx(1)


def test_conversion_goes_by_name_and_is_refused_by_name():
    penn = Skeletons.of(np.arange(1.0, 27).reshape(1, 1, 13, 2), get_layout("penn13"))
    assert penn.converted(BODY).keypoints[0, 0, 1].tolist() == [5, 6, 1]  # Penn Action lists the right shoulder first
    with pytest.raises(StgcnError, match=r"openpose25 cannot be converted to ntu25.*left_hand"):
        conversion(get_layout("OpenPose-25"), get_layout("ntu25"))


def test_a_layout_file_as_windows_saves_it(tmp_path):
    text = "Joints: [Nose, Left Paw, right-paw]\r\n\r\nBones:\r\n\t- [left paw, nose]\r\n\t- [RIGHT_PAW, nose]\r\n"
    for encoding in "utf-8-sig", "utf-16":
        (tmp_path / "cat.yaml").write_bytes(text.encode(encoding))
        layout = get_layout(tmp_path / "cat.yaml")
        assert (layout.joints, layout.bones, layout.mirrored) == (
            ("nose", "left_paw", "right_paw"),
            ((1, 0), (2, 0)),
            [0, 2, 1],
        )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("joints: [a, b]\nbone: []", "did you mean 'bones'"),
        ("joints: [aa, b]\nbones: [[aaa, b]]", "did you mean 'aa'"),
        ("joints: [a, A]", "twice"),
        ("[", "YAML"),
    ],
)
def test_a_wrong_layout_file_is_explained(tmp_path, text, words):
    (tmp_path / "bad.yaml").write_text(text)
    with pytest.raises(StgcnError, match=rf"bad\.yaml.*{words}"):
        get_layout(tmp_path / "bad.yaml")


def moving(times):
    """Every joint at x = 1 + time."""
    return Skeletons(np.ones((len(times), 1, 13, 3)) + np.multiply.outer(times, (1, 0, 0))[:, None, None], times, BODY)


@given(st.lists(st.floats(0.005, 0.4), min_size=1, max_size=40))
def test_resampling_keeps_steady_motion_exact(steps):
    regular = moving(np.cumsum([0, *steps])).regular()
    assert regular.seen.all() and regular.keypoints[:, 0, 0, 0] == pytest.approx(1 + regular.times, abs=1e-4)


def test_nothing_is_made_up_across_a_long_gap():
    regular = moving(np.array([0, 0.1, 0.2, 1.2, 1.3])).regular()
    assert regular.seen[:7].all() and not regular.seen[7:36].any() and regular.seen[36:].all()


@given(
    st.lists(st.integers(1, 200), min_size=1, max_size=6),
    st.sampled_from(["seconds", "whole_clip"]),
    st.integers(0, 99),
)
def test_windows_hold_only_their_own_clip_in_order(lengths, sampling, seed):
    bank = Bank.of([moving(100 * i + np.arange(length) / 30) for i, length in enumerate(lengths)])
    positions = Window(sampling=sampling).random(bank.frames, 0.3, 1.0, np.random.default_rng(seed))
    windows = bank.gather(np.arange(len(lengths)), positions, 2)
    assert not windows[:, 1].any() and windows[:, 0, 0, :, 2].all()
    for i, window in enumerate(windows[:, 0, :, 0]):
        x = window[window[:, 2] > 0, 0] - 1 - 100 * i
        assert x.min() > -1e-3 and x.max() < lengths[i] / 30 and (x.diff() > -1e-3).all()


def test_a_short_clip_is_padded_and_not_stretched():
    window = Window()
    frames = Bank.of([moving(np.arange(31) / 30)]).gather(
        np.zeros(1, int), window.positions(np.zeros(1), np.array([30.0])), 1
    )
    assert torch.allclose(frames[0, 0, :17, 0, 0], 1 + torch.arange(17) / 16) and not frames[0, 0, 17:].any()


@pytest.mark.parametrize("name", ["nw-ucla", "utd-mhad"])
def test_withheld_bones_are_recovered(data, tmp_path, name):
    known = stgcn.preprocess(data / "benchmarks" / f"{name}.tar.xz", tmp_path / "known")
    for clip in np.flatnonzero(known.splits == "train"):
        (tmp_path / "bare" / str(known.targets[clip])).mkdir(parents=True, exist_ok=True)
        np.save(
            tmp_path / "bare" / str(known.targets[clip]) / f"{clip}.npy", known.skeletons(clip).keypoints[:, 0, :, :3]
        )
    inferred = stgcn.preprocess(tmp_path / "bare", tmp_path / "inferred", layout="auto").layout
    assert len({*map(frozenset, inferred.bones)} & {*map(frozenset, known.layout.bones)}) >= 17
