"""Writing a review page and its folder, a video at a time."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2

from stgcn.files import sha256, write_text
from stgcn.labels import UNKNOWN
from stgcn.output.colours import PEOPLE_COLOURS
from stgcn.output.review.folder import COPY, folder_of, remove_unused, subfolder_name
from stgcn.output.review.playable import write_copy
from stgcn.output.review.poses import person_data, pose_format, write_poses
from stgcn.output.review.segments import table_path
from stgcn.tracks.recording import Tracks

_HERE = Path(__file__).parent
_APP = "stgcn-review"  # the subfolder with the style and the scripts


class Page:
    """The page at `path`, which appears only with `write`. `with_places` has it save x and y beside each id."""

    def __init__(self, path: Path, with_places: bool) -> None:
        self.path = path
        self.folder = folder_of(path)
        self._with_places = with_places
        self._videos: list[dict[str, Any]] = []
        self._pose_format: dict[str, Any] = {}

    def add(self, video: Path, name: str, tracks: Tracks, segments: list[dict[str, Any]]) -> None:
        """Write the video's copy and its poses, so that only its segments stay in memory."""
        content = sha256(video)
        subfolder = self.folder / subfolder_name(_digest([content, _digest_of_tracks(tracks)]))
        copy = write_copy(video, subfolder / COPY)
        chunks = write_poses(tracks, copy.size, subfolder)
        people = [person_data(id, track, self._with_places) for id, track in tracks.people.items()]
        self._pose_format = pose_format(tracks.layout)
        self._videos.append(
            {
                "name": name,
                "path": table_path(video),
                "version": _digest([content, people, segments]),  # edits are shown only on what they were made on
                "folder": subfolder.name,
                "duration": round(tracks.duration, 3),
                "fps": copy.fps,
                "size": copy.size,
                "chunks": chunks,
                "people": people,
                "segments": segments,
            }
        )

    def write(self, origin: str, labels: Sequence[str], kept_rows: list[dict[str, Any]], notes: list[str]) -> None:
        """`origin` says where the segments come from. `kept_rows` are not shown, but saved; `notes` are shown."""
        for file in (_HERE / "static").iterdir():
            if file.suffix in (".js", ".css"):
                write_text(self.folder / _APP / file.name, file.read_text("utf-8"))
        folder_url = quote(self.folder.name, errors="surrogateescape")
        data = {
            "id": _digest(str(self.path.resolve())),
            "name": self.path.stem,
            "folder": folder_url,
            "labels": list(labels),
            "unknown": UNKNOWN,
            "personColours": PEOPLE_COLOURS,
            "poseFormat": self._pose_format,
            "keptRows": kept_rows,
            "videos": self._videos,
        }
        template = jinja2.Template((_HERE / "page.html").read_text("utf-8"), autoescape=True)
        html = template.render(
            data=data, app=f"{folder_url}/{_APP}", folder=self.folder.name, origin=origin, notes=notes
        )
        write_text(self.path, html)
        remove_unused(self.folder, {video["folder"] for video in self._videos})


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]


def _digest_of_tracks(tracks: Tracks) -> str:
    digest = hashlib.sha256()
    for track in tracks.people.values():
        digest.update(track.times.tobytes())
        digest.update(track.keypoints.tobytes())
    return digest.hexdigest()
