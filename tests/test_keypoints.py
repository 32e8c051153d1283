"""Keypoints from other tools, however they are laid out, give what the clean ones give."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import stgcn
from stgcn.figure import moves
from stgcn.figure.body import body, turned
from stgcn.skeleton.catalogue import get_layout
from stgcn.skeleton.sequence import Skeletons
from stgcn.tracks.linking import link
from stgcn.tracks.main_people import main_people
from stgcn.tracks.upright import up_of
from tests.support import BODY, pixels

JACKS = pixels(moves.jumping_jacks, 2)
TIMES = np.arange(60) / 30


def scored(points, confidence=0.9):
    return np.concatenate([points, np.broadcast_to(confidence, points.shape[:-1])[..., None]], -1)


def on(layout, points):
    """Body13's points on another layout's joints. Those that it lacks are put near their neighbours."""
    named = dict(zip(BODY.joints, points.swapaxes(0, 1)))
    named["neck"] = (named["left_shoulder"] + named["right_shoulder"]) / 2
    named["pelvis"] = (named["left_hip"] + named["right_hip"]) / 2
    named["spine"] = (named["neck"] + named["pelvis"]) / 2
    layout = get_layout(layout)

    def place(joint):
        if layout.joints[joint] in named:
            return named[layout.joints[joint]]
        return named["head"] if joint in dict(layout.parts)["head"] else place(layout.parents[joint])

    return np.stack([place(joint) for joint in range(len(layout))], 1)


def pushed(recognizer, frames, **options):
    session = recognizer.session()
    return [session.push_keypoints(frame, number / 30, **options) for number, frame in enumerate(frames)][-1].people


def assert_same(result, expected):
    assert (result.label, len(result.people)) == (expected.label, len(expected.people))
    assert result.score == pytest.approx(expected.score, abs=0.01)


@pytest.fixture(scope="module")
def clean(recognizer):
    result = recognizer.classify(JACKS)
    assert result.label == "jumping_jacks"
    return result


@pytest.mark.parametrize("confidence", [0.001, 0.2, -1, np.nan])
def test_joints_that_an_estimator_only_guessed_are_unseen(recognizer, confidence):
    junk, hidden = scored(pixels(moves.standing, 2)), pixels(moves.standing, 2)
    junk[:, 9:, :2], junk[:, 9:, 2] = np.random.default_rng(0).uniform(0, 600, (60, 4, 2)), confidence
    hidden[:, 9:] = np.nan
    expected = recognizer.classify(hidden)
    assert expected.label == "standing"
    assert_same(recognizer.classify(junk), expected)
    assert_same(recognizer.classify(Skeletons(junk[:, None], TIMES, BODY)), expected)
    assert not pushed(recognizer, junk)[0].keypoints[9:].any()


def test_mediapipes_visibility_is_kept(recognizer):
    visibility = np.where(np.arange(33) >= 25, 0.01, 0.99)
    results = [
        SimpleNamespace(
            pose_landmarks=[[SimpleNamespace(x=x, y=y, visibility=v) for (x, y), v in zip(pose, visibility)]]
        )
        for pose in on("blazepose33", JACKS) / (640, 480)
    ]
    (person,) = recognizer.classify(results, size=(640, 480)).people
    assert person.skeletons.seen[:, 0].all(0).tolist() == (visibility > 0.5).tolist()


@pytest.mark.parametrize("layout", ["coco17", "openpose18", "openpose25", "blazepose33"])
@pytest.mark.parametrize("unseen", [["left_ear"], ["left_ear", "right_ear"], ["nose"]])
def test_the_head_is_made_from_what_is_seen_of_it(layout, unseen):
    layout, points = get_layout(layout), on(layout, JACKS)
    points[:, [layout.joints.index(joint) for joint in unseen]] = np.nan
    head = Skeletons.of(points[:, None], layout).converted(BODY).keypoints[:, 0, 0]
    assert head == pytest.approx(scored(JACKS[:, 0], 1), abs=1e-3)


def test_a_joint_at_the_origin_is_seen_but_one_left_at_zero_is_not():
    layout = get_layout("sbu15")
    points = on("sbu15", moves.squat(TIMES))[:, None]
    assert Skeletons.of(points - points[:, :, 2:3], layout).seen.all()
    points[:, :, 5] = -3
    assert np.flatnonzero(~Skeletons.of(points + 3, layout).seen.any((0, 1))).tolist() == [5]
    before_a_kinect = np.where(points == -3, 0, points + (0, -0.8, 3))
    assert not Skeletons.of(before_a_kinect, layout).seen[:, :, 5].any()


ORDERS = {
    "people first": lambda points: points[None],
    "two people first": lambda points: np.stack([points, np.zeros_like(points)]),
    "channels first": lambda points: points.transpose(2, 0, 1),
    "channels first, people last": lambda points: points.transpose(2, 0, 1)[..., None],
    "frames last": lambda points: points.transpose(1, 2, 0),
}


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("channels", [2, 3])
def test_any_toolkits_order_of_axes(recognizer, clean, order, channels):
    assert_same(recognizer.classify(ORDERS[order](scored(on("coco17", JACKS))[..., :channels])), clean)


@pytest.mark.parametrize("channels", [2, 3])
@pytest.mark.parametrize("other", [pixels(moves.waving, 2, x=700) * 0.8, np.zeros_like(JACKS)])
def test_two_people_and_two_channels_at_either_end(recognizer, channels, other):
    ours = scored(np.stack([JACKS, other], 1))[..., :channels]
    expected = recognizer.classify(ours)
    assert recognizer.classify(ours.transpose(3, 0, 2, 1)) == recognizer.classify(ours.swapaxes(0, 1)) == expected


def test_more_people_than_frames(recognizer):
    crowd = np.stack([JACKS[:12] + (400 * place, 0) for place in range(14)], 1)
    assert len(recognizer.classify(crowd).people) == len(recognizer.classify(crowd.swapaxes(0, 1)).people) == 14


def test_an_order_that_nothing_settles_is_asked_for(recognizer):
    same_everywhere = np.broadcast_to(JACKS[0], (9, 9, 13, 2))
    with pytest.raises(stgcn.StgcnError, match="order TMVC or MTVC"):
        recognizer.classify(same_everywhere)
    assert len(recognizer.classify(same_everywhere, order="mtvc").people) == 9


@given(st.integers(0, 999), st.integers(2, 4))
def test_people_in_any_order_in_each_frame_are_linked(seed, count):
    rng = np.random.default_rng(seed)
    people = np.stack([JACKS * (1 - place / 8) + (250 * place, 0) for place in range(count)], 1)
    shuffled = Skeletons.of(np.array([frame[rng.permutation(count)] for frame in people]), BODY)
    assert main_people(link(shuffled), shuffled, count).keypoints[..., :2] == pytest.approx(people, abs=1e-3)


def test_the_main_person_is_not_the_first_listed(recognizer, clean):
    bystander = pixels(moves.standing, 2) / 2 + (700, 0)
    frames = [
        [jack, other] if number % 3 else [other, jack] for number, (jack, other) in enumerate(zip(JACKS, bystander))
    ]
    result = recognizer.classify(np.array(frames))
    assert [person.label for person in result.people] == ["standing", "jumping_jacks"]
    assert (result.label, result.score) == (clean.label, clean.score)


def test_somebody_who_moves_up_the_list_when_another_leaves_keeps_their_id(recognizer):
    leaver = pixels(moves.standing, 2, x=420)
    frames = [[other, jack] if number < 30 else [jack] for number, (jack, other) in enumerate(zip(JACKS, leaver))]
    assert [len(person.skeletons) for person in recognizer.classify(frames).people] == [30, 60]


def test_a_users_own_tracks_stand_through_a_crossing():
    walkers = np.stack([JACKS + (5, 0) * np.arange(60)[:, None, None], JACKS[::-1] + (150, 0)], 1)
    assert np.stack([track.keypoints[:, 0, :, :2] for track in link(Skeletons.of(walkers, BODY))], 1) == pytest.approx(
        walkers, abs=1e-3
    )


SPACES = {
    "y up, metres": lambda x, y, z: (x, y, z + 3),
    "y up, near the origin": lambda x, y, z: (x, y, z + 0.4),
    "y down, centred": lambda x, y, z: (x, 0.9 - y, -z),
    "z up": lambda x, y, z: (x, -z, y),
    "z up, millimetres": lambda x, y, z: (1000 * x, -1000 * z, 1000 * y),
    "pixels and depth": lambda x, y, z: (300 + 150 * x, 400 - 150 * y, -150 * z),
    "pixels, y negated": lambda x, y, z: (300 + 150 * x, 150 * y - 400),
}


@pytest.mark.parametrize("space", SPACES)
@pytest.mark.parametrize("move", [moves.jumping_jacks, moves.squat, moves.waving])
def test_which_way_is_up_follows_from_the_body(recognizer, space, move):
    points = np.stack(SPACES[space](*move(TIMES).T)).T
    assert_same(recognizer.classify(points), recognizer.classify(pixels(move, 2)))


@pytest.mark.parametrize("heading", [0, 1.57, 3.14, 0.8])
def test_a_push_up_is_not_taken_for_standing_on_another_axis(heading):
    low = 0.5 - 0.5 * np.cos(np.pi * TIMES)
    points = body(60, (1.25 - 1.3 * low, 0.2), (1.25 + 0.2 * low, 0.0), pitch=1.15 + 0.22 * low)
    assert up_of([Skeletons.of(turned(points, heading, 2, 0)[:, None] + 2, BODY)], "clip") == "y"


def test_where_up_is_in_doubt_the_option_settles_it(recognizer, clean):
    from_the_bottom = JACKS * (1, -1) + (0, 480)
    with pytest.raises(stgcn.StgcnError, match="up minus_y or up y"):
        recognizer.classify(from_the_bottom)
    assert_same(recognizer.classify(from_the_bottom, up="y"), clean)
    assert recognizer.classify(from_the_bottom, up="-y").people[0].skeletons.keypoints[:, 0, :, :2] == pytest.approx(
        from_the_bottom
    )


@pytest.mark.parametrize("space", ["y up, metres", "y down, centred", "pixels, y negated"])
def test_pushed_keypoints_are_turned_upright_too(recognizer, space):
    points = np.stack(SPACES[space](*moves.jumping_jacks(TIMES).T)).T
    assert pushed(recognizer, points)[0].label == "jumping_jacks"


@pytest.mark.parametrize("size", [None, (640, 480)])
@pytest.mark.parametrize("first", ["one wrist", "junk"])
def test_a_weak_first_frame_settles_nothing(recognizer, size, first):
    frames = scored(on("coco17", JACKS) / (size or 1))
    if first == "junk":
        frames[0] = np.random.default_rng(0).random((17, 3)) * (*frames[0].max(0)[:2], 0.1)
    else:
        frames[0, np.arange(17) != 9] = 0
        frames[0, 9, 2] = 0.4
    (person,) = pushed(recognizer, frames, size=size)
    assert person.label == "jumping_jacks" and person.keypoints == pytest.approx(scored(on("coco17", JACKS))[-1])


def test_low_confidences_beside_fractions_are_not_depth(recognizer):
    confidence = np.where(np.arange(13) < 11, 0.45, 0.02)
    (person,) = recognizer.classify(scored(JACKS / (640, 480), confidence), size=(640, 480)).people
    assert person.skeletons.seen[:, 0].all(0).tolist() == (confidence > 0.25).tolist()


def test_seventeen_joints_are_cocos_unless_the_body_says_otherwise(recognizer, clean):
    for layout in "coco17", "h36m17":
        result = recognizer.classify(on(layout, JACKS))
        assert result.layout.name == layout
        assert_same(result, clean)
    with pytest.raises(stgcn.StgcnError, match=r"sbu15 or .*mpi15"):
        recognizer.classify(on("mpi15", JACKS))


CONTAINERS = {
    "gradient": lambda points: torch.tensor(points, requires_grad=True),
    "bfloat16": lambda points: torch.tensor(points - 256).bfloat16() + 0,
    "list of tensors": lambda points: list(torch.tensor(points, requires_grad=True)),
    "nested lists": lambda points: points.tolist(),
    "generator": lambda points: (pose for pose in points),
    "masked": lambda points: np.ma.array(points),
    "empty frames": lambda points: [
        [pose] if n % 9 != 4 else [[], None, np.zeros((0, 13, 2))][n % 3] for n, pose in enumerate(points)
    ],
    "frames of None": lambda points: [pose if number % 9 != 4 else None for number, pose in enumerate(points)],
}


@pytest.mark.parametrize("container", CONTAINERS)
def test_any_container_of_keypoints(recognizer, clean, container):
    assert_same(recognizer.classify(CONTAINERS[container](JACKS)), clean)
    assert pushed(recognizer, CONTAINERS[container](JACKS))[0].label == clean.label


def test_numbers_may_come_as_text(recognizer):
    assert recognizer.classify(JACKS[::2], fps="15", speed="1") == recognizer.classify(JACKS[::2], fps=15)


@pytest.mark.parametrize(
    ("keypoints", "options", "words"),
    [
        (None, {}, "array of numbers"),
        (7, {}, "array of numbers"),
        ({"a": 1}, {}, "array of numbers"),
        (JACKS[0], {}, "shape"),
        ([JACKS[0], JACKS[0, :5]], {}, "every frame"),
        (JACKS, {"speed": 0}, "speed"),
        (JACKS, {"fps": 0.001}, "fps"),
        (JACKS, {"fps": None}, "fps"),
        (JACKS, {"start": "soon"}, "start"),
        (JACKS, {"size": 640}, "size"),
        (JACKS, {"fsp": 15}, "did you mean 'fps'"),
        (Skeletons.of(JACKS[:, None], BODY, fps=0.03), {}, "seconds"),
    ],
)
def test_what_cannot_be_read_gets_a_clear_error(recognizer, keypoints, options, words):
    with pytest.raises(stgcn.StgcnError, match=words):
        recognizer.classify(keypoints, **options)


@pytest.mark.parametrize("step", [33, 1, 33_333])
def test_times_that_are_not_seconds_are_refused(recognizer, step):
    for push, frame in ("push_keypoints", JACKS[0]), ("push", np.zeros((32, 32, 3), np.uint8)):
        with recognizer.session() as session, pytest.raises(stgcn.StgcnError, match="not milliseconds"):
            for number in range(5):
                getattr(session, push)(frame, number * step)


def test_a_layout_file_states_its_own_anatomy(tmp_path):
    (tmp_path / "dog.yaml").write_text("joints: [snout, withers, tail]\nanatomy: {centre: [withers], Head: [snout]}")
    layout = get_layout(tmp_path / "dog.yaml")
    assert (layout.anatomy.centre, layout.anatomy.head, layout.anatomy.scale) == ((1,), (0,), (0, 1, 2))
    assert type(layout).from_dict("dog", layout.to_dict()) == layout


def test_other_spellings_of_the_usual_joints_keep_their_anatomy(tmp_path):
    (tmp_path / "a.yaml").write_text("joints: [RShoulder, l_shoulder, ShoulderLeft, left_knee2, heart]")
    anatomy = get_layout(tmp_path / "a.yaml").anatomy
    assert (anatomy.centre, anatomy.legs, anatomy.face) == ((0, 1, 2), (3,), ())


REAL_CLIPS = ["sitting_down/icesi_01", "standing_up/icesi_05", "pull_up/gym_17", "running/kth02_running_d1"]


@pytest.fixture(scope="module", params=REAL_CLIPS)
def real(request, recognizer, footage):
    """A real person's (frames, 33, 3) at 30 fps, mostly from the side; and their label."""
    keypoints = recognizer.classify(footage / f"{request.param}.mp4").main.skeletons.regular().keypoints[:, 0]
    return keypoints, request.param.partition("/")[0]


