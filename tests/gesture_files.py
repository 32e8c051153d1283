"""Made-up gestures as a user's own files, for the tests that train or evaluate without a store."""

import numpy as np

from tests.support import gesture


def gesture_files(folder, names=("still", "head"), count=6, seed=0):
    """A folder for each class, of arrays on body13."""
    rng = np.random.default_rng(seed)
    for name in names:
        (folder / name).mkdir(parents=True)
        for number in range(count):
            np.save(folder / name / f"{number}.npy", gesture(name, rng).keypoints[:, 0, :, :2])
    return folder
