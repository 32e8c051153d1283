"""Another estimator, with another layout, is one small class: everything downstream works with it."""

import shutil

import numpy as np
import pytest

import stgcn
from stgcn.pose.landmarker import detect, landmarker
from stgcn.pose.models import load_models
from stgcn.pose.source import FrameByFrame, PoseSource
from stgcn.tracks import cache as pose_cache
from stgcn.video.reader import read_frames
from tests.support import ROOT

FIRST_COLOUR = (0, 114, 178)


class Coco(PoseSource):
    """An estimator of COCO's 17 joints, made from Google's own by picking those."""

    layout = stgcn.get_layout("coco17")
    fingerprint = "coco-1"
    frames_estimated = 0

    def tracker(self, people):
        model = landmarker(load_models(), people)
        picked = [stgcn.get_layout("blazepose33").joints.index(joint) for joint in self.layout.joints]

        def estimate(frame):
            self.frames_estimated += 1
            height, width = frame.image.shape[:2]
            found = detect(model, frame.image, round(1000 * frame.time)).pose_landmarks
            return [np.array([(m.x * width, m.y * height, m.visibility) for m in marks])[picked] for marks in found]

        tracker = FrameByFrame(self.layout, estimate)
        tracker.close = model.close
        return tracker


def drawn_over(image, pose):
    """Whether the skeleton's colour is at both knees and both elbows."""
    points = np.rint(pose[[7, 8, 13, 14], :2]).astype(int)
    return all(
        np.abs(image[y - 2 : y + 3, x - 2 : x + 3] - np.array(FIRST_COLOUR)).sum(-1).min() < 150 for x, y in points
    )


def test_files_drawing_and_keypoints(jacks, tmp_path):
    (result,) = stgcn.classify(jacks, pose=Coco(), save=tmp_path / "a.mp4", keypoints=tmp_path / "a.npz")
    saved = np.load(tmp_path / "a.npz")
    assert result.label == "jumping_jacks"
    assert saved["keypoints"].shape == (30, 17, 3) and tuple(saved["joints"]) == Coco.layout.joints
    assert drawn_over(read_frames(tmp_path / "a.mp4")[20].image, saved["keypoints"][10])
    assert not drawn_over(read_frames(jacks)[20].image, saved["keypoints"][10])


def test_the_live_view(jacks, tmp_path):
    results = []
    stgcn.webcam(jacks, pose=Coco(), no_window=True, save=tmp_path / "a.mp4", on_frame=results.append)
    (person,) = results[-1].people
    assert (person.label, person.keypoints.shape) == ("jumping_jacks", (17, 3))
    assert drawn_over(read_frames(tmp_path / "a.mp4")[-1].image, person.keypoints)


@pytest.fixture
def folder(jacks, tmp_path, monkeypatch, cache):
    shutil.copytree(cache / "models", tmp_path / "cache/models")
    monkeypatch.setenv("STGCN_CACHE", str(tmp_path / "cache"))
    (tmp_path / "in/jumping_jacks").mkdir(parents=True)
    shutil.copy(jacks, tmp_path / "in/jumping_jacks")
    return tmp_path / "in"


def test_datasets_and_the_cache(folder, tmp_path):
    source = Coco()
    assert stgcn.preprocess(folder, tmp_path / "usual").layout.name == "blazepose33"
    assert stgcn.preprocess(folder, tmp_path / "coco", pose=source).layout.name == "coco17"
    assert stgcn.evaluate(folder, pose=source).top1 == 1
    assert source.frames_estimated == 30  # once, and then from the cache


@pytest.mark.parametrize("file", ["pose/tracker.py", "video/reader.py", "skeleton/identities.py"])
def test_a_change_to_the_code_that_makes_poses_is_not_served_older_ones(folder, tmp_path, monkeypatch, file):
    package = shutil.copytree(ROOT / "stgcn", tmp_path / "package")
    monkeypatch.setattr(pose_cache, "__file__", str(package / "tracks/cache.py"))
    monkeypatch.setattr(pose_cache, "_code_fingerprint", pose_cache._code_fingerprint.__wrapped__)
    source = Coco()
    stgcn.preprocess(folder, tmp_path / "before", pose=source)
    (package / file).write_bytes((package / file).read_bytes() + b"\nTUNED = 2\n")
    stgcn.preprocess(folder, tmp_path / "after", pose=source)
    assert source.frames_estimated == 60


def test_classify_takes_poses_from_the_cache_and_adds_none(folder, tmp_path):
    source = Coco()
    (video,) = folder.rglob("*.mp4")
    (fresh,) = stgcn.classify(video, pose=source)
    assert source.frames_estimated == 30 and not (tmp_path / "cache/poses").exists()

    stgcn.preprocess(folder, tmp_path / "store", pose=source)
    renamed = shutil.copy(video, tmp_path / "renamed.mp4")
    for result in *stgcn.classify(renamed, pose=source), stgcn.Recognizer(pose=source).classify(renamed):
        assert (result.scores, result.duration) == (fresh.scores, fresh.duration)
    assert source.frames_estimated == 60

    stgcn.classify(video, pose=source, end=1)
    stgcn.classify(video, pose=source, people=1)
    assert source.frames_estimated == 60 + 15 + 30  # the cache has neither
