"""Making clean motion look as it would after a camera and a pose estimator. Lengths are in body sizes."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from stgcn.skeleton.layout import Layout
from stgcn.windows.geometry import chance, masked_mean, rotated, spread, uniform


def _filmed(windows: Tensor, heading: Tensor, pitch: Tensor, distance: Tensor) -> Tensor:
    """3D windows, y up, seen in perspective, y down. A clip whose z is all zero was a picture already."""
    points, seen = windows[..., :3], (windows[..., 3:] > 0).float()
    flat = points[..., 2:].abs().amax((1, 2, 3), keepdim=True) == 0
    points = (points - masked_mean(points, seen, (1, 2, 3))) * seen
    points = points / spread(points, seen, (1, 2, 3))
    x, y, z = rotated(rotated(points, heading, 2, 0), pitch, 1, 2).split(1, -1)  # the camera looks along -z
    distance = distance + z.amax((1, 2, 3), keepdim=True)
    picture = torch.where(flat, points[..., :2], torch.cat([x, y], -1) * distance / (distance - z))
    return torch.cat([picture[..., :1], -picture[..., 1:], seen], -1)


def through_random_camera(windows: Tensor) -> Tensor:
    pitch = torch.where(chance(windows, 0.15), uniform(windows, -0.45, 0.85), uniform(windows, -0.2, 0.4))
    distance = uniform(windows, math.log(2.5), math.log(20)).exp()
    return _filmed(windows, uniform(windows, -math.pi, math.pi), pitch, distance)


def through_fixed_camera(windows: Tensor, clips: Tensor) -> Tensor:
    """For evaluation: always the same view of the same clip, and views spread evenly around the circle."""
    heading = (clips.float() * 2.39996).view(-1, 1, 1, 1, 1)
    return _filmed(windows, heading, torch.full_like(heading, 0.15), torch.full_like(heading, 8.0))


def _drift(like: Tensor, shape: tuple[int, int], knots: int) -> Tensor:
    """Noise of about unit size that changes smoothly over a window: (clips, people, time, *shape)."""
    clips, people, time = like.shape[:3]
    noise = torch.randn(clips * people, shape[0] * shape[1], knots, device=like.device)
    return functional.interpolate(noise, time, mode="linear", align_corners=True).mT.reshape(clips, people, time, *shape)


class EstimatorFaults:
    """BlazePose's errors, and the ways that people frame and move a camera. `strength` 1 is as they really are."""

    def __init__(self, layout: Layout, strength: float, device: torch.device) -> None:
        def marked(*words: str) -> Tensor:
            flags = torch.zeros(len(layout), 1, dtype=torch.bool)
            flags[layout.find(*words)] = True
            return flags.to(device)

        self._strength = strength
        self._other_side = torch.tensor(layout.mirrored, device=device)
        self._legs, self._left = marked("knee", "ankle", "heel", "foot", "toe"), marked("left")
        self._arms = marked("elbow", "wrist", "hand", "thumb", "index", "pinky")
        self._looseness = 0.6 + 0.4 * (self._legs | self._arms) + 0.4 * marked("wrist", "ankle", "hand", "foot")
        self._shoulders = marked("shoulder") | ~marked("shoulder").any()

    def __call__(self, points: Tensor, seen: Tensor) -> tuple[Tensor, Tensor]:
        size = spread(points, seen, (1, 2, 3))
        points, seen = self._swap_sides(points, seen)
        points = self._move_camera(self._misplace(points, size), seen, size)
        return points, self._crop(points, seen, size)

    def _sometimes(self, points: Tensor, probability: float) -> Tensor:
        return chance(points, probability * self._strength)

    def _swap_sides(self, points: Tensor, seen: Tensor) -> tuple[Tensor, Tensor]:
        """The legs change places for some frames; less often the whole body does, as front is taken for back."""
        legs = self._sometimes(points, 0.3) & (_drift(points, (1, 1), 12) > 0.6) & self._legs
        body = self._sometimes(points, 0.12) & (_drift(points, (1, 1), 5) > 0.3)
        both = torch.cat([points, seen], -1)
        both = torch.where(legs ^ body, both.index_select(3, self._other_side), both)
        return both[..., :-1], both[..., -1:]

    def _misplace(self, points: Tensor, size: Tensor) -> Tensor:
        """A bias for each joint, slow wandering, jitter, and a far-side limb that is guessed from the near one."""
        shape = points.shape[3], points.shape[4]
        far = self._sometimes(points, 0.2) & (self._left == chance(points, 0.5))
        far = far & torch.where(chance(points, 0.7), self._arms, self._legs)
        points = torch.lerp(points, points.index_select(3, self._other_side), far * uniform(points, 0, 0.4))
        error = 0.04 * torch.randn_like(points[:, :, :1])
        error = error + _drift(points, shape, 7) * (0.07 * uniform(points, 0, 1).square() + 0.08 * far)
        error = error + torch.randn_like(points) * 0.06 * uniform(points, 0, 1).square()
        wild = self._sometimes(points, 0.15) & (_drift(points, (1, 1), 16) > 1.2)
        error = error + wild * 0.2 * torch.randn_like(points)
        return points + error * (self._strength * size * self._looseness)

    def _move_camera(self, points: Tensor, seen: Tensor, size: Tensor) -> Tensor:
        """A camera that follows the person, sideways or wholly; one held by hand; one that zooms."""
        centre = masked_mean(points, seen, (1, 3))
        follows = self._sometimes(points, 0.25)
        amounts = torch.cat([follows, follows & chance(points, 0.3)], -1)
        points = points - centre * amounts
        points = points + _drift(points, (1, 2), 3) * (self._sometimes(points, 0.3) * 0.2 * size)
        return points * (_drift(points, (1, 1), 2) * (0.06 * self._sometimes(points, 0.2))).exp()

    def _crop(self, points: Tensor, seen: Tensor, size: Tensor) -> Tensor:
        """The picture's lower edge cuts the body off below the chest; its upper edge, the hands or the head."""
        below = (points[..., 1:] - masked_mean(points[..., 1:], seen * self._shoulders, (1, 2, 3))) / size
        cut = self._sometimes(points, 0.3) & (below > uniform(points, 0.7, 2.5))
        cut = cut | (self._sometimes(points, 0.06) & (below < uniform(points, -1.0, -0.3)))
        return seen * ~(cut & ~self._shoulders)
