"""The default weights' training data: the table of labels, and the corpus that is pooled from it."""

import shutil
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import stgcn
from stgcn.datasets.reading import opened
from stgcn.errors import InputError
from stgcn.figure.body import ANKLES, ELBOWS, HEAD, HIPS, KNEES, SHOULDERS, WRISTS, Bone, body, yawed
from stgcn.labels import UNKNOWN
from stgcn.skeleton.catalogue import get_layout
from tools import build_weights
from tools.corpus import calibration, finders, footage, stills
from tools.corpus.choosing import chosen
from tools.corpus.grafts import with_arms_of
from tools.corpus.kinds import KINDS
from tools.corpus.labels import ACTIONS, LABELS, TABLE, action_of
from tools.corpus.motion import Motion, stretches
from tools.corpus.pool import real_motions, sampling_weights, studio_motions
from tools.corpus.synthetic import Inventor
from tools.corpus.trials import COLLECTIONS, Trial
from tools.corpus.views import PLAIN, VIEWS


@pytest.fixture(scope="module")
def studio(data):
    return studio_motions(data)


def filmed(action, points, name="clip#1", share=1.0):
    """A performance from the side, as a person of a real video."""
    flat = points[..., [2, 1, 0]] * (1, 1, 0)
    return Motion(action, flat, footage.SOURCE, "recording", name, share)


def performed(action, seed=0):
    return getattr(Inventor(np.random.default_rng(seed)), action)()


@pytest.mark.parametrize("benchmark", ["nw-ucla", "penn-action", "utd-mhad"])
def test_no_test_clip_of_a_benchmark_is_trained_on_nor_a_copy_of_one(studio, data, benchmark):
    used = {motion.name.split("/")[1] for motion in studio if motion.source == benchmark}
    with opened(data / "benchmarks" / f"{benchmark}.tar.xz") as store:
        digests = dict(zip(store.names, store.digests))
        assert len(used) > 300 and not {digests[name] for name in used} & set(store.digests[store.splits == "test"])


def test_each_label_is_drawn_at_its_share(studio):
    totals = Counter()
    for motion, weight in zip(studio, sampling_weights(studio)):
        totals[motion.action] += weight
    assert {label: totals[label] for label in LABELS} == pytest.approx({label: TABLE[label].share for label in LABELS})


def test_a_video_weighs_the_same_in_any_number_of_pieces():
    standing = performed("standing")
    short = filmed("walking", standing[:40], "short#1")
    long = filmed("walking", np.tile(standing, (3, 1, 1)), "long#1")
    pieces = real_motions([short, long])
    first, *others = sampling_weights(pieces)
    assert len(others) > 10 and sum(others) == pytest.approx(first)


def test_every_source_in_the_tables_gives_clips(studio):
    for action in ACTIONS:
        sources = Counter(motion.source for motion in studio if motion.action == action.name)
        assert sources["synthetic"] == action.synthetic
        assert set(action.recorded) <= set(sources), action.name
        if getattr(action, "mocap", None) or getattr(action, "described_as", None):
            assert set(COLLECTIONS) & set(sources), action.name


@pytest.mark.parametrize("field", ["recorded", "footage"])
def test_no_class_of_a_dataset_is_claimed_twice(field):
    claims = [
        (source, name) for action in ACTIONS for source, names in getattr(action, field).items() for name in names
    ]
    assert len(claims) == len(set(claims))


@pytest.mark.parametrize(
    ("dataset", "name", "action"),
    [
        ("ucf101", "GolfSwing", "golf_swing"),
        ("kinetics", "tap dancing", "dancing"),
        ("jhmdb", "push", "pushing"),
        ("ut-interaction", "push", "shoving"),
        ("ucf101", "Knitting", "knitting"),
        ("mine", "Push Up", "push_up"),
        ("ucf101", "WallPushups", None),
        ("kinetics", "belly dancing", None),
    ],
)
def test_a_class_of_real_video_is_a_label_a_kind_or_too_like_a_label_to_use(dataset, name, action):
    assert action_of(dataset, name) == action


def test_the_tables_describe_the_shipped_weights():
    description = stgcn.Model.load().description
    assert description.labels == (*LABELS, UNKNOWN) and len(LABELS) == 36
    assert {kind.name for kind in KINDS} < set(description.kinds) and set(description.kinds.values()) == {UNKNOWN}
    assert description.counted == tuple(label for label in LABELS if TABLE[label].repeats)


def test_a_plank_is_not_lying():
    for seed in range(10):
        plank = Trial("cmu", "1", "1", performed("plank", seed), description="", category="", segments=[])
        assert finders.lying(plank) == []
    assert finders.lying(replace(plank, points=body(60, pitch=-1.57)))


