"""Made-up inputs of any size, kept in a folder so that they are made once."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from stgcn.datasets.clips import Clip, Dataset
from stgcn.datasets.store import Store, write_store
from stgcn.skeleton.catalogue import get_layout
from stgcn.skeleton.sequence import Skeletons


def video(folder: Path, people: int, seconds: float, size: tuple[int, int] = (1280, 720), take: int = 0) -> Path:
    """Drawn people at 30 fps, with grain so that decoding costs what a camera's file does."""
    import cv2

    from stgcn.figure import moves
    from stgcn.figure.clip import Actor, drawn_frames
    from stgcn.video.reader import Frame
    from stgcn.video.writer import video_writer

    path = folder / f"{people}-people-{seconds:g}s-{size[0]}x{size[1]}-{take}.mp4"
    if not path.exists():
        kinds = moves.jumping_jacks, moves.squat, moves.waving, moves.running
        actors = [Actor(kinds[(i + take) % 4], (i + 0.5) / people, tall=0.6, shirt=i % 4) for i in range(people)]
        rng = np.random.default_rng(take)
        grain = [cv2.resize(rng.integers(0, 8, (size[1] // 3, size[0] // 3, 3), np.uint8), size) for _ in range(7)]
        with video_writer(path) as write:
            for number, frame in enumerate(drawn_frames(actors, seconds, size, 30)):
                write(Frame(frame.time, cv2.add(frame.image, grain[number % 7])))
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
                        packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, stream
                        writing.mux(packet)
    return path


def _ntu_shaped(count: int) -> Iterator[tuple[int, np.ndarray]]:
    """60 classes; 40 to 150 frames of 25 joints; two people in 11 clips of 60."""
    rng = np.random.default_rng(0)
    for number in range(count):
        yield (
            number % 60,
            rng.standard_normal((rng.integers(40, 151), 1 + (number % 60 >= 49), 25, 3), np.float32) * (0.1, 0.5, 0.1),
        )


def ntu_store(folder: Path, count: int) -> Store:
    path = folder / f"ntu-{count}"
    clips = (
        Clip(str(i), str(label), Skeletons.of(points, get_layout("ntu25")))
        for i, (label, points) in enumerate(_ntu_shaped(count))
    )
    return Store.open(path) if Store.is_at(path) else write_store(Dataset("NTU-shaped", clips, count), path, path)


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
    if not path.exists():
        path.mkdir(parents=True)
        names = [
            path / f"S{1 + i // 2400:03}C001P{1 + i // 60 % 40:03}R001A{1 + i % 60:03}.skeleton" for i in range(count)
        ]
        for name, (_, points) in zip(names[:60], _ntu_shaped(60)):
            name.write_text(skeleton_text([dict(enumerate(frame)) for frame in points]))
        for number, name in enumerate(names[60:]):
            name.hardlink_to(names[number % 60])
    return path
