"""Finding when an action happens in a trial that is said to show it. Each finder gives the clips of one action.

Thresholds are in the units of `Kinematics`: legs, legs a second and radians.
"""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d, uniform_filter1d
from scipy.signal import find_peaks

from stgcn.figure.body import ANKLES, HEAD, WRISTS
from stgcn.skeleton.sequence import RATE
from tools.corpus.kinematics import SUDDEN, Kinematics
from tools.corpus.motion import around, faster, held, pieces, stretches, to_and_fro
from tools.corpus.trials import Trial

Clips = list[np.ndarray]
Finder = Callable[[Trial], Clips]

# In frames.
_BETWEEN_EVENTS = 35  # nearer peaks are one event
_BETWEEN_BENDS = 45
_LONGEST_SITTING_DOWN = 100
_LONGEST_LYING_DOWN = 300


# Actions that go on for a while.


def throughout(trial: Trial) -> Clips:
    """For a take that shows nothing else."""
    everywhere = np.ones(len(trial.points), bool)
    return pieces(trial.points, everywhere, least_seconds=1, most=3)


def standing(trial: Trial) -> Clips:
    body = trial.body
    return pieces(trial.points, body.upright & body.still & ~body.hand_raised, least_seconds=1.5, most=2)


def sitting(trial: Trial) -> Clips:
    body = trial.body
    in_place = body.ground_speed < 0.15
    head_steady = body.speed([HEAD]) < 0.4
    return pieces(trial.points, body.seated & in_place & head_steady, least_seconds=1.2, most=6)


def lying(trial: Trial) -> Clips:
    body = trial.body
    calm = body.speed([HEAD, *WRISTS]) < 0.8
    settled = np.abs(body.upward_speed) < 0.2
    return pieces(trial.points, body.lying & calm & settled, least_seconds=0.7, most=3)


def walking(trial: Trial) -> Clips:
    body = trial.body
    at_walking_pace = (body.ground_speed > 0.45) & (body.ground_speed < 2.0)
    erect = body.torso_tilt < 0.5
    return pieces(trial.points, at_walking_pace & erect, least_seconds=1.2, most=2)


def climbing_stairs(trial: Trial) -> Clips:
    body = trial.body
    rising = uniform_filter1d(body.upward_speed, RATE) > 0.12
    return pieces(trial.points, rising & (body.ground_speed > 0.15), least_seconds=1.2, most=3)


def running(trial: Trial) -> Clips:
    if trial.says("jogleft"):  # round a circle
        slowest = 0.9
    elif trial.says("walk"):  # it has a walk as well, which must be left out
        slowest = 1.9
    else:
        slowest = 1.4
    return pieces(trial.points, trial.body.ground_speed > slowest, least_seconds=0.6, most=3)


def jumping_jacks(trial: Trial) -> Clips:
    body = trial.body
    hands_overhead = body.heights[:, WRISTS].min(axis=1) > body.heights[:, HEAD] - 0.1
    hopping = _nearby(body.upward_speed > 0.6, frames=15)
    # Bridge the gaps from one jack to the next, then trim the ends that this adds.
    bridged = _nearby(hands_overhead & hopping, frames=45)
    trimmed = minimum_filter1d(bridged, 25)
    return pieces(trial.points, trimmed, least_seconds=1.2, most=3)


def punching(trial: Trial) -> Clips:
    fast_fist = trial.body.speed(WRISTS, SUDDEN) > 2.4
    return pieces(trial.points, _nearby(fast_fist, frames=36), least_seconds=1.5, most=8)


def waving(trial: Trial) -> Clips:
    return pieces(trial.points, _nearby(trial.body.hand_raised, frames=9), least_seconds=1.0, most=5)


def activity(trial: Trial) -> Clips:
    """For an action with no finder of its own: whatever is not keeping still, walking or lying."""
    ordinary = _still_or_walking(trial.body) | trial.body.lying
    return pieces(trial.points, ~ordinary, least_seconds=2.0, most=3)


def level_activity(trial: Trial) -> Clips:
    """Like `activity`, for an action that is done lying down."""
    return pieces(trial.points, ~_still_or_walking(trial.body), least_seconds=2.0, most=3)


def _still_or_walking(body: Kinematics) -> np.ndarray:
    travelling = body.ground_speed > 0.6
    erect = body.torso_tilt < 0.4
    hands_quiet = body.speed(WRISTS) < 1
    return body.still | (travelling & erect & hands_quiet)


# Single events.


def jumps(trial: Trial) -> Clips:
    body = trial.body
    floor = np.percentile(body.lower_ankle_height, 20)
    took_off = _nearby(body.upward_speed > 0.9, frames=20)
    clearance = np.where(took_off, body.lower_ankle_height - floor, 0)
    return _at_peaks(trial, clearance, least=0.08, most=3)


