"""What is drawn on frames: skeletons, tags, alerts and the timeline bar."""

from dataclasses import replace
from itertools import combinations, pairwise, product

import numpy as np
import pytest

from stgcn.boxes import Box, nearest_free
from stgcn.output import signs
from stgcn.output.annotated_video import Annotator
from stgcn.output.bodies import Body
from stgcn.output.canvas import Canvas, Sprite, plain
from stgcn.output.colours import ALERT, LABEL_COLOURS, PEOPLE_COLOURS, WHITE, vivid
from stgcn.output.drawing import Painter
from stgcn.output.lettering import tag
from stgcn.output.live_view import LiveView
from stgcn.output.tag_placement import Surroundings, TagPlace
from stgcn.output.timeline_bar import Stretch, TimelineBar, clock, lanes_of, stretches_of
from stgcn.skeleton.catalogue import built_in
from stgcn.skeleton.layout import Layout
from stgcn.skeleton.sequence import Skeletons
from stgcn.timeline.results import FrameResult, Person, Result, Segment, Sighting
from stgcn.video.frame import Frame

LAYOUT = built_in()["body13"]
BOUNDS = Box(0, 0, 640, 360)
TAG_WIDTH, TAG_HEIGHT = 120, 20
BLUE = PEOPLE_COLOURS[0]
# One unit tall, with the hips at the origin: the head, then shoulders, elbows, wrists, hips, knees and ankles.
HALF = [(0.1, -0.3), (0.14, -0.15), (0.15, 0), (0.06, 0), (0.06, 0.25), (0.06, 0.5)]
STANDING = np.array([(0, -0.43), *((side * x, y) for x, y in HALF for side in (1, -1))])


def pose(x, y, tall=200, turn=0.0):
    cos, sin = np.cos(turn), np.sin(turn)
    return tall * STANDING @ [[cos, sin], [-sin, cos]] + (x, y)


def body(points):
    seen = np.ones(len(points), bool)
    return Body(points, seen, LAYOUT, Body(points, seen, LAYOUT).measured_head_radius())


def sighting(points, person_id=1, label="squat", **fields):
    return Sighting(person_id, label, 0.9, {}, np.column_stack([points, np.ones(len(points))]), **fields)


def blank(time=0.0, size=(640, 360)):
    return Frame(time, plain(*size, (90, 90, 90)))


def drawn(people, painter=None, time=0.0, mirror=False, layout=LAYOUT, size=(640, 360), **extras):
    canvas = Canvas(blank(time, size), mirror)
    (painter or Painter()).draw(canvas, time, people, layout, **extras)
    return canvas.image


def where(image, colour):
    return (image == colour).all(-1)


def placed(frames, fps=30):
    """For each frame's poses, the bodies and their tags."""
    places = [TagPlace() for _ in frames[0]]
    for number, poses in enumerate(frames):
        bodies = [body(points) for points in poses]
        around = Surroundings(BOUNDS, bodies, [], [place.claim for place in places if place.claim])
        time = number / fps
        yield bodies, [place.update(time, one, TAG_WIDTH, TAG_HEIGHT, around) for place, one in zip(places, bodies)]


def gap(box, one):
    return min(np.hypot(*(box.nearest_to(point) - point)) for point in one.outline)


def test_the_nearest_free_place_is_the_one_that_trying_every_pixel_finds():
    random = np.random.default_rng(0)
    outcomes = set()
    for _ in range(60):
        obstacles = [Box.at(*random.integers(-3, 20, 2), *random.integers(1, 14, 2)) for _ in range(6)]
        wanted = Box.at(*random.integers(0, 12, 2), 8, 5)
        every = [Box.at(x, y, 8, 5) for x, y in product(range(13), range(16))]
        free = {
            box: (box.left - wanted.left) ** 2 + (box.top - wanted.top) ** 2
            for box in every
            if not any(map(box.overlap, obstacles))
        }
        found = nearest_free(wanted, obstacles, Box(0, 0, 20, 20))
        assert free[found] == min(free.values()) if free else found is None
        outcomes.add("none" if found is None else found == wanted)
    assert outcomes == {"none", True, False}


