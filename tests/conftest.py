import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

import stgcn
from stgcn.cli.main import main
from stgcn.figure import moves
from stgcn.figure.clip import Actor, draw_clip
from stgcn.pose.models import load_models
from tests.support import QUICK, Outcome, gesture_store, require

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def cache(tmp_path_factory):
    """A cache of the tests' own, so that no pose is remembered from another run."""
    folder = tmp_path_factory.mktemp("cache")
    shutil.copytree(load_models().source, folder / "models")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("STGCN_CACHE", str(folder))
        yield folder


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("STGCN_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
    require(folder.is_dir(), f"no test data at {folder}; set STGCN_TEST_DATA")
    return folder


@pytest.fixture(scope="session")
def footage(data):
    return data / "videos" / "labelled"


@pytest.fixture(scope="session")
def recognizer():
    return stgcn.Recognizer(device="cpu")


@pytest.fixture(scope="session")
def jacks(tmp_path_factory):
    """Two seconds of a drawn person doing jumping jacks."""
    return draw_clip(tmp_path_factory.mktemp("drawn") / "jacks.mp4", [Actor(moves.jumping_jacks)], 2, (426, 240))


@pytest.fixture(scope="session")
def gestures(tmp_path_factory):
    return gesture_store(tmp_path_factory.mktemp("gestures") / "store")


@pytest.fixture(scope="session")
def trained(gestures, tmp_path_factory):
    return stgcn.train(
        gestures, tmp_path_factory.mktemp("trained") / "run", config=QUICK | {"steps": 150}, device="cpu"
    )


@pytest.fixture
def cli(capsys):
    def run(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        return Outcome(status, *capsys.readouterr())

    return run


@pytest.fixture
def windows_rule(monkeypatch):
    """As on Windows, a file that this process has mapped cannot be replaced, deleted or moved with its folder."""
    require(Path("/proc/self/maps").exists(), "needs /proc to see which files are mapped")

    def refusing_mapped(function):
        def guarded(*paths, **options):
            mapped = [line.split(maxsplit=5)[-1] for line in Path("/proc/self/maps").read_text().splitlines()]
            folder = Path(f"/proc/self/fd/{options['dir_fd']}") if options.get("dir_fd") else Path()
            for path in paths:
                target = str((folder / path).resolve())
                if any(file == target or file.startswith(f"{target}/") for file in mapped):
                    raise PermissionError(13, "The file is being used by another process", str(path))
            return function(*paths, **options)

        return guarded

    for name in "replace", "rename", "unlink", "remove":
        monkeypatch.setattr(os, name, refusing_mapped(getattr(os, name)))