def test_real_poses_on_cocos_joints_are_cocos(recognizer, real):
    keypoints, label = real
    coco = keypoints[:, [get_layout("blazepose33").joints.index(joint) for joint in get_layout("coco17").joints]]
    assert recognizer.classify(coco).label == label
    assert {recognizer.session().push_keypoints(pose).layout.name for pose in coco if pose[:, 2].all()} <= {"coco17"}


@pytest.mark.parametrize("form", ["depth and visibility", "percent", "minus one"])
def test_real_poses_as_other_tools_write_them(recognizer, real, form):
    keypoints, label = real
    points, confidence = keypoints[..., :2], keypoints[..., 2:]
    depth = np.random.default_rng(0).normal(0, 0.2, (33, 1)) + 0 * confidence
    given, options = {
        "depth and visibility": (np.concatenate([points / 640, depth, confidence], -1), {"size": (640, 640)}),
        "percent": (keypoints * (1, 1, 100), {}),
        "minus one": (np.where(confidence >= 0.25, points, -1), {}),
    }[form]
    result = recognizer.classify(given, **options)
    assert result.label == label
    assert_same(result, recognizer.classify(keypoints, **options))


def test_confidences_that_are_all_too_low_are_named(recognizer, caplog):
    assert recognizer.classify(scored(JACKS, 0.2)).label is None and "0.25" in caplog.text


def test_one_frame_a_second_is_still_seconds(recognizer):
    session = recognizer.session()
    assert [session.push_keypoints(JACKS[0], float(second)) for second in range(6)][-1].people
