"""Teaching the default weights a few clips: with `--add`, and as weights of one's own that say `unknown`."""

import shutil

import numpy as np
import pytest
import torch
import yaml

import stgcn
from stgcn.datasets.clips import Clip, Dataset
from stgcn.datasets.store import Store, write_store
from stgcn.errors import StgcnError, UsageError
from stgcn.figure import moves
from stgcn.figure.body import Bone, body, left_right, yawed
from stgcn.network.exemplars import Exemplars
from stgcn.network.model import Model
from stgcn.output.accuracy_text import lesson_lines
from stgcn.skeleton.sequence import Skeletons
from stgcn.tensor_files import read_tensors, write_tensors
from stgcn.training.head_rows import Rows
from tests.support import BODY, ROOT, gesture_store

DEFAULT_MOVES = ("standing", "running", "jumping_jacks", "squat", "waving")


def flapping(times):
    arm = Bone(swing=0.0, spread=1.57)
    return body(len(times), arm=arm, forearm=Bone(swing=0.0, spread=0.8 + 0.7 * np.sin(7 * times)))


def heron(times):
    """Arms out, and one leg out to the side."""
    arm = Bone(swing=0.0, spread=1.4 + 0.1 * np.sin(3 * times))
    leg = Bone(swing=0.0, spread=left_right(0.9, 0.0) + 0 * times)
    return body(len(times), arm=arm, forearm=arm, thigh=leg, shin=leg)


def signal(side):
    def move(times):
        arm = Bone(swing=0.0, spread=0.1 + side * (1.2 + 0.3 * np.sin(6 * times)))
        return body(len(times), arm=arm, forearm=arm)

    return move


def performed(move, seed):
    """Three seconds of it, by somebody with a pace, a build and a camera of their own."""
    rng = np.random.default_rng(seed)
    points = yawed(move(rng.uniform(0, 3) + np.arange(90) / 30 * rng.uniform(0.85, 1.15)), rng.uniform(-0.3, 0.3))
    points = points + rng.normal(0, 0.015, (13, 3)) + rng.normal(0, 0.004, points.shape)
    return Skeletons.of((points[..., :2] * (150, -150) + (300, 400))[:, None], BODY)


def footage_of(path, classes, count=5, test=0):
    clips = [
        Clip(f"{label}/{take}", label, performed(move, take), "test" if take >= count else "")
        for label, move in classes.items()
        for take in range(count + test)
    ]
    return write_store(Dataset("footage", clips, timed=True), path, path)


def answers(weights, move, **options):
    """For three people who were not trained on."""
    recognizer = stgcn.Recognizer(weights, device="cpu", **options)
    return {recognizer.classify(performed(move, seed)).label for seed in (100, 101, 102)}


def keeps_the_default_labels(weights):
    return all(answers(weights, getattr(moves, name)) == {name} for name in DEFAULT_MOVES)


@pytest.fixture(scope="module")
def added(tmp_path_factory):
    folder = tmp_path_factory.mktemp("added")
    return stgcn.train(footage_of(folder / "clips", {"flap": flapping}), folder / "run", add=True)


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    store = footage_of(folder / "clips", {"flap": flapping, "hello": moves.waving}, test=2)
    return store, stgcn.train(store, folder / "run")


def test_an_added_class_is_recognised_and_every_old_label_is_kept(added):
    assert "flap" not in answers(None, flapping)
    assert added.labels == (*Model.load().labels, "flap")
    assert answers(added.weights, flapping) == {"flap"} and keeps_the_default_labels(added.weights)


def test_adding_changes_no_old_tensor_and_keeps_what_is_counted(added):
    start, model = Model.load(), Model.load(added.weights)
    windows = torch.rand(4, 1, 32, 13, 3, generator=torch.Generator().manual_seed(0))
    assert torch.allclose(model.network(windows)[:, :-1], start.network(windows), atol=1e-5)
    assert model.description.counted == (*start.description.counted, "flap")