@pytest.mark.parametrize("seed", range(8))
def test_tags_stay_inside_and_off_faces_and_each_other(seed):
    random = np.random.default_rng(seed)
    starts = random.uniform((0, 0, 60, -3), (640, 360, 260, 3), (random.integers(2, 8), 4))
    speeds = random.normal(0, (4, 2, 0.3, 0.03), starts.shape)
    frames = [[pose(*state) for state in starts + number * speeds] for number in range(45)]
    for bodies, tags in placed(frames):
        assert all(box.overlap(BOUNDS) == TAG_WIDTH * TAG_HEIGHT for box in tags)
        assert not any(one.overlap(other) for one, other in combinations(tags, 2))
        for box, one in product(tags, bodies):
            assert np.hypot(*(box.nearest_to(one.head) - one.head)) >= 0.55 * one.head_radius


def test_a_tag_is_above_the_head_and_holds_still_while_the_pose_trembles():
    random = np.random.default_rng(0)
    frames = [[pose(320, 200) + random.uniform(-1, 1, (13, 2))] for _ in range(60)]
    (box,) = {tags[0] for _, tags in placed(frames)}
    crown = 200 - 0.5 * 200
    assert box.left + TAG_WIDTH / 2 == pytest.approx(320, abs=2) and crown - TAG_HEIGHT < box.bottom < crown


def test_a_tag_does_not_bob_with_the_arms():
    raised = pose(320, 230)
    raised[5:7] = (340, 90), (300, 90)
    frames = [[raised if number % 30 < 10 else pose(320, 230)] for number in range(120)]
    (box,) = {tags[0] for _, tags in placed(frames)}
    assert box.bottom < 90


def test_a_tag_keeps_its_side_while_the_room_above_comes_and_goes():
    frames = [[pose(320, 125 + 15 * np.sin(number / 4))] for number in range(150)]
    boxes = [tags[0] for _, tags in placed(frames)]
    assert max(abs(one.left - other.left) for one, other in pairwise(boxes[45:])) < TAG_HEIGHT


def test_a_tag_goes_down_with_somebody_who_falls():
    shares = np.clip(np.arange(30) / 15, 0, 1)
    *_, ((fallen,), (box,)) = placed([[pose(320, 200 + 110 * share, turn=share * np.pi / 2)] for share in shares])
    assert gap(box, fallen) < TAG_HEIGHT and not box.overlap(fallen.face)


def test_tags_follow_two_people_who_pass_each_other():
    frames = [[pose(100 + 4 * number, 220), pose(540 - 4 * number, 220)] for number in range(110)]
    gaps = np.array([[gap(box, one) for one, box in zip(*frame)] for frame in placed(frames)])
    assert gaps.max() < 3 * TAG_HEIGHT and gaps[-1].max() < TAG_HEIGHT


def test_bones_keep_their_colour_and_weight_while_the_body_changes_size():
    for tall in range(120, 620, 50):
        painter, shins = Painter(), set()
        for number in range(8):
            points = pose(640, 380, tall * (1 + 0.05 * (-1) ** number))
            points[[9, 11], 0] = 700
            image = drawn([sighting(points)], painter, number, size=(1280, 720))
            across = image[round(points[[9, 11], 1].mean()), 692:709]
            assert tuple(across[8]) == vivid(BLUE)
            shins.add(int(where(across, vivid(BLUE)).sum()))
        assert len(shins) == 1


def test_a_joint_that_is_lost_stays_for_a_moment_and_moves_with_the_body():
    painter, shown = Painter(), []
    for number in range(4):
        person = sighting(pose(200 + 30 * number, 220))
        x, y = np.rint(person.keypoints[11, :2]).astype(int)
        if number:
            person.keypoints[11] = 0
        shown.append(tuple(drawn([person], painter, 0.06 * number)[y, x]) == BLUE)
    assert shown == [True, True, True, False]


