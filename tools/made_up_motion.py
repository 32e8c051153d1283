"""Write the made-up motion that ships with the package: python -m tools.made_up_motion

It comes from joint angles alone, and is filmed and spoilt as the default weights' corpus is.
"""

import numpy as np
import torch

from stgcn.devices import CPU, seeded
from stgcn.files import bundled
from stgcn.skeleton.sequence import RATE
from stgcn.training.joints import shared_body
from stgcn.training.made_up import FILE, FRAME_RATE
from stgcn.windows.augment import FAULTS_OF_A_PICTURE, Augmentation, Augmenter
from stgcn.windows.bank import Bank
from stgcn.windows.geometry import WHOLE_CLIP, points_and_seen
from tools.corpus import synthetic
from tools.corpus.motion import skeletons_of

_EVERY = 7  # of the corpus's performances
_SECONDS = 2.6
_PIXELS = 254


def main() -> None:
    bank = Bank.of([skeletons_of(motion.points) for motion in list(synthetic.motions())[::_EVERY]])
    clips = np.arange(len(bank.frames))
    starts = (bank.frames - _SECONDS * RATE).clip(0) / 2
    positions = starts[:, None] + np.arange(round(_SECONDS * FRAME_RATE)) * RATE / FRAME_RATE

    # Training adds as many faults again, and its own changes of build and tilt.
    settings = Augmentation(for_video=True, pose_faults=FAULTS_OF_A_PICTURE, rotation=0, scale=0, joint_noise=0)
    film = Augmenter(settings, shared_body(), np.ones(1, bool), CPU)
    with seeded(0):
        points, seen = points_and_seen(
            film(bank.gather(clips, positions, 1), torch.zeros(len(clips), dtype=torch.long))
        )

    points = points - points.masked_fill(seen == 0, torch.inf).amin(WHOLE_CLIP, keepdim=True)
    points = torch.where(seen > 0, points, 0)
    pixels = (1 + _PIXELS * points / points.amax((*WHOLE_CLIP, -1), keepdim=True)) * seen
    shows_somebody = seen.amax(3).flatten(1).mean(1) > 0.5
    np.savez_compressed(bundled("weights") / FILE, points=pixels[shows_somebody, 0].round().byte().numpy())


if __name__ == "__main__":
    main()
