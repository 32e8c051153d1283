"""Labelling motion capture: a trial's description says what to look for, and kinematics say when it happens."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d
from scipy.signal import find_peaks

from stgcn.skeleton.catalogue import get_layout
from tools.corpus.motion import ANKLES, WRISTS, Kinematics, Motion, around, faster, pieces, runs, to_and_fro

_BROKEN = ("20_10", "28_01", "87_04", "111_06", "144_01", "144_02")
_ACROBATIC = "flip|cartwheel|spin|danc|handstand|break|twist|roll|playground|climb|stair|ladder|uneven|ledge|slope"
OTHER_KINDS = {
    "dance": "danc|salsa|charleston|lindy",
    "cartwheel": "cartwheel",
    "flips": "flip|hand ?spring|summersult|handstand|helicopter",
    "swimming": "swimming|stroke|butterfly|free style$",
    "dribbling": "dribble",
    "sweeping": "sweep|mop |broom|vacuum|rak(e|ing)",
    "drinking": "drink|sipping|chug|eating",
    "washing": "wash|paint|chalkboard",
    "climbing": "ladder|playground - climb",
    "tools": "bolt|saw|screw|hammer|nail|chopping|digging",
    "dressing": "putting on",
    "instruments": "violin|drum|piano",
    "swordplay": "sword",
    "stretching": "^stretch|yoga|tai chi|salutation|rotatearms|elbowtoknee",
    "crawling": "crawl",
    "lunges": "lunge",
    "signals": "basketball signals|hand signals",
    "cooking": "slicing|mixing|dough|sewing|coiling|umbrella",
    "grooming": "brushing|shaving|combing|deoderant|phone",
    "reaching": "grabhigh|reach|hanging",
    "pushing": "push heavy|pull heavy|drag heavy|pushing on",
    "basketball": "basketball (shoot|free|jump|lay)|throwbasketball|defensive|offensive",
    "batting": "baseball (swing|bunt)",
    "acting": "mickey (cast|cond|surp)|superhero|devil|robot|airplane|peek ?a ?boo|very happy|curtsey",
    "pastimes": "fishing|rowing$|shooting (a|bow)|flexing|planting|driving",
    "balancing": "balance on|balance obj|ball walk",
}
_SEGMENTS = {"JumpJack": "jumping_jacks", "Jog": "running", "Squat": "squat", "Box": "punching", "UpDown": ""}


def _trials(folder: Path) -> Iterator[tuple[str, str, str, str, np.ndarray]]:
    for source in "cmu", "hdm05", "accad":
        data = dict(np.load(folder / f"{source}.npz"))
        columns = [data["joint_names"].tolist().index(joint) for joint in get_layout("body13").joints]
        world = data["joints"][:, columns].astype(np.float32) + data["root"][:, None]
        world[:, 0] += 0.04 * data["head_axes"][:, 0]  # BlazePose's head is nearer the face
        for i, (trial, subject, text) in enumerate(zip(data["trial"], data["subject"], data["description"])):
            points = world[data["offsets"][i] : data["offsets"][i + 1]]
            if trial not in _BROKEN and len(points) > 15:
                yield source, str(trial), str(subject), str(text).lower(), points


def motions(folder: Path) -> Iterator[Motion]:
    def rows(name: str) -> list[dict[str, str]]:
        return list(csv.DictReader((folder / name).read_text(encoding="utf-8").splitlines()))

    single = {row["trial"]: row["label"] for row in rows("trial_labels.csv")}
    segments = rows("mocap6_segments.csv")
    for source, trial, subject, text, points in _trials(folder):
        own = [row for row in segments if row["trial"] == trial]
        found = _segmented(points, own) if own else _mined(points, text, single.get(trial, ""))
        for number, (label, cut) in enumerate(found):
            label, _, kind = label.partition(":")
            if label and len(cut) >= 18:
                yield Motion(label, cut, source, f"{source}{subject}", f"{source}/{trial}/{number}", kind)


def _segmented(points: np.ndarray, rows: list[dict[str, str]]) -> Iterator[tuple[str, np.ndarray]]:
    for row in rows:
        cut = points[int(row["start_frame"]) : int(row["end_frame"])]
        if row["label"].startswith("ToeTouch"):
            yield from _bends(cut, Kinematics(cut))
        else:
            label = _SEGMENTS.get(row["label"], "unknown:stretching")
            yield from ((label, piece) for piece in pieces(cut, np.ones(len(cut), bool), 1, 3))


def _mined(points: np.ndarray, text: str, single: str) -> Iterator[tuple[str, np.ndarray]]:
    body = Kinematics(points)

    def says(pattern: str, unless: str = "$^") -> bool:
        return bool(re.search(pattern, f"{text} | {single}")) and not re.search(unless, text)

    def during(label: str, flags: np.ndarray, shortest: float = 1.5, most: int = 3) -> Iterator[tuple[str, np.ndarray]]:
        return ((label, piece) for piece in pieces(points, flags, shortest, most))

    def peaks(label: str, signal: np.ndarray, least: float, most: int = 6) -> Iterator[tuple[str, np.ndarray]]:
        found = find_peaks(signal, least, distance=35)[0]
        return ((label, around(points, frame)) for frame in found[np.argsort(-signal[found])][:most])

    yield from during("standing", body.upright & body.calm & ~body.hands_up, 1.5, 2)
    if not says(OTHER_KINDS["swimming"]):
        yield from during("lying", body.lying & (body.speed([0, *WRISTS]) < 0.8) & (np.abs(body.rise) < 0.2), 0.7)
    mixed = "jump|hop|leap|skip|kick|punch|crawl|duck|pick|crouch|bent|dribble|throw|sit|wild|flamingo|moon|ball|drag"
    if says("walk|navigate|suitcase|march", f"{_ACROBATIC}|{mixed}|run|jog") or says("^walking, .*turning"):
        yield from during("walking", (body.travel > 0.45) & (body.travel < 2.0) & (body.tilt < 0.5), 1.2, 2)
    if says(r"\brun|jog|run(to|turn|back|with|stop)|torun|startrun|(tight|wide)turn", f"{_ACROBATIC}|{mixed}"):
        yield from during("running", body.travel > (0.9 if says("jogleft") else 1.9 if says("walk") else 1.4), 0.6)
    if says("jumping jacks"):
        arms = body.points[:, WRISTS, 1].min(1) > body.points[:, 0, 1] - 0.1
        jacks = arms & (maximum_filter1d(body.rise, 15) > 0.6)
        yield from during("jumping_jacks", minimum_filter1d(maximum_filter1d(jacks, 45), 25), 1.2)
    elif says("jump|hop", f"{_ACROBATIC}|jacks|kick|run|stool|chop|football|rain"):
        flight = body.lowest - np.percentile(body.lowest, 20)
        yield from peaks("jumping", flight * (maximum_filter1d(body.rise, 20) > 0.9), 0.08, 3)
    if says("kick|geri", "flip|handstand|cartwheel|knee"):
        lift = np.ptp(body.points[:, ANKLES, 1], axis=1)
        yield from peaks(
            "kicking", body.speed(ANKLES, 3) * (maximum_filter1d(lift, 15) > 0.42), 3.0, 1 if says("soccer") else 6
        )
    if says("boxing|punch", "kick|,"):
        yield from during("punching", maximum_filter1d(body.speed(WRISTS, 3), 36) > 2.4, 1.5, 8)
    if says("throw|baseball pitch", ",.*,|basketball|thrown|slap"):
        yield from peaks("throwing", body.speed(WRISTS, 3) * maximum_filter1d(body.hands_up, 11), 4.0, 4)
    if says("golf swing", "putt|plac|pick"):
        yield from ((label, cut) for label, cut in peaks("golf_swing", body.speed(WRISTS, 5), 2.0, 1))
    if says("^wav"):
        yield from during("waving", maximum_filter1d(body.hands_up, 9), 1.0, 5)
    if says("squat", "walk|jack"):
        yield from (("squat", to_and_fro(cut)) for _, cut in peaks("", 1 - body.hip_height, 0.25))
    if says("pick|bend|bow$|deposit|lift|placing", "stretch|dance"):
        yield from _bends(points, body)
    if says(r"\bsit|chair", "playground|pulls|kneel|climb"):
        yield from during("sitting", body.seated & (body.travel < 0.15) & (body.speed([0]) < 0.4), 1.2, 6)
        yield from _sitting_and_rising(points, body)
    if says("get.* up|lay|lie ?(down|to)|tolie", "chair|stool|playground|playing|lay.up|swordplay"):
        yield from _lying_and_rising(points, body)
    if says("fall"):
        yield from peaks("falling", -body.rise * maximum_filter1d(body.lying, 40), 1.2, 1)
    kind = next(
        (kind for kind, pattern in OTHER_KINDS.items() if re.search(pattern, text)), "dance" * (single == "dance")
    )
    if kind and not says("vignettes|walk.*,.*,"):
        ordinary = (
            body.calm
            | (body.lying & (kind != "swimming"))
            | ((body.travel > 0.6) & (body.tilt < 0.4) & (body.speed(WRISTS) < 1))
        )
        yield from during(f"unknown:{kind}", ~ordinary, 2.0, 3)


def _bends(points: np.ndarray, body: Kinematics) -> Iterator[tuple[str, np.ndarray]]:
    for frame in find_peaks(body.tilt, 0.95, distance=45, prominence=0.4)[0][:4]:
        if body.hip_height[frame] > 0.55 or body.tilt[frame] > 1.15:
            yield "bending", around(points, frame)


def _changes(before: np.ndarray, after: np.ndarray, longest: int) -> Iterator[tuple[int, int]]:
    """The passages from one state straight to another."""
    for start, end in runs(~before & ~after):
        if start and end < len(after) and before[start - 1] and after[end] and end - start <= longest:
            yield start, end


def _sitting_and_rising(points: np.ndarray, body: Kinematics) -> Iterator[tuple[str, np.ndarray]]:
    """Each passage also serves, played backwards, as its opposite."""
    for played, step in (points, 1), (points[::-1], -1):
        for start, end in _changes(body.upright[::step], body.seated[::step], 100):
            cut = around(played, (start + end) / 2)
            yield from (("sitting_down", cut), ("standing_up", cut[::-1]))


def _lying_and_rising(points: np.ndarray, body: Kinematics) -> Iterator[tuple[str, np.ndarray]]:
    """Lying down calmly is `lying`; the same passage in a second is a fall."""
    for played, step in (points, 1), (points[::-1], -1):
        for start, end in _changes(body.upright[::step], body.lying[::step], 300):
            yield "lying", around(played, end + 5)
            yield "standing_up", played[max(0, start - 12) : start + 65][::-1]
            passage = faster(played[start : end + 1], (end - start) / 30)
            before, after = played[max(0, start - 20) : start], played[end : end + 25]
            yield (
                "falling",
                np.concatenate([before, passage, np.pad(after, ((0, 25 - len(after)), (0, 0), (0, 0)), "edge")]),
            )