def test_the_head_is_a_ring_on_a_neck_and_the_face_is_clear():
    points = pose(320, 220, 300)
    image = drawn([sighting(points)])
    x, y = np.rint(body(points).head).astype(int)
    radius = round(body(points).head_radius)
    assert (image[y - 10 : y + 10, x - 10 : x + 10] == 90).all()
    assert where(image, vivid(BLUE))[y, [x - radius, x + radius]].all()
    assert where(image, vivid(BLUE))[y + radius : round(points[1, 1]), x].all()


def test_a_mirror_moves_the_person_and_leaves_their_tag_readable():
    straight, mirrored = (drawn([sighting(pose(150, 220))], mirror=mirror)[:105] for mirror in (False, True))
    boxes = [Box.around(np.argwhere(where(image, BLUE))[:, ::-1]) for image in (straight, mirrored)]
    assert boxes[1].left - boxes[0].left == pytest.approx(639 - 2 * 150, abs=1)
    texts = [image[box.top : box.bottom - 4, box.left : box.right] for image, box in zip((straight, mirrored), boxes)]
    assert np.array_equal(*texts)


def test_every_layout_is_drawn_whichever_joints_are_seen():
    tail = Layout.from_dict("tail", {"joints": ["a", "b", "c"], "bones": {"b": "a", "c": "b"}})
    random = np.random.default_rng(0)
    for layout, share_seen in product([tail, *built_in().values()], (0, 0.3, 1)):
        person = sighting(random.uniform(50, 300, (len(layout), 2)))
        person.keypoints[1:, 2] = random.random(len(layout) - 1) < share_seen
        assert where(drawn([person], layout=layout), BLUE).sum() > 300


@pytest.mark.parametrize("label", ["x" * 500, "очень длинная метка " * 9, "two\nlines" * 20])
def test_a_long_label_is_shortened_and_leaves_the_count(label):
    long = signs.name_tag(1, label, 90, 12, BLUE, 14, 220)
    short = signs.name_tag(1, "x", 90, 12, BLUE, 14, 220)
    assert 200 < long.width <= 220 and np.array_equal(long.colour[:, -70:], short.colour[:, -70:])
    assert np.array_equal(tag("abcdefgh", 14, BLUE, widest=50), tag("abc\N{HORIZONTAL ELLIPSIS}", 14, BLUE))


def test_the_count_is_shown_from_the_first_repetition():
    none, one, two = (drawn([sighting(pose(320, 220), repetitions=count)])[:110] for count in range(3))
    assert where(one, WHITE).sum() > where(none, WHITE).sum() + 100 and (one != two).any()


class Screen:
    def __enter__(self):
        return self

    def __exit__(self, *error):
        pass

    def show(self, image):
        self.image = image
        return True


def test_an_alert_stands_out_even_once_the_person_has_gone():
    people = [sighting(pose(200, 220)), sighting(pose(450, 220), 2)]
    screen = Screen()
    with LiveView(screen, None, mirror=False) as view:
        view.show(FrameResult(0, people, people[0], LAYOUT, blank()), "")
        assert not where(screen.image, ALERT).any()
        view.show(FrameResult(0.1, people, people[0], LAYOUT, blank()), "", {2: "falling"})
        red = where(screen.image, ALERT)
        assert red[[0, -1]].all() and red[:, [0, -1]].all()
        assert red[60:340, 350:550].sum() > 300 and not red[60:340, 100:300].any()
        view.show(FrameResult(5, [], None, LAYOUT, blank()), "", {2: "falling"})
        assert where(screen.image, ALERT)[6:40, 400:630].sum() > 1500


def test_people_who_have_left_are_forgotten():
    painter = Painter()
    for number in range(50):
        drawn([sighting(pose(320, 220), number + 1)], painter, number / 5)
    assert list(painter._drawn) == [48, 49, 50]