def test_adding_can_be_repeated_from_one_clip(cli, added, tmp_path):
    store = footage_of(tmp_path / "clips", {"heron": heron}, count=1)
    outcome = cli("train", store.path, "--add", "--weights", added.weights, "--output", tmp_path / "run")
    assert outcome.status == 0 and "%" not in outcome.err + outcome.out and "left behind" not in outcome.err
    assert "heron: 1 clip. None could be left out to check it." in outcome.err
    assert "More clips are needed: 5 or more" in outcome.err
    assert answers(tmp_path / "run", heron) == {"heron"} and answers(tmp_path / "run", flapping) == {"flap"}
    assert keeps_the_default_labels(tmp_path / "run")


def test_clips_under_an_existing_label_correct_it_however_it_is_spelt(tmp_path):
    assert "jump_rope" not in answers(None, heron)
    trained = stgcn.train(footage_of(tmp_path / "clips", {"Jump Rope": heron}), tmp_path / "run", add=True)
    assert trained.labels == Model.load().labels
    assert answers(trained.weights, heron) == {"jump_rope"} and keeps_the_default_labels(trained.weights)


def test_a_wrong_label_can_be_corrected_to_unknown(added, tmp_path):
    store = footage_of(tmp_path / "clips", {"Unknown": moves.squat})
    assert answers(stgcn.train(store, tmp_path / "run", add=True).weights, moves.squat) == {"unknown"}


def test_clips_of_nothing_add_no_label_and_take_none(cli, tmp_path):
    store = footage_of(tmp_path / "clips", {"flap": flapping, "nothing": moves.standing}, count=2)
    outcome = cli("train", store.path, "--add", "--output", tmp_path / "run")
    assert "what the new ones are not: nothing" in outcome.err and "nothing" not in Model.load(tmp_path / "run").labels
    assert answers(tmp_path / "run", moves.standing) == {"standing"}
    assert stgcn.evaluate(store, weights=tmp_path / "run").top1 == 1
    with pytest.raises(StgcnError, match="nothing to add"):
        stgcn.train(footage_of(tmp_path / "idle", {"nothing": moves.standing}), tmp_path / "other", add=True)


@pytest.mark.parametrize("add", [True, False])
def test_the_two_sides_of_one_gesture_are_told_apart(tmp_path, add):
    sides = {"port": signal(left_right(1, 0)), "starboard": signal(left_right(0, 1))}
    weights = stgcn.train(footage_of(tmp_path / "clips", sides), tmp_path / "run", add=add).weights
    assert [answers(weights, move) for move in sides.values()] == [{"port"}, {"starboard"}]


def test_an_added_class_that_is_an_old_one_wins_its_own_clips_and_is_named_as_alike(tmp_path):
    trained = stgcn.train(footage_of(tmp_path / "clips", {"hello": moves.waving}), tmp_path / "run", add=True)
    assert answers(trained.weights, moves.waving) == {"hello"}
    assert "It looks like waving" in lesson_lines(trained.lessons)[0]


def test_a_class_is_added_to_weights_of_any_layout_that_were_trained_here(trained, gestures, tmp_path):
    weights = stgcn.train(
        gesture_store(tmp_path / "s", ("head",), 5), tmp_path / "run", weights=trained.weights, add=True
    )
    assert (
        stgcn.evaluate(gestures, weights=weights.weights).top1 == stgcn.evaluate(gestures, weights=trained.weights).top1
    )
    assert stgcn.evaluate(gesture_store(tmp_path / "t", ("head",), 40), weights=weights.weights).top1 >= 0.75


def test_a_class_is_added_to_weights_of_the_first_release(tmp_path):
    stored = ROOT / "tests/stored/1"
    old = Store.open(stored / "dataset")
    clips = [Clip(str(clip), "upside down", upside_down(old.skeletons(clip))) for clip in range(3)]
    store = write_store(Dataset("new", clips), tmp_path / "s", "new")
    weights = stgcn.train(store, tmp_path / "run", weights=stored, add=True).weights
    assert stgcn.evaluate(store, weights=weights).top1 == 1
    assert stgcn.evaluate(old, weights=weights).top1 == stgcn.evaluate(old, weights=stored).top1


def test_weights_with_no_exemplars_and_their_own_joints_are_refused_with_the_remedy(tmp_path):
    stored = ROOT / "tests/stored/1-own-layout"
    with pytest.raises(StgcnError, match=r"no exemplars.*clips of all the classes"):
        stgcn.train(stored / "dataset", tmp_path, weights=stored, add=True)