def kicks(trial: Trial) -> Clips:
    body = trial.body
    foot_lifted = np.ptp(body.heights[:, ANKLES], axis=1) > 0.42
    foot_speed = np.where(_nearby(foot_lifted, frames=15), body.speed(ANKLES, SUDDEN), 0)
    most = 1 if trial.says("soccer") else 6  # the strides of a run-up would pass for more
    return _at_peaks(trial, foot_speed, least=3.0, most=most)


def throws(trial: Trial) -> Clips:
    body = trial.body
    hand_speed = np.where(_nearby(body.hand_raised, frames=11), body.speed(WRISTS, SUDDEN), 0)
    return _at_peaks(trial, hand_speed, least=4.0, most=4)


def swings(trial: Trial) -> Clips:
    """Of a club or a bat."""
    hand_speed = trial.body.speed(WRISTS, smoothing=5)
    return _at_peaks(trial, hand_speed, least=2.0, most=1)


def squats(trial: Trial) -> Clips:
    depth = 1 - trial.body.hip_height
    return [to_and_fro(clip) for clip in _at_peaks(trial, depth, least=0.25, most=6)]


def lunges(trial: Trial) -> Clips:
    depth = 1 - trial.body.hip_height
    return _at_peaks(trial, depth, least=0.15, most=6)


def shots(trial: Trial) -> Clips:
    """At a basket: around the moment when the hand is highest."""
    body = trial.body
    above_the_head = body.heights[:, WRISTS].max(axis=1) - body.heights[:, HEAD]
    return _at_peaks(trial, above_the_head, least=0.15, most=3)


def falls(trial: Trial) -> Clips:
    body = trial.body
    downward_speed = np.where(_nearby(body.lying, frames=40), -body.upward_speed, 0)
    return _at_peaks(trial, downward_speed, least=1.2, most=1)


def bends(trial: Trial) -> Clips:
    """Of the first four times that the torso tips far forwards, those that are more than a crouch."""
    body = trial.body
    peaks, _ = find_peaks(body.torso_tilt, height=0.95, distance=_BETWEEN_BENDS, prominence=0.4)
    hips_high = body.hip_height > 0.55
    bent_double = body.torso_tilt > 1.15
    return [around(trial.points, frame) for frame in peaks[:4] if hips_high[frame] or bent_double[frame]]


def _at_peaks(trial: Trial, signal: np.ndarray, least: float, most: int) -> Clips:
    """Around the `most` highest peaks of `signal` that reach `least`."""
    peaks, _ = find_peaks(signal, height=least, distance=_BETWEEN_EVENTS)
    highest_first = peaks[np.argsort(-signal[peaks])]
    return [around(trial.points, frame) for frame in highest_first[:most]]


def _nearby(flags: np.ndarray, frames: int) -> np.ndarray:
    """Whether `flags` holds anywhere in the window of `frames` around each frame."""
    return maximum_filter1d(flags, frames)


# Changes of posture. They are scarce, so each also serves, played backwards, as its opposite.


def sitting_down(trial: Trial) -> Clips:
    descents = _descents(trial, trial.body.seated, _LONGEST_SITTING_DOWN)
    return [around(points, (start + end) / 2) for points, start, end in descents]


def rising_from_a_seat(trial: Trial) -> Clips:
    return [clip[::-1] for clip in sitting_down(trial)]


def lying_down(trial: Trial) -> Clips:
    """The end of the way down, and the rest that follows."""
    descents = _descents(trial, trial.body.lying, _LONGEST_LYING_DOWN)
    return [around(points, end + 5) for points, _, end in descents]


def rising_from_the_floor(trial: Trial) -> Clips:
    """The last two seconds of the way up, and a moment upright."""
    descents = _descents(trial, trial.body.lying, _LONGEST_LYING_DOWN)
    return [points[max(0, start - 12) : start + 65][::-1] for points, start, _ in descents]


def collapses(trial: Trial) -> Clips:
    """Lying down calmly, sped up to take one second, looks like a fall."""
    frames_before = 20
    frames_after = 25
    clips = []
    for points, start, end in _descents(trial, trial.body.lying, _LONGEST_LYING_DOWN):
        seconds = (end - start) / RATE
        before = points[max(0, start - frames_before) : start]
        fall = faster(points[start : end + 1], seconds)
        after = held(points[end : end + frames_after], frames_after)
        clips.append(np.concatenate([before, fall, after]))
    return clips


def _descents(trial: Trial, down: np.ndarray, longest: int) -> Iterator[tuple[np.ndarray, int, int]]:
    """Each passage, of up to `longest` frames, from upright straight to `down`: in the take, then in its reverse.

    Gives the take as it was played, and the passage's start and end in it.
    """
    for direction in 1, -1:
        points = trial.points[::direction]
        is_upright = trial.body.upright[::direction]
        is_down = down[::direction]
        for start, end in stretches(~is_upright & ~is_down):
            if start == 0 or end == len(points):
                continue
            if is_upright[start - 1] and is_down[end] and end - start <= longest:
                yield points, start, end