def test_a_fall_is_learned_only_from_pieces_in_which_the_person_goes_down():
    tipping = np.interp(np.arange(200), (150, 175), (0, 1.5))
    starts = [
        int(piece.name.partition("@")[2]) for piece in footage.pieces_of(filmed("falling", body(200, pitch=tipping)))
    ]
    assert starts and min(starts) > 90
    lying = body(60, pitch=1.5)
    lying[30, HIPS] = np.nan
    assert footage.pieces_of(filmed("falling", lying)) == []


def test_a_still_posture_is_cut_from_the_end_of_an_action():
    seated = np.interp(np.arange(90), (30, 60), (0, 1))
    points = body(90, thigh=Bone(swing=1.5 * seated, spread=0.05))
    found = {still.action: still.points for still in stills.motions(filmed("sitting_down", points))}
    assert np.allclose(found["standing"], filmed("", points[:1]).points)
    assert np.allclose(found["sitting"], filmed("", points[-1:]).points)
    assert not list(stills.motions(filmed("archery", points)))


def test_the_weight_of_a_video_goes_to_the_person_who_does_the_action():
    bystander = filmed("squat", performed("standing"), "clip#1", share=0.6)
    athlete = filmed("squat", performed("squat"), "clip#2", share=0.2)
    alone = filmed("squat", performed("standing"), "other#1", share=0.5)
    shares = [piece.share for piece in chosen([bystander, athlete, alone], stgcn.Model.load())]
    assert shares[1] > 5 * shares[0] and shares[0] + shares[1] == pytest.approx(0.8) and shares[2] == pytest.approx(0.5)


def test_calibration_softens_scores_that_are_often_wrong_and_ranks_an_action_over_its_lead_in():
    shipped = stgcn.Model.load()
    rows = (*shipped.labels, *shipped.description.kinds)
    trained = stgcn.Model.untrained(shipped.description.model_copy(update={"labels": rows, "kinds": {}}))
    trained.network.load_state_dict(shipped.network.state_dict())

    def fitted(truths):
        people = [filmed(truth, performed("squat", seed), f"{seed}#1") for seed, truth in enumerate(truths)]
        people += [filmed("running", performed("running", seed), f"run{seed}#1") for seed in range(2)]
        people += [filmed("unseen", performed("drills", seed), f"drill{seed}#1") for seed in range(3)]
        return calibration.fit(trained, people)

    right = fitted(["squat"] * 12)
    assert right.temperature < 1 < fitted(["squat", "waving"] * 6).temperature
    salience = right.described(shipped.description).salience
    assert salience["standing"] < salience["running"] < 1


def test_a_build_without_videos_is_refused_at_once(tmp_path):
    with pytest.raises(InputError, match="too few videos"):
        build_weights.build(tmp_path, tmp_path / "run", steps=8)


def test_each_view_of_a_video_shows_its_person_as_it_should(jacks):
    heads = {}
    for view in VIEWS:
        (tracks,) = footage.tracks_in([jacks], view)
        (track,) = tracks.people.values()
        heads[view.name] = np.median(track.keypoints[:, 0, 0, :2], axis=0)
        ankle_seen = track.seen[:, 0, track.layout.joints.index("left_ankle")].mean() > 0.5
        assert ankle_seen == (view.height_kept == 1)
    x, y = heads[PLAIN.name]
    assert heads["mirrored"] == pytest.approx((426 - x, y), abs=4)
    assert heads["shrunk"] == pytest.approx(((426 - x) / 2, y / 2), abs=8)


def test_the_build_reads_only_training_videos_and_gives_weights_that_classify(
    studio, data, jacks, tmp_path, monkeypatch, caplog
):
    few = list({motion.action: motion for motion in studio}.values())
    monkeypatch.setattr(build_weights, "studio_motions", lambda data: few)
    monkeypatch.setattr(build_weights, "_one_in", lambda count, name: name in ("knitting", "ucf101/JumpingJack/b"))
    clips = "train/JumpingJack/a_1.mp4", "train/JumpingJack/b_1.avi", "train/Knitting/c_1.mp4", "val/Rafting/d_1.mp4"
    for clip in clips:
        (tmp_path / "footage/ucf101" / clip).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(jacks, tmp_path / "footage/ucf101" / clip)
    (tmp_path / "footage/ucf101/train/Knitting/broken_1.mp4").write_bytes(b"not a video")

    weights = build_weights.build(tmp_path, tmp_path / "run", steps=8)
    recognizer = stgcn.Recognizer(weights)
    kinds = recognizer.model.description.kinds
    assert "knitting" in kinds and "rafting" not in kinds and "broken_1.mp4" in caplog.text
    assert "knitting" not in stgcn.Model.load(tmp_path / "run/first/training").labels
    assert sum(recognizer.classify(jacks).scores.values()) == pytest.approx(1, abs=0.01)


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
