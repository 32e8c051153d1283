"""Made-up motion that ships with the package, from which weights for video learn what is none of their classes."""

import numpy as np

from stgcn.devices import CPU
from stgcn.errors import InputError
from stgcn.files import bundled
from stgcn.labels import UNKNOWN
from stgcn.network.model import Model
from stgcn.network.scoring import Scorer
from stgcn.skeleton.sequence import Skeletons
from stgcn.training.config import Config
from stgcn.training.drawing import Sampler
from stgcn.training.joints import shared_body
from stgcn.training.remembering import remembering
from stgcn.windows.bank import Bank

FILE = "made-up-motion.npz"
"""`points` is (clips, frames, 13, 2) bytes: pixels of a small picture, or 0 where unseen."""
FRAME_RATE = 15

_LIKE_A_CLASS = 0.5  # the score for any but `unknown` from which a clip would teach that a class is not itself


def unlike_any_class(guide: Model, dims: int) -> Bank | None:
    """The clips that `guide` takes for `unknown`, with `dims` coordinates; None if there are none."""
    clips = _clips()
    scores = _scores(guide, Bank.of(clips))
    kept = np.flatnonzero(scores[:, guide.labels.index(UNKNOWN)] > 1 - _LIKE_A_CLASS)
    if not len(kept):
        return None
    return Bank.of([clips[index] if dims == 2 else _without_depth(clips[index]) for index in kept])


def with_made_up_exemplars(model: Model, config: Config) -> Model:
    """For weights of format 1, which have none: made-up motion, under whatever label they give it."""
    if model.description.dims != 2 or model.layout.joints != shared_body().joints:
        reason = "has no exemplars of its labels, which --add needs to keep them"
        raise InputError(model.source, f"{reason}; train on clips of all the classes, with these as --weights")
    bank = Bank.of(_clips())
    clips = np.arange(len(bank.frames))
    sampler = Sampler(bank, config, np.zeros(len(clips), bool))
    return remembering(model, sampler, clips, _scores(model, bank).argmax(1), np.ones(len(clips)))


def _scores(model: Model, bank: Bank) -> np.ndarray:
    return Scorer(model, CPU).of_whole_clips(bank, np.arange(len(bank.frames)))


def _clips() -> list[Skeletons]:
    with np.load(bundled("weights") / FILE) as saved:
        return [Skeletons.of(points[:, None], shared_body(), fps=FRAME_RATE).trimmed() for points in saved["points"]]


def _without_depth(clip: Skeletons) -> Skeletons:
    """In 3D, where y is up. A camera leaves such a clip as it is."""
    x, y, confidence = np.moveaxis(clip.keypoints, -1, 0)
    return Skeletons(np.stack([x, -y, np.zeros_like(x), confidence], -1), clip.times, clip.layout)
