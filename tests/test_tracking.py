"""Finding everybody, keeping one id each, and estimating no more often than the motion needs."""

from itertools import combinations

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stgcn.figure import moves
from stgcn.figure.clip import Actor, draw_clip, drawn_frames
from stgcn.figure.painting import paint, room
from stgcn.parallel import ordered_map
from stgcn.pose.blazepose import Square
from stgcn.pose.judge import Odds, odds_of
from stgcn.pose.litert import LiteRuntime
from stgcn.pose.motion import changes_shape
from stgcn.pose.options import PoseOptions
from stgcn.pose.scene import Scene
from stgcn.skeleton.identities import Identities
from stgcn.skeleton.sequence import Skeletons, body_centre
from stgcn.tracks.bridging import bridged
from stgcn.tracks.extraction import Extractor
from stgcn.video.frame import Frame
from stgcn.video.reader import read_frames
from tests.support import BODY, encode, pixels

TIMES = np.arange(61) / 15


@pytest.fixture(scope="module")
def extractor():
    return Extractor(PoseOptions())


@pytest.fixture
def calls(monkeypatch):
    """Every square that either model is run on."""
    squares = []
    each = LiteRuntime._each
    monkeypatch.setattr(LiteRuntime, "_each", lambda self, work, some: squares.extend(some) or each(self, work, some))
    return squares


def people_in(extractor, files):
    counts = ordered_map(lambda file: len(extractor.extract(file).people), files, 2)
    return {f"{file.parent.name}/{file.stem}": count for file, count in zip(files, counts)}


def pose_in(extractor, image):
    """The pose of the one figure in the middle of a picture."""
    height, width = image.shape[:2]
    square = Square(width / 2, height / 2, height)
    for _ in range(3):
        (pose,) = extractor.source.runtime.landmarks(image, [square])
        square = pose.square._replace(narrow=False)
    return pose


def figure(move, time=0.0):
    image = room(640, 360)
    paint(image, move(np.array([time]))[0], 0.5)
    return image


def texture(seed=0):
    noise = np.random.default_rng(seed).integers(0, 256, (45, 80, 3), np.uint8)
    return cv2.resize(noise, (640, 360), interpolation=cv2.INTER_CUBIC)


# Real footage.


def test_somebody_exercising_alone_keeps_one_id(extractor, data):
    counts = people_in(extractor, sorted(data.glob("videos/alone/*.mp4")))
    assert len(counts) == 17 and {name: count for name, count in counts.items() if count != 1} == {}


def test_an_id_lasts_through_a_fall(extractor, footage):
    assert list(people_in(extractor, sorted(footage.glob("falling/*.mp4"))).values()) == [1] * 6


@pytest.mark.parametrize(("clips", "most"), [("jhmdb/val/*", 0.06), ("hmdb51/val/fall_floor", 0.2)])
def test_somebody_is_found_in_film(extractor, data, clips, most):
    counts = people_in(extractor, sorted(data.glob(f"footage/{clips}/*.mp4")))
    assert list(counts.values()).count(0) / len(counts) <= most


def test_a_jolted_camera_makes_no_people_of_bottles(extractor, data, tmp_path):
    image = read_frames(data / "videos/scenes/hands_only.mp4")[0].image
    jolts = np.random.default_rng(0).integers(-4, 5, (90, 2))
    assert not extractor.extract(encode(tmp_path / "a.mp4", [np.roll(image, by, (0, 1)) for by in jolts])).people


# Drawn people, whose truth is known.


@pytest.mark.parametrize("move", [moves.jumping_jacks, moves.running, moves.squat])
def test_every_pose_is_on_the_body_though_not_all_are_estimated(extractor, tmp_path, calls, move):
    (track,) = extractor.extract(draw_clip(tmp_path / "a.mp4", [Actor(move)], 4)).people.values()
    truth = np.array([paint(room(640, 360), joints, 0.5, 0.65) for joints in move(track.times)])
    body = track.converted(BODY)
    found = body.keypoints[:, 0, :, :2]
    nearest = np.linalg.norm(found[:, :, None] - truth[:, None], axis=-1).min(2)  # from the side, left may be right
    assert track.times == pytest.approx(np.arange(60) / 15, abs=1e-3)
    assert nearest.mean(1, where=body.seen[:, 0]).max() < 0.05 * 0.65 * 360  # of the figure's height
    assert len(calls) < (45 if move is moves.squat else 80)


def test_a_still_scene_costs_few_calls(extractor, tmp_path, calls):
    image = figure(moves.standing)
    (track,) = extractor.extract(encode(tmp_path / "a.mp4", [image] * 150)).people.values()
    assert len(track) == 75 and len(calls) < 25


