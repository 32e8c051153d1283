"""Made-up inputs of any size, kept in a folder so that they are made once."""

from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

import numpy as np

from stgcn.datasets.clips import Clip, Dataset
from stgcn.datasets.store import Store, write_store
from stgcn.skeleton.catalogue import get_layout
from stgcn.skeleton.sequence import Skeletons
from stgcn.text import write_csv

FPS = 30
_GRAIN_LEVELS = 8
_GRAIN_SIZE = 3  # pixels
_GRAIN_PATTERNS = 7

# As in NTU RGB+D 60.
_CLASSES, _ONE_PERSON_CLASSES = 60, 49
_PERFORMERS = 40
_FEWEST_FRAMES, _MOST_FRAMES = 40, 150
_BODY = (0.1, 0.5, 0.1)  # metres: taller than wide, or the reader would take it for furniture


def video(folder: Path, people: int, seconds: float, size: tuple[int, int] = (1280, 720), take: int = 0) -> Path:
    """Drawn people at 30 fps, with grain so that decoding costs what a camera's file does."""
    import cv2

    from stgcn.figure import moves
    from stgcn.figure.clip import Actor, drawn_frames
    from stgcn.video.frame import Frame
    from stgcn.video.writer import video_writer

    path = folder / f"{people}-people-{seconds:g}s-{size[0]}x{size[1]}-{take}.mp4"
    if path.exists():
        return path
    kinds = moves.jumping_jacks, moves.squat, moves.waving, moves.running
    actors = [
        Actor(kinds[(place + take) % len(kinds)], (place + 0.5) / people, tall=0.6, shirt=place % len(kinds))
        for place in range(people)
    ]
    rng = np.random.default_rng(take)
    coarse = size[1] // _GRAIN_SIZE, size[0] // _GRAIN_SIZE, 3
    grains = [cv2.resize(rng.integers(0, _GRAIN_LEVELS, coarse, np.uint8), size) for _ in range(_GRAIN_PATTERNS)]
    with video_writer(path) as write:
        for frame, grain in zip(drawn_frames(actors, seconds, size, FPS), cycle(grains)):
            write(Frame(frame.time, cv2.add(frame.image, grain)))
    return path


def looped(source: Path, folder: Path, times: int) -> Path:
    """`source` played several times over, without encoding it again."""
    import av

    path = folder / f"{source.stem}-x{times}.mp4"
    if not path.exists():
        with av.open(source) as reading, av.open(path, "w") as writing:
            stream = writing.add_stream_from_template(reading.streams.video[0])
            for turn in range(times):
                reading.seek(0)
                for packet in reading.demux(video=0):
                    if packet.pts is not None and packet.dts is not None:
                        shift = turn * (reading.streams.video[0].duration or 0)
                        packet.pts += shift
                        packet.dts += shift
                        packet.stream = stream
                        writing.mux(packet)
    return path


def recordings(folder: Path, count: int) -> Path:
    """Keypoint files of six minutes at 15 fps, in which the action changes every 6 s; and their table."""
    from stgcn.figure import moves

    path = folder / f"recordings-{count}"
    if path.exists():
        return path
    path.mkdir(parents=True)
    rng = np.random.default_rng(0)
    actions = moves.jumping_jacks, moves.squat, moves.waving, moves.running
    rows = []
    for number in range(count):
        chosen = rng.integers(len(actions), size=60)
        points = np.concatenate([actions[action](np.arange(90) / 15) for action in chosen])[..., :2]
        np.save(path / f"{number}.npy", points * (150, -150) + 400 + rng.normal(0, 1, points.shape))
        for turn, action in enumerate(chosen):
            rows.append((f"{number}.npy", actions[action].__name__, 6 * turn, 6 * turn + 5, 15))
    write_csv(path / "labels.csv", ("file", "label", "start", "end", "fps"), rows)
    return path


def _ntu_shaped(count: int, always_two: bool = False) -> Iterator[tuple[int, np.ndarray]]:
    """Each clip's class and (frames, people, 25, 3), with NTU's lengths and its share of two-person clips."""
    rng = np.random.default_rng(0)
    for number in range(count):
        action = number % _CLASSES
        people = 2 if always_two or action >= _ONE_PERSON_CLASSES else 1
        frames = rng.integers(_FEWEST_FRAMES, _MOST_FRAMES + 1)
        yield action, rng.standard_normal((frames, people, 25, 3), np.float32) * _BODY


def ntu_store(folder: Path, count: int, always_two: bool = False) -> Store:
    path = folder / (f"ntu-pairs-{count}" if always_two else f"ntu-{count}")
    if Store.is_at(path):
        return Store.open(path)
    clips = (
        Clip(str(number), str(action), Skeletons.of(points, get_layout("ntu25")))
        for number, (action, points) in enumerate(_ntu_shaped(count, always_two))
    )
    return write_store(Dataset("NTU-shaped", clips, count), path, path)


def skeleton_text(frames: list[dict[int, np.ndarray]]) -> str:
    """An NTU `.skeleton` file, from each frame's (25, 3) bodies by id."""
    lines = [str(len(frames))]
    for bodies in frames:
        lines.append(str(len(bodies)))
        for id, joints in bodies.items():
            lines += [f"{72057594037931100 + id} 0 1 1 1 1 0 0.02764709 0.05745083 2", "25"]
            tail = "277.419 191.8218 1036.233 519.1677 -0.2059419 0.05349901 0.9692109 -0.1239193 2"
            lines += [f"{x:.7f} {y:.7f} {z:.6f} {tail}" for x, y, z in joints.tolist()]
    return "\n".join(lines) + "\n"


def ntu_files(folder: Path, count: int) -> Path:
    """Sixty different files, linked under as many names as are needed."""
    path = folder / f"skeletons-{count}"
    if path.exists():
        return path
    path.mkdir(parents=True)
    files = [path / _ntu_name(number) for number in range(count)]
    for file, (_, points) in zip(files[:_CLASSES], _ntu_shaped(_CLASSES)):
        file.write_text(skeleton_text([dict(enumerate(frame)) for frame in points]))
    for number, file in enumerate(files[_CLASSES:]):
        file.hardlink_to(files[number % _CLASSES])
    return path


def _ntu_name(number: int) -> str:
    take, action = divmod(number, _CLASSES)
    setup, performer = divmod(take, _PERFORMERS)
    return f"S{setup + 1:03}C001P{performer + 1:03}R001A{action + 1:03}.skeleton"
