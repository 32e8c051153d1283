"""Finding classes that look alike on a body's main joints, and differ in its details: the face, hands or feet."""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from stgcn.skeleton.conversion import conversion
from stgcn.skeleton.layout import Layout
from stgcn.training.examples import Examples
from stgcn.windows.geometry import TIME, masked_mean, points_and_seen

# Between two classes, a measure's shift is the difference of their means, in body sizes. Its gap is that shift in
# standard deviations within a class.
_LEAST_GAP = 1.0
_TIMES_THE_BODYS_GAP = 3.0  # how much wider a detail's gap must be than the widest among the main joints
_SHARE_OF_THE_BODYS_SHIFT = 0.15  # any less is a steady trifle, as when the ears show which way each class was filmed
_FALSE_ALARMS = 0.01  # the chance that some detail shows such a gap by luck alone
_LEAST_DEVIATION = 0.005  # in body sizes: about a pixel
_FEWEST_CLIPS = 2  # that give a class a deviation


class Apart(NamedTuple):
    """Two classes, and the joint in which they differ most."""

    first: int
    second: int
    joint: str


class _Statistics(NamedTuple):
    """Each is (classes, measures), over the clips in which the measure was seen."""

    counts: np.ndarray
    means: np.ndarray
    squares: np.ndarray
    """The sum of the squared distances from the mean."""


def classes_apart_in_details(examples: Examples, stored: Layout, body: Layout) -> Apart | None:
    """A pair that only the joints outside `body` tell apart, if `examples`, which are on `stored`, show one."""
    from scipy.special import stdtr

    details = [index for index, joint in enumerate(stored.joints) if joint not in body.joints]
    body_windows = torch.from_numpy(conversion(stored, body)(examples.windows.numpy()))
    detail_windows = _from_nearest(examples.windows[..., details, :], body_windows)
    targets = examples.targets.numpy()
    of_body = _statistics(_measures(body_windows), targets)
    of_details = _statistics(_measures(detail_windows), targets)

    class_count, measure_count = of_details.means.shape
    comparisons = max(1, math.comb(class_count, 2)) * measure_count
    for first in range(class_count):
        shifts, gaps = _shifts_and_gaps(of_details, first)
        body_shifts, body_gaps = _shifts_and_gaps(of_body, first)
        is_wide = gaps > np.maximum(_LEAST_GAP, _TIMES_THE_BODYS_GAP * body_gaps.max(1, keepdims=True))
        is_large = shifts > _SHARE_OF_THE_BODYS_SHIFT * body_shifts.max(1, keepdims=True)

        # Student's t-test, with Bonferroni's correction.
        counts = np.maximum(of_details.counts, _FEWEST_CLIPS)
        t = gaps / np.sqrt(1 / counts[first] + 1 / counts)
        chance = 2 * stdtr(counts[first] + counts - 2, -t)
        telling = is_wide & is_large & (chance < _FALSE_ALARMS / comparisons)
        if telling.any():
            second, measure = np.unravel_index((gaps * telling).argmax(), gaps.shape)
            return Apart(first, int(second), stored.joints[details[measure % len(details)]])
    return None


def _from_nearest(details: Tensor, body: Tensor) -> Tensor:
    """Windows of the details, each measured from the main joint that it is usually nearest to."""
    detail_points, detail_seen = points_and_seen(details)
    body_points, body_seen = points_and_seen(body)
    distances = torch.cdist(detail_points, body_points)  # (clips, 1, time, details, main joints)
    both_seen = detail_seen * body_seen.mT
    usual_distances = masked_mean(distances, both_seen, (0, 1, TIME))[0, 0, 0]  # (details, main joints)
    usual_distances[both_seen.sum((0, 1, TIME)) == 0] = torch.inf
    nearest = usual_distances.argmin(1)
    return torch.cat([detail_points - body_points[..., nearest, :], detail_seen * body_seen[..., nearest, :]], -1)


def _measures(windows: Tensor) -> np.ndarray:
    """(clips, 2 x dims x joints): each joint's mean and deviation over time. NaN where a clip never shows it."""
    points, seen = points_and_seen(windows)
    means = masked_mean(points, seen, TIME)
    deviations = masked_mean((points - means).square(), seen, TIME).sqrt()
    measures = torch.cat([means, deviations], -1)  # (clips, 1, 1, joints, 2 x dims)
    measures = measures.masked_fill(seen.amax(TIME, keepdim=True) == 0, torch.nan)
    return measures.mT.flatten(1).numpy()


def _statistics(measures: np.ndarray, targets: np.ndarray) -> _Statistics:
    by_class = []
    for target in range(targets.max() + 1):
        own = measures[targets == target]
        count = np.isfinite(own).sum(0)
        mean = np.nansum(own, 0) / np.maximum(count, 1)
        by_class.append((count, mean, np.nansum((own - mean) ** 2, 0)))
    return _Statistics(*map(np.array, zip(*by_class)))


def _shifts_and_gaps(statistics: _Statistics, first: int) -> tuple[np.ndarray, np.ndarray]:
    """Each (classes, measures): from the class `first` to every class; 0 where either has too few clips to tell."""
    counts, means, squares = statistics
    can_tell = np.minimum(counts[first], counts) >= _FEWEST_CLIPS
    shifts = np.where(can_tell, np.abs(means - means[first]), 0)
    degrees_of_freedom = np.maximum(counts[first] + counts - 2, 1)
    deviations = np.sqrt((squares[first] + squares) / degrees_of_freedom)
    return shifts, shifts / np.maximum(deviations, _LEAST_DEVIATION)
