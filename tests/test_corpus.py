"""The default weights' training data: the table of labels, and the corpus that is pooled from it."""

import numpy as np
import pytest

import stgcn
from stgcn.figure.body import ANKLES, ELBOWS, HEAD, HIPS, KNEES, SHOULDERS, WRISTS, Bone, body, yawed
from stgcn.labels import UNKNOWN
from stgcn.skeleton.catalogue import get_layout
from tests.support import ROOT
from tools.build_weights import description_changes
from tools.corpus import finders
from tools.corpus.grafts import with_arms_of
from tools.corpus.labels import ACTIONS, KINDS, LABELS, TABLE
from tools.corpus.motion import stretches
from tools.corpus.pool import pool
from tools.corpus.trials import COLLECTIONS, Trial


@pytest.fixture(scope="module")
def corpus(data, tmp_path_factory):
    return pool(data, tmp_path_factory.mktemp("pooled") / "corpus")


def kinds_of(names):
    return {name.partition(":")[2] for name in names}


def test_the_corpus_holds_out_whole_performers_and_kinds(corpus):
    known = corpus.targets < len(LABELS)
    test = corpus.splits == "test"
    tested_performers = set(corpus.groups[test & known])
    tested_kinds = kinds_of(corpus.names[test & ~known])
    assert tested_performers and not tested_performers & set(corpus.groups[~test])
    assert tested_kinds and not tested_kinds & kinds_of(corpus.names[~test & ~known])
    assert set(corpus.targets[~test]) == set(range(len(LABELS) + 1))


def test_each_label_is_drawn_at_its_share(corpus):
    training = corpus.splits == "train"
    totals = np.bincount(corpus.targets[training], corpus.weights[training])
    assert dict(zip(corpus.labels, totals)) == pytest.approx({name: label.share for name, label in TABLE.items()})


def test_every_source_in_the_table_gives_clips(corpus):
    for target, label in enumerate(TABLE.values()):
        sources = [name.partition("/")[0] for name in corpus.names[corpus.targets == target]]
        assert sources.count("synthetic") == label.synthetic
        assert sources.count("grafted") == label.grafts.count
        assert set(label.recorded) <= set(sources), label.name
        if label.mocap:
            assert set(COLLECTIONS) & set(sources), label.name
    assert kinds_of(corpus.names) == {"", *(kind.name for kind in KINDS)}


def test_no_class_of_a_dataset_is_claimed_twice():
    claims = [(source, name) for action in ACTIONS for source, names in action.recorded.items() for name in names]
    assert len(claims) == len(set(claims))


def test_the_table_describes_the_shipped_weights():
    model = stgcn.Model.load(ROOT / "weights" / "default.safetensors")
    assert model.labels == (*LABELS, UNKNOWN)
    for field, value in description_changes().items():
        assert getattr(model.description, field) == value


def test_the_figures_joints_are_those_of_body13():
    joints = get_layout("body13").joints
    assert joints[HEAD] == "head"
    pairs = {"shoulder": SHOULDERS, "elbow": ELBOWS, "wrist": WRISTS, "hip": HIPS, "knee": KNEES, "ankle": ANKLES}
    for name, pair in pairs.items():
        assert [joints[index] for index in pair] == [f"left_{name}", f"right_{name}"]


def test_stretches_are_the_runs_in_which_a_flag_holds():
    assert stretches(np.array([1, 1, 0, 0, 1, 0, 1], bool)) == [(0, 2), (4, 5), (6, 7)]


def test_grafted_arms_follow_the_torso_that_they_are_put_on():
    reaching = Bone(swing=1.5, spread=0.3)
    donor = yawed(body(3, arm=reaching, forearm=reaching), 2.0)
    grafted = with_arms_of(body(10, lean=0.6), donor)
    assert grafted == pytest.approx(body(10, arm=reaching, forearm=reaching, lean=0.6))


def test_sitting_down_is_found_where_it_happens_and_reversed_for_standing_up():
    seated = np.interp(np.arange(300), (100, 130), (0, 1))
    points = body(300, thigh=Bone(swing=1.5 * seated, spread=0.05))
    trial = Trial("cmu", "1", "1", points, description="sit on a chair", category="", segments=[])
    (down,) = finders.sitting_down(trial)
    (up,) = finders.rising_from_a_seat(trial)
    assert np.array_equal(down[[0, -1]], points[[0, -1]]) and len(down) < 90
    assert np.array_equal(up, down[::-1])
    assert finders.falls(trial) == []
