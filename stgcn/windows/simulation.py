"""Making clean motion look as it would after a camera and a pose estimator. Lengths are in body sizes."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from stgcn.skeleton.layout import Layout
from stgcn.windows.geometry import chance, masked_mean, rms_size, rotated, uniform


def _filmed(windows: Tensor, heading: Tensor, pitch: Tensor, distance: Tensor) -> Tensor:
    """3D windows, y up, seen in perspective, y down. A clip whose z is all zero was a picture already."""
    points, seen = windows[..., :3], (windows[..., 3:] > 0).float()
    flat = points[..., 2:].abs().amax((1, 2, 3), keepdim=True) == 0
    points = (points - masked_mean(points, seen, (1, 2, 3))) * seen
    points = points / rms_size(points, seen, (1, 2, 3))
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
    return functional.interpolate(noise, time, mode="linear", align_corners=True).mT.reshape(
        clips, people, time, *shape
    )


class EstimatorFaults:
    """BlazePose's errors, and the ways that people frame and move a camera. `strength` 1 is as they really are."""

    def __init__(self, layout: Layout, strength: float, device: torch.device) -> None:
        def marked(joints: tuple[int, ...]) -> Tensor:
            flags = torch.zeros(len(layout), 1, dtype=torch.bool)
            flags[list(joints)] = True
            return flags.to(device)

        self._strength = strength
        self._other_side = torch.tensor(layout.mirrored, device=device)
        self._legs, self._left = marked(layout.anatomy.legs), marked(layout.anatomy.left)
        self._arms = marked(layout.anatomy.arms)
        self._looseness = 0.6 + 0.4 * (self._legs | self._arms) + 0.4 * marked(layout.anatomy.extremities)
        self._head = marked(layout.anatomy.head)  # no two sources agree where it is
        self._shoulders = marked(layout.anatomy.shoulders) | ~marked(layout.anatomy.shoulders).any()

    def __call__(self, points: Tensor, seen: Tensor) -> tuple[Tensor, Tensor]:
        size = rms_size(points, seen, (1, 2, 3))
        points, seen = self._swap_sides(points, seen)
        points, seen = self._lose_far_side(points, seen, size)
        points = self._misplace(points, seen, size)
        if points.shape[-1] == 3:
            return points, seen
        points = self._move_camera(points, seen, size)
        return self._interrupt(points, self._crop(points, seen, size), size)

    def _sometimes(self, points: Tensor, probability: float) -> Tensor:
        return chance(points, probability * self._strength)

    def _swap_sides(self, points: Tensor, seen: Tensor) -> tuple[Tensor, Tensor]:
        """The legs change places for some frames; less often the whole body does, as front is taken for back."""
        legs = self._sometimes(points, 0.3) & (_drift(points, (1, 1), 12) > 0.6) & self._legs
        body = self._sometimes(points, 0.12) & (_drift(points, (1, 1), 5) > 0.3)
        both = torch.cat([points, seen], -1)
        both = torch.where(legs ^ body, both.index_select(3, self._other_side), both)
        return both[..., :-1], both[..., -1:]

    def _lose_far_side(self, points: Tensor, seen: Tensor, size: Tensor) -> tuple[Tensor, Tensor]:
        """Seen from the side, the far arm or leg is at times laid over the near one, and at times not seen at all."""
        twins = points.index_select(3, self._other_side)
        side_on = (
            masked_mean((points - twins).norm(dim=-1, keepdim=True), seen * self._shoulders, (1, 2, 3)) < 0.4 * size
        )
        far = (self._left == chance(points, 0.5)) & (side_on | chance(points, 0.15))
        for limbs, merging, hiding in (self._arms, 0.45, 0.45), (self._legs, 0.3, 0.15):
            overlap = (_drift(points, (1, 1), 10) + uniform(points, -0.6, 0.9)).clamp(0, 1) * seen.index_select(
                3, self._other_side
            )
            points = torch.lerp(points, twins, overlap * (far & limbs & self._sometimes(points, merging)))
            hidden = self._sometimes(points, hiding) & (
                _drift(points, (points.shape[3], 1), 6) > uniform(points, -1.5, 0.5)
            )
            seen = seen * ~(far & limbs & hidden)
        return points, seen

    def _misplace(self, points: Tensor, seen: Tensor, size: Tensor) -> Tensor:
        """A bias for each joint, slow wandering, jitter, and moments in which an arm or everything is far off."""
        shape = points.shape[3], points.shape[4]
        limbs = points - masked_mean(points, self._shoulders.float().expand_as(points[..., :1]), (3,))
        timid = self._sometimes(points, 0.25) * uniform(points, 0, 0.35) * self._arms  # blurred hands fall short
        points = points - timid * (limbs - masked_mean(limbs, seen, (2,)))
        error = (0.04 + 0.06 * self._head) * torch.randn_like(points[:, :, :1])
        error = error + _drift(points, shape, 7) * 0.08 * uniform(points, 0, 1).square()
        error = error + torch.randn_like(points) * 0.06 * uniform(points, 0, 1).square()
        wild = self._sometimes(points, 0.15) & (_drift(points, (1, 1), 16) > 1.2)
        error = error + wild * 0.2 * torch.randn_like(points)
        astray = self._sometimes(points, 0.2) & (_drift(points, (1, 1), 10) > 0.6)
        astray = astray & self._arms & ((self._left == chance(points, 0.5)) | chance(points, 0.4))
        error = error + astray * _drift(points, (1, shape[1]), 6) * (1.2 * self._looseness - 0.95)
        return points + error * (self._strength * size * self._looseness)

    def _move_camera(self, points: Tensor, seen: Tensor, size: Tensor) -> Tensor:
        """A camera that follows the person, sideways or wholly; one held by hand; one that zooms."""
        centre = masked_mean(points, seen, (1, 3))
        follows = self._sometimes(points, 0.25)
        amounts = torch.cat([follows, follows & chance(points, 0.3)], -1)
        points = points - centre * amounts
        points = points + _drift(points, (1, 2), 3) * (self._sometimes(points, 0.3) * 0.2 * size)
        return points * (_drift(points, (1, 1), 2) * (0.06 * self._sometimes(points, 0.2))).exp()

    def _interrupt(self, points: Tensor, seen: Tensor, size: Tensor) -> tuple[Tensor, Tensor]:
        """A cut to another shot, and a moment in which the person is lost."""
        time = torch.linspace(0, 1, points.shape[2], device=points.device).view(-1, 1, 1)
        cut = self._sometimes(points, 0.06) & (time > uniform(points, 0, 1))
        points = torch.where(cut, points * uniform(points, 0.7, 1.4) + uniform(points, -2, 2, 2) * size, points)
        lost = self._sometimes(points, 0.08) & ((time - uniform(points, 0.25, 0.9)).abs() < uniform(points, 0.03, 0.15))
        return points, seen * ~lost

    def _crop(self, points: Tensor, seen: Tensor, size: Tensor) -> Tensor:
        """The picture's lower edge cuts the body off below the chest; its upper edge, the hands or the head."""
        below = (points[..., 1:] - masked_mean(points[..., 1:], seen * self._shoulders, (1, 2, 3))) / size
        cut = self._sometimes(points, 0.3) & (below > uniform(points, 0.7, 2.5))
        # At a desk little but the head and shoulders shows; only what happens up there can be learned from that.
        quiet = masked_mean((below - masked_mean(below, seen, (2,))).abs(), seen * ~self._arms, (1, 2, 3)) < 0.06
        cut = cut | (self._sometimes(points, 0.12) & quiet & (below > uniform(points, 0.25, 0.8)))
        above = self._sometimes(points, 0.08) & (below < uniform(points, -1.0, -0.3))
        return seen * ~((cut & ~self._shoulders) | above)