def test_a_live_pose_is_never_an_old_one(extractor):
    tracker = extractor.tracker()
    frames = drawn_frames([Actor(moves.standing, drift=0.1)], 1, (640, 360), 15)
    poses = np.array([tracker.update(frame)[1] for frame in frames])
    assert np.diff(body_centre(poses)[:, 0]).min() > 0


@pytest.mark.parametrize(
    "change", [lambda image: image // 8, lambda image: image[::-1, ::-1]], ids=["dark", "upside down"]
)
def test_somebody_hard_to_see_is_found(extractor, tmp_path, change):
    images = [change(frame.image) for frame in drawn_frames([Actor(moves.waving)], 2, (640, 360), 30)]
    assert [len(track) for track in extractor.extract(encode(tmp_path / "a.mp4", images)).people.values()] == [30]


def test_with_room_for_one_there_is_one_at_a_time(tmp_path):
    actors = [Actor(moves.waving, 0.3, end=1.5, tall=0.75), Actor(moves.jumping_jacks, 0.75, tall=0.5, shirt=1)]
    first, second = Extractor(PoseOptions(1)).extract(draw_clip(tmp_path / "a.mp4", actors, 4)).people.values()
    assert first.times[-1] < second.times[0] == pytest.approx(1.5, abs=0.1)
    assert np.ptp(body_centre(first.keypoints[:, 0])[:, 0]) < 30


def test_no_two_ids_are_on_one_body(extractor, tmp_path):
    actors = [Actor(moves.waving, 0.3, drift=0.1), Actor(moves.standing, 0.7, drift=-0.1, shirt=1)]
    tracks = extractor.extract(draw_clip(tmp_path / "a.mp4", actors, 4)).people.values()
    assert len(tracks) == 2
    for first, second in combinations(tracks, 2):
        _, in_first, in_second = np.intersect1d(first.times, second.times, return_indices=True)
        apart = first.keypoints[in_first, 0, :, :2] - second.keypoints[in_second, 0, :, :2]
        assert np.linalg.norm(apart, axis=-1).mean(1).min() > 10


@pytest.mark.parametrize(("shirt", "people"), [(0, 1), (1, 2)])
def test_somebody_alone_who_turns_up_elsewhere_is_known_by_their_clothes(extractor, tmp_path, shirt, people):
    actors = [Actor(moves.waving, 0.15, end=1), Actor(moves.waving, 0.85, start=1.2, shirt=shirt)]
    assert len(extractor.extract(draw_clip(tmp_path / "a.mp4", actors, 2.5)).people) == people


@pytest.mark.parametrize(("seconds", "people"), [(2, 1), (8, 0)])
def test_a_glimpse_counts_only_in_a_short_clip(extractor, tmp_path, seconds, people):
    path = draw_clip(tmp_path / "a.mp4", [Actor(moves.waving, end=0.22)], seconds, (426, 240))
    assert len(extractor.extract(path).people) == people


# The parts.


def test_the_judge_tells_a_figure_from_a_pattern(extractor):
    person, pattern = figure(moves.waving), texture()
    assert odds_of(pose_in(extractor, person), person) > Odds.CERTAIN
    assert odds_of(pose_in(extractor, pattern), pattern) < Odds.FAINT


def test_a_narrow_crop_gives_the_same_pose_and_only_narrow_bodies_get_one(extractor):
    image = figure(moves.standing)
    square = pose_in(extractor, image).square
    narrow, wide = extractor.source.runtime.landmarks(image, [square, square._replace(narrow=False)])
    apart = np.linalg.norm(narrow.keypoints[:, :2] - wide.keypoints[:, :2], axis=1)
    assert square.narrow and 0 < apart.mean() < 0.01 * square.side

    joints = moves.standing(np.zeros(1))[0]
    hip, knee, ankle = (BODY.joints.index(f"left_{name}") for name in ("hip", "knee", "ankle"))
    outwards = np.sign(joints[hip, 0])
    joints[[knee, ankle]] = joints[hip] + np.array([[0.45 * outwards, 0, 0], [0.9 * outwards, 0, 0]])
    assert not pose_in(extractor, figure(lambda _: joints[None])).square.narrow


def test_a_body_changes_shape_when_its_limbs_move_and_not_when_the_camera_does(extractor):
    def scene(time):
        image = texture() // 2
        paint(image, moves.jumping_jacks(np.array([time]))[0], 0.5)
        return image

    pose = pose_in(extractor, scene(0.2))
    jolt = cv2.getRotationMatrix2D((300, 100), 1.5, 1.02)
    assert changes_shape(pose, scene(0.2), scene(0.3))
    assert not changes_shape(pose, scene(0.2), cv2.warpAffine(scene(0.2), jolt, (640, 360)))


def test_a_sudden_pan_is_no_cut():
    assert not Scene(texture()).cuts_to(np.roll(texture(), 14, axis=1))
    assert Scene(texture()).cuts_to(texture(seed=1))


def test_pictures_of_every_shape_are_survived():
    random = np.random.default_rng(0)
    for short in range(1, 97):
        for shape in (short, 96, 3), (96, short, 3):
            scene = Scene(random.integers(0, 256, shape, np.uint8))
            scene.cuts_to(random.integers(0, 256, shape, np.uint8))
            assert scene.moving().shape == shape[:2]


def test_a_newcomer_whose_first_pose_caught_their_colours_badly_is_still_recognised():
    def seen(identities, time, x, colour, claim=0):
        pose = np.c_[pixels(moves.standing, 0.1, x=x)[0], np.ones(13)]
        (id,) = identities.assign(time, [pose], [np.full((2, 3), colour)], [claim])
        return identities.recognise(id)

    for colour, expected in (0.2, [2, 2, 2, 1]), (0.6, [2, 2, 2, 2]):
        identities = Identities()
        seen(identities, 0, 100, 0.2)
        ids = [seen(identities, 0.5, 2000, 0.6)]
        for step in 1, 2, 3:
            ids.append(seen(identities, 0.5 + step / 10, 2000, colour, ids[-1]))
        assert ids == expected


def track_of(times, places, confidence=1.0):
    keypoints = np.zeros((len(times), 1, 13, 3), np.float32)
    keypoints[..., :2] = places[:, None, None, None]
    keypoints[..., 2] = confidence
    return Skeletons(keypoints, times, BODY)


@given(st.lists(st.integers(1, 6), min_size=4, max_size=10), st.floats(-200, 200), st.floats(-200, 200))
def test_bridging_keeps_the_estimates_and_follows_steady_acceleration(steps, speed, acceleration):
    frames = np.cumsum([0, *steps])
    path = 50 + speed * TIMES + acceleration * TIMES**2
    filled = bridged(track_of(TIMES[frames], path[frames]), TIMES)
    inner = np.arange(frames[1], frames[-2])  # the first and last stretch have no neighbour to bend by
    assert filled.times == pytest.approx(TIMES[: frames[-1] + 1])
    assert filled.keypoints[[*frames, *inner], 0, 0, 0] == pytest.approx(path[[*frames, *inner]], abs=0.01)


def test_bridging_makes_up_nothing_in_a_long_gap_or_from_an_unseen_joint():
    frames = np.array([0, 2, 4, 6, 30, 32])
    track = track_of(TIMES[frames], np.array([0.0, 100, 100, 100, 100, 100]))
    track.keypoints[0, :, 5:, 2] = 0
    filled = bridged(track, TIMES)
    assert filled.times == pytest.approx(TIMES[[*range(7), 30, 31, 32]])
    assert filled.keypoints[2:, 0, 5:, 0] == pytest.approx(100)


def test_frames_need_not_be_large(extractor):
    tracker = extractor.tracker()
    assert [tracker.update(Frame(time, texture(seed)[:3, :500].copy())) for seed, time in enumerate(TIMES[:9])] == [
        {}
    ] * 9


def test_opencv_gets_its_threads_back(extractor, jacks):
    before = cv2.getNumThreads()
    cv2.setNumThreads(3)
    try:
        list(ordered_map(extractor.extract, [jacks] * 3, 2))
        assert cv2.getNumThreads() == 3
    finally:
        cv2.setNumThreads(before)


def test_somebody_who_keeps_still_is_not_taken_to_have_left():
    identities = Identities()
    still, newcomer = (np.c_[pixels(moves.standing, 0.1, x=x)[0], np.ones(13)] for x in (100, 900))
    looks = [np.full((2, 3), 0.2)]
    identities.assign(0, [still], looks)
    assert identities.assign(0.2, [newcomer], looks, elsewhere=[1]) == [2]
    assert identities.recognise(2, in_view=[1]) == 2


@pytest.mark.parametrize("fps", [3, 4, 6])
def test_at_a_low_frame_rate_a_pause_leaves_no_holes(extractor, tmp_path, fps):
    actors = [Actor(moves.waving, drift=0.02, end=4), Actor(moves.standing, 0.58, start=4)]
    (track,) = extractor.extract(draw_clip(tmp_path / "a.mp4", actors, 6, fps=fps)).people.values()
    assert len(track) == 6 * fps


def test_a_caller_may_push_every_frame_in_one_buffer(recognizer):
    frames = list(drawn_frames([Actor(moves.running, 0.2, drift=0.6)], 0.8, (640, 360), 15))
    buffer = frames[0].image.copy()
    with recognizer.session() as fresh, recognizer.session() as reused:
        for frame in frames:
            buffer[:] = frame.image
            results = fresh.push(frame.image, frame.time, rgb=True), reused.push(buffer, frame.time, rgb=True)
    assert np.array_equal(results[0].people[0].keypoints, results[1].people[0].keypoints)