def upside_down(clip):
    keypoints = clip.keypoints.copy()
    keypoints[..., 1] *= -1
    return Skeletons(keypoints, clip.times, clip.layout)


def test_ones_own_weights_say_unknown_but_not_to_a_class_that_is_like_a_default_one(own):
    _, trained = own
    assert trained.labels == ("flap", "hello", "unknown")
    assert answers(trained.weights, flapping) == {"flap"} and answers(trained.weights, moves.waving) == {"hello"}
    assert [answers(trained.weights, move) for move in (moves.squat, moves.running, moves.standing)] == [
        {"unknown"}
    ] * 3


@pytest.mark.parametrize("start", [{"steps": 60}, {"steps": 250, "widths": [16, 32], "learning_rate": 0.01}], ids=str)
def test_a_whole_network_learns_unknown_too(tmp_path, start):
    store = footage_of(tmp_path / "clips", {"flap": flapping, "hello": moves.waving})
    weights = stgcn.train(store, tmp_path / "run", config=start).weights
    assert yaml.safe_load((tmp_path / "run/config.yaml").read_text())["tune"] == "network"
    assert answers(weights, flapping) == {"flap"} and answers(weights, moves.waving) == {"hello"}
    assert answers(weights, moves.squat) == answers(weights, moves.running) == {"unknown"}


def test_without_add_one_line_says_how_to_keep_the_labels(cli, own, tmp_path):
    outcome = cli("train", own[0].path, "--output", tmp_path / "run")
    (line,) = [line for line in outcome.err.splitlines() if "--add" in line]
    assert "left behind" in line and outcome.out.strip() == str(tmp_path / "run/model.safetensors")
    assert "flap: 5 clips. Right when left out of training: 5 of 5. That is enough" in outcome.err
    assert {"config.yaml", "metrics.csv", "curves.png"} < {file.name for file in (tmp_path / "run").iterdir()}
    single = cli("train", footage_of(tmp_path / "one", {"flap": flapping}).path, "--output", tmp_path / "refused")
    assert single.status == 1 and "Pass --add" in single.err


def test_classes_that_cannot_be_told_apart_are_reported_as_confused(tmp_path):
    clips = [Clip(str(seed), "ab"[seed % 2], performed(flapping, seed)) for seed in range(12)]
    store = write_store(Dataset("footage", clips, timed=True), tmp_path / "s", "s")
    text = " ".join(lesson_lines(stgcn.train(store, tmp_path / "run").lessons))
    assert ("Confused with a (" in text or "Confused with b (" in text) and "More clips are needed." in text


def test_a_fitted_head_resumes_to_the_same_weights(added, tmp_path):
    run = shutil.copytree(added.weights.parent, tmp_path / "run")
    (run / "model.safetensors").unlink()
    stgcn.train(added.weights.parents[1] / "clips", run, resume=True)
    assert (run / "model.safetensors").read_bytes() == added.weights.read_bytes()


def test_the_threshold_moves_the_border_of_unknown_both_ways(own):
    weights = own[1].weights
    assert "unknown" not in answers(weights, moves.squat, threshold=0)
    assert answers(weights, flapping, threshold=1) == {"unknown"}
    result = stgcn.Recognizer(weights, threshold=0).classify(performed(moves.squat, 0))
    assert "unknown" not in {segment.label for segment in result.main.segments}
    assert result.scores == stgcn.Recognizer(weights).classify(performed(moves.squat, 0)).scores


def test_the_threshold_reaches_every_command(cli, jacks, own):
    assert cli("classify", jacks, "--threshold", 1, "--json").json[0]["label"] == "unknown"
    assert {line["label"] for line in cli("webcam", jacks, "--no-window", "--threshold", 1, "--json").json} == {
        "unknown"
    }
    assert cli("evaluate", own[0].path, "--weights", own[1].weights, "--threshold", 1, "--json").json[0]["top1"] == 0
    assert cli("classify", jacks, "--threshold", 80).status == 2


