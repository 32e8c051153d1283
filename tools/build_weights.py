"""Build the default weights: python -m tools.build_weights DATA RUN

DATA holds `corpus/`, `benchmarks/` and `footage/` (docs/model-card.md lists them). Copy RUN/default.safetensors to
`weights/`. An interrupted build carries on where it stopped.
"""

import argparse
import json
import logging
import subprocess
import sys
import zlib
from collections.abc import Collection, Sequence
from contextlib import closing
from pathlib import Path

import torch

from stgcn.allocator import keep_freed_memory
from stgcn.datasets.store import Store
from stgcn.errors import InputError, StgcnError
from stgcn.files import write_text
from stgcn.network.model import Model
from stgcn.parallel import cores
from stgcn.training.config import Config, read_config
from tools.corpus import calibration, footage
from tools.corpus.choosing import chosen
from tools.corpus.exemplars import with_exemplars
from tools.corpus.labels import TABLE
from tools.corpus.motion import Motion
from tools.corpus.pool import pool, real_motions, studio_motions

log = logging.getLogger(__name__)

# One in so many is held out of the first round.
_RECORDINGS_PER_HELD_OUT = 5
_KINDS_PER_HELD_OUT = 3

_FIRST_ROUND = 0.25  # of the steps
_FEWEST_CLIPS_A_PROCESS = 32  # of a batch


def build(data: Path, run: Path, steps: int, left_out: Collection[str] = ()) -> Path:
    """Two rounds. The first has not seen some real clips, so scores can be calibrated on them; the second sees all.

    The actions in `left_out` are never trained on, so that teaching them afterwards can be measured.
    """
    videos = [video for video in footage.videos_of(data, "train") if video.action not in left_out]
    people = list(footage.people(videos))
    held_out = [person for person in people if _tests_calibration(person)]
    if {person.action in TABLE for person in held_out} != {True, False}:
        raise InputError(data / "footage", "has too few videos in SET/train/CLASS to hold out both labels and kinds")
    studio = [motion for motion in studio_motions(data) if motion.action not in left_out]
    real = [motion for motion in real_motions(people) if motion.action not in left_out]

    first_steps = round(_FIRST_ROUND * steps)
    seen = [motion for motion in studio + real if not _is_held_out(motion)]
    first = _trained(seen, run / "first", first_steps)
    fitted = calibration.fit(first, held_out)
    log.info(fitted)

    second = _trained(studio + chosen(real, first), run / "second", steps - first_steps, start=first)
    weights = run / "default.safetensors"
    with closing(Store.open(run / "second" / "corpus")) as corpus:
        with_exemplars(calibration.answering(second, fitted), corpus).save(weights)
    return weights


def _is_held_out(motion: Motion) -> bool:
    return _is_of_a_held_out_kind(motion) or _is_from_a_held_out_recording(motion)


def _tests_calibration(person: Motion) -> bool:
    """`unknown` is for what training never showed, so it is tested on whole kinds alone."""
    return _is_from_a_held_out_recording(person) if person.action in TABLE else _is_of_a_held_out_kind(person)


def _is_of_a_held_out_kind(motion: Motion) -> bool:
    return motion.action not in TABLE and _one_in(_KINDS_PER_HELD_OUT, motion.action)


def _is_from_a_held_out_recording(motion: Motion) -> bool:
    return motion.source == footage.SOURCE and _one_in(_RECORDINGS_PER_HELD_OUT, motion.performer)


def _one_in(count: int, name: str) -> bool:
    """True of one name in `count`, and of the same names whatever else there is."""
    return zlib.crc32(name.encode()) % count == 0


def _trained(motions: Sequence[Motion], folder: Path, steps: int, start: Model | None = None) -> Model:
    """By `stgcn train`, with a process for each GPU or core: the network is too small for threads to pay."""
    corpus = folder / "corpus"
    folder.mkdir(parents=True, exist_ok=True)
    pool(motions, corpus).close()  # anew each time, so that `--resume` refuses a run that was started on other data
    settings = read_config("default-weights") | {"steps": steps}
    write_text(folder / "config.yaml", json.dumps(settings))

    processes = min(torch.cuda.device_count() or cores(), Config(**settings).batch // _FEWEST_CLIPS_A_PROCESS)
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--standalone", f"--nproc-per-node={processes}"]
    train = ["train", corpus, "--output", folder / "training", "--config", folder / "config.yaml", "--resume"]
    if start:
        train += ["--weights", start.source]
    subprocess.run([*torchrun, "-m", "stgcn", *map(str, train)], check=True)
    return Model.load(folder / "training")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("run", type=Path)
    parser.add_argument("--steps", type=int, default=read_config("default-weights")["steps"], help="of both rounds")
    parser.add_argument("--leave-out", nargs="+", default=(), metavar="ACTION", help="labels or kinds not to train on")
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    keep_freed_memory()
    try:
        print(build(arguments.data, arguments.run, arguments.steps, arguments.leave_out))
    except (StgcnError, subprocess.CalledProcessError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
