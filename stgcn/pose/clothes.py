"""The colours that a person wears, by which they are told from others."""

import numpy as np

from stgcn.skeleton.layout import Layout


def _grid(downs: tuple[float, ...], acrosses: tuple[float, ...]) -> np.ndarray:
    """Points within four joints, as weights of the upper two and the lower two."""
    return np.array([np.kron([1 - down, down], [across, 1 - across]) for down in downs for across in acrosses])


_SHIRT = _grid(downs=(0.2, 0.45, 0.7), acrosses=(0.25, 0.5, 0.75))  # between the shoulders and the hips
_TROUSERS = _grid(downs=(0.3, 0.5, 0.7), acrosses=(0, 1))  # along each thigh


def clothes(image: np.ndarray, points: np.ndarray, layout: Layout) -> np.ndarray | None:
    """The shirt's and the trousers' RGB, from 0 to 1, for a pose's (joints, 2). None if it lacks their joints."""
    shoulders, hips, knees = layout.anatomy.shoulders, layout.anatomy.hips, layout.anatomy.knees
    if not len(shoulders) == len(hips) == len(knees) == 2:
        return None
    if not points[[*shoulders, *hips, *knees]].any(1).all():  # the estimator did not even guess where one is
        return None
    shirt = _mean_colour(image, _SHIRT @ points[[*shoulders, *hips]])
    trousers = _mean_colour(image, _TROUSERS @ points[[*hips, *knees]])
    return np.concatenate([shirt, trousers])


def _mean_colour(image: np.ndarray, points: np.ndarray) -> np.ndarray:
    height, width = image.shape[:2]
    x, y = points.astype(int).T
    return (image[y.clip(0, height - 1), x.clip(0, width - 1)] / 255).mean(0)