def test_a_benchmark_is_scored_as_closed_and_other_clips_as_classify_would(own, tmp_path):
    weights = own[1].weights
    strange = {"flap": heron, "hello": moves.squat}
    benchmark = stgcn.evaluate(footage_of(tmp_path / "a", strange, count=1, test=2), weights=weights)
    assert "unknown" not in benchmark.guesses and benchmark.to_dict()["too_unsure"] >= 2
    others = stgcn.evaluate(footage_of(tmp_path / "b", {"flap": flapping, "unknown": moves.squat}, 2), weights=weights)
    assert others.guesses.tolist() == ["flap", "flap", "unknown", "unknown"] and others.top1 == 1


@pytest.mark.parametrize("config", [{"add": True, "tune": "network"}, {"tune": "head"}, {"open_set": True}], ids=str)
def test_a_method_that_cannot_work_is_refused(gestures, tmp_path, config):
    with pytest.raises(UsageError):
        stgcn.train(gestures, tmp_path, config=config)


def test_real_clips_teach_an_action_that_other_people_then_do(data, recognizer, tmp_path):
    for split, count in ("train", 5), ("val", 4):
        (tmp_path / split / "pointing").mkdir(parents=True)
        for clip in sorted(data.glob(f"footage/ut-interaction/{split}/point/*"))[:count]:
            shutil.copy(clip, tmp_path / split / "pointing")
    weights = stgcn.train(tmp_path / "train", tmp_path / "run", add=True).weights
    assert stgcn.evaluate(tmp_path / "val", weights=weights).top1 >= 0.75


def test_embeddings_are_nearest_for_the_same_motion(recognizer):
    people = [recognizer.classify(performed(move, seed)).main for move in (flapping, heron) for seed in (1, 2)]
    vectors = np.array([person.embedding for person in people])
    cosines = vectors @ vectors.T
    assert np.diag(cosines) == pytest.approx(1, abs=1e-5)
    assert (cosines - np.eye(4)).argmax(1).tolist() == [1, 0, 3, 2]


def test_the_embeddings_file_has_a_row_for_each_person_and_segment(cli, jacks, tmp_path):
    (result,) = stgcn.classify(jacks, embeddings=tmp_path / "python.npz")
    assert cli("classify", jacks, "--embeddings", tmp_path / "e.npz").status == 0
    with np.load(tmp_path / "e.npz") as saved:
        assert saved["people"] == pytest.approx(result.main.embedding[None], abs=1e-4)
        assert saved["segments"] == pytest.approx(np.array([part.embedding for part in result.main.segments]), abs=1e-4)
        assert (saved["people_video"].tolist(), saved["people_id"].tolist()) == ([str(jacks)], [1])
        assert saved["segments_label"].tolist() == ["jumping_jacks"] and saved["segments_end"] == pytest.approx(
            [2], abs=0.1
        )
    assert "embedding" not in str(result.to_dict())
    assert cli("classify", jacks, "--embeddings", tmp_path / "e.npz").status == 1


def test_each_segment_has_the_embedding_of_its_own_time(recognizer):
    parts = [performed(move, 0) for move in (moves.waving, moves.jumping_jacks)]
    joined = Skeletons(np.concatenate([part.keypoints for part in parts]), np.arange(180) / 30, BODY)
    segments = np.array([segment.embedding for segment in recognizer.classify(joined).main.segments])
    alone = np.array([recognizer.classify(part).main.embedding for part in parts])
    assert (segments @ alone.T).argmax(1).tolist() == [0, 1]


def test_rows_keep_their_exemplars_through_any_reordering():
    rng = np.random.default_rng(0)
    for _ in range(20):
        count = int(rng.integers(2, 9))
        own_rows = torch.from_numpy(rng.integers(count, size=30))
        numbers = torch.arange(count).float()
        names = list(map(str, range(count)))
        rows = Rows(names, names, numbers[:, None], numbers, Exemplars(own_rows[:, None].float(), own_rows))
        kept = (rows + rows).only(rng.permutation(2 * count)[:count].tolist())
        assert torch.equal(kept.weight[kept.exemplars.rows], kept.exemplars.features)


def test_exemplars_that_do_not_fit_are_refused(added, tmp_path):
    header, tensors = read_tensors(added.weights, "weights")
    write_tensors(
        tmp_path / "w",
        "weights",
        {"model": header["model"]},
        tensors | {"exemplars.rows": tensors["exemplars.rows"] + 999},
    )
    with pytest.raises(StgcnError, match="damaged"):
        Model.load(tmp_path / "w")