def test_a_sprite_is_blended_and_cut_off_at_the_edges():
    canvas = Canvas(blank())
    for left, top in (-6, -7), (636, 358), (700, 0), (-20, 5):
        canvas.paste(Sprite.rounded(plain(10, 10, (190, 190, 190)), 0, 51), left, top)
    assert where(canvas.image, (110, 110, 110)).sum() == (canvas.image != 90).any(-1).sum() == 4 * 3 + 4 * 2


def person(person_id, *segments):
    keypoints = np.tile(sighting(pose(320, 170)).keypoints, (101, 1, 1, 1))
    track = Skeletons(keypoints, np.arange(101) / 10, LAYOUT)
    return Person(person_id, "squat", 0.9, {}, [Segment(*segment, 0.9) for segment in segments], track)


def test_a_saved_video_counts_the_repetitions_that_have_ended_in_the_segment():
    one = person(1, (0, 5, "squat"), (5, 10, "lunge"))
    one.segments[0] = replace(one.segments[0], repetition_times=((0.5, 2.0), (2.0, 3.5)))
    one.segments[1] = replace(one.segments[1], repetition_times=((5.0, 7.0),))
    annotator = Annotator(Result("", 10, "squat", 0.9, {}, [one], one, LAYOUT), 0, 10)
    assert [annotator.people_at(time)[0].repetitions for time in (0, 1.9, 2, 3.4, 4.9, 5, 8)] == [0, 0, 1, 1, 2, 0, 1]


def test_the_bar_shows_the_segments_and_the_playhead_in_proportion():
    one = person(1, (2, 8, "squat"), (8, 10, "lunge"))
    annotator = Annotator(Result("", 10, "squat", 0.9, {}, [one], one, LAYOUT), 2, 10)
    image = annotator.picture(blank(4))
    assert image.shape == (360, 640, 3)
    row = image[np.flatnonzero(where(image, LABEL_COLOURS[0]).any(1))[0]]
    squat, lunge, playhead = (np.flatnonzero(where(row, colour)) for colour in (*LABEL_COLOURS[:2], WHITE))
    shares = (np.array([playhead.mean(), lunge[0]]) - squat[0]) / (lunge[-1] - squat[0])
    assert shares == pytest.approx([0.25, 0.75], abs=0.01)


def test_a_column_of_the_bar_goes_to_what_fills_most_of_it():
    one = person(7, (0, 4, "a"), (4, 7, "b"), (7, 22, "a"), (22, 30, "b"), (40, 60, "b"))
    assert stretches_of([one], 0, 50, 5) == [Stretch(0, 2, 7, "a"), Stretch(2, 3, 7, "b"), Stretch(4, 5, 7, "b")]


def test_people_share_lanes_when_there_are_too_few():
    people = [person(number, (*times, "a")) for number, times in enumerate([(0, 9), (0, 4), (3, 4), (5, 8)], 1)]
    ids = {most: [[one.id for one in lane] for lane in lanes_of(people, most)] for most in (4, 2)}
    assert ids == {4: [[1], [2], [3], [4]], 2: [[1], [2, 4]]}


@pytest.mark.parametrize("size", [(426, 240), (240, 426), (1920, 1080), (8, 8), (900, 2), (2, 900)])
@pytest.mark.parametrize("people", [0, 2, 30])
def test_an_hour_of_a_crowd_fits_any_picture(size, people):
    segments = [(start, start + 30, f"a long label {start % 11}") for start in range(0, 3600, 30)]
    canvas = Canvas(blank(size=size))
    bar = TimelineBar([person(number + 1, *segments) for number in range(people)], 0, 3600, canvas)
    bar.draw(canvas, 3600)
    if min(size) == 2:
        assert bar.box is None
    else:
        assert bar.box.moved_inside(canvas.bounds) == bar.box and bar.box.height <= canvas.height / 5


def test_the_clock_keeps_its_width():
    assert [clock(65.9, longest) for longest in (70, 600, 3600)] == ["1:05", "01:05", "0:01:05"]
