"""Making clean motion look as it would after a pose estimator, and after the ways people frame and move a camera."""

from typing import NamedTuple

import torch
from torch import Tensor

from stgcn.skeleton.layout import Layout
from stgcn.windows.draws import chance, drift, uniform
from stgcn.windows.geometry import JOINTS, PEOPLE, TIME, WHOLE_CLIP, Y, joint_mask, masked_mean, rms_size


class _Spells(NamedTuple):
    """A fault that comes and goes. In a `chance` of the clips, it holds while a drift of `knots` is `above` a level.

    More knots make shorter spells. A level of 0 is passed half the time, 0.6 about a quarter, and 1.2 about a tenth.
    """

    chance: float
    knots: int
    above: float


class _FarLimb(NamedTuple):
    """The chances that the far limb is laid over the near one, and that it is not seen."""

    merges: float
    hides: float


# Lengths are in body sizes, chances are for each clip, and a pair is a range from which each clip draws one value.

# How far off a joint is, against an elbow or a knee.
_TRUNK_LOOSENESS = 0.6
_LIMB_LOOSENESS = 0.4  # added for arms and legs
_EXTREMITY_LOOSENESS = 0.4  # added again for hands and feet

# Left is taken for right.
_LEGS_SWAP = _Spells(chance=0.2, knots=12, above=0.6)
_BODY_SWAPS = _Spells(chance=0.12, knots=5, above=0.3)

# The side that is away from the camera.
_SIDE_ON_WIDTH = 0.4  # shoulders that are nearer together than this are seen from the side
_FAR_SIDE_ANYWAY_CHANCE = 0.15  # a body that faces the camera loses a side too
_FAR_ARM = _FarLimb(merges=0.45, hides=0.45)
_FAR_LEG = _FarLimb(merges=0.3, hides=0.15)
_MERGING_KNOTS = 10
_MERGING_OFFSET = (-0.6, 0.9)  # added to a drift, for the share of the way to the near limb
_HIDING_KNOTS = 6
_HIDING_LEVEL = (-1.5, 0.5)  # a joint is hidden while its drift is above this

# Joints in the wrong place.
_SHORT_REACH_CHANCE = 0.25  # blurred arms fall short of where they went
_SHORT_REACH = (0, 0.35)  # the share of their movement that is lost
_BIAS = 0.04  # each joint is off by the same amount throughout
_HEAD_BIAS = 0.06  # added for the head, since no two sources agree where it is
_MOST_WANDER = 0.08
_WANDER_KNOTS = 7
_MOST_JITTER = 0.035
_WILD = _Spells(chance=0.1, knots=16, above=1.2)  # every joint is far off
_WILD_JITTER = 0.2
_ASTRAY = _Spells(chance=0.2, knots=10, above=0.6)  # an arm is somewhere else
_BOTH_ASTRAY_CHANCE = 0.4
_ASTRAY_KNOTS = 6
_ASTRAY_SLOPE = 1.2  # times the looseness, less the offset: 0.25 at the elbow, and 0.73 at the wrist
_ASTRAY_OFFSET = 0.95

# The camera moves.
_FOLLOW_CHANCE = 0.4  # it follows the person sideways
_FOLLOWED_SHARE = (0.6, 1.2)  # of their movement; a draw over 1 follows exactly
_FOLLOW_UP_CHANCE = 0.3  # of those, it follows up and down too
_SHAKE_CHANCE = 0.3
_SHAKE = 0.2
_SHAKE_KNOTS = 3
_ZOOM_CHANCE = 0.2
_ZOOM = 0.06  # of the picture's scale
_ZOOM_KNOTS = 2

# The picture's edges, as distances below the shoulders.
_LOWER_EDGE_CHANCE = 0.3
_LOWER_EDGE = (0.7, 2.5)
_DESK_CHANCE = 0.12
_DESK_EDGE = (0.25, 0.8)
_DESK_STILLNESS = 0.06  # only a body that rises and falls by less than this can be at a desk
_UPPER_EDGE_CHANCE = 0.08
_UPPER_EDGE = (-1.0, -0.3)

# Hands that hang below a close shot are guessed to be somewhere on the chest, and come and go.
_PHANTOM_CHANCE = 0.12
_PHANTOM_KNOTS = 9
_PHANTOM_DEPTH = (0.3, 0.8)  # below the shoulders
_PHANTOM_SPREAD = 0.18
_PHANTOM_HIDING_LEVEL = (-0.5, 1.0)  # a hand is hidden while its drift is above this
_HANGING_HANDS = 0.8  # hands that are never less far than this below the shoulders

# Breaks. Times are shares of the window.
_CUT_CHANCE = 0.06  # to another shot
_CUT_SCALE = (0.7, 1.4)
_CUT_SHIFT = (-2, 2)
_LOST_CHANCE = 0.08  # the person is not found for a moment
_LOST_MIDDLE = (0.25, 0.9)
_LOST_HALF_LENGTH = (0.03, 0.15)


class Parts:
    """A layout's joints, as the faults need them. Each is (joints, 1), apart from the indices `other_side`."""

    def __init__(self, layout: Layout, device: torch.device) -> None:
        def mask(joints: tuple[int, ...]) -> Tensor:
            return joint_mask(layout, joints).to(device)

        anatomy = layout.anatomy
        self.other_side = torch.tensor(layout.mirrored, device=device)
        self.left = mask(anatomy.left)
        self.arms = mask(anatomy.arms)
        self.legs = mask(anatomy.legs)
        self.hands = self.arms & mask(anatomy.extremities)
        self.shoulders = mask(anatomy.shoulders or tuple(range(len(layout))))
        self.bias = _BIAS + _HEAD_BIAS * mask(anatomy.head)
        self.looseness = (
            _TRUNK_LOOSENESS
            + _LIMB_LOOSENESS * mask(anatomy.arms + anatomy.legs)
            + _EXTREMITY_LOOSENESS * mask(anatomy.extremities)
        )


class EstimatorFaults:
    """BlazePose's errors, and a camera's, for one batch.

    `strength` (clips, 1, 1, 1, 1) scales their chances and sizes: 1 is as they really are.
    `points` is (clips, people, time, joints, dims), `seen` is (..., 1), and `size` is each clip's body size.
    """

    def __init__(self, parts: Parts, strength: Tensor) -> None:
        self._parts = parts
        self._strength = strength

    def __call__(self, points: Tensor, seen: Tensor) -> tuple[Tensor, Tensor]:
        size = rms_size(points, seen)
        points, seen = self._swap_sides(points, seen)
        points, seen = self._lose_far_side(points, seen, size)
        points = self._shorten_reach(points, seen)
        points = self._misplace(points, size)
        if points.shape[-1] == 3:  # the rest happens only to pictures
            return points, seen
        points = self._move_camera(points, seen, size)
        seen = self._crop(points, seen, size)
        points, seen = self._invent_hands(points, seen, size)
        return self._interrupt(points, seen, size)

    def _sometimes(self, points: Tensor, probability: float) -> Tensor:
        """(clips, 1, 1, 1, 1): the clips that get a fault."""
        return uniform(points, 0, 1) < probability * self._strength

    def _during(self, points: Tensor, spells: _Spells) -> Tensor:
        """(clips, people, time, 1, 1): the moments that get a fault."""
        return self._sometimes(points, spells.chance) & (drift(points, spells.knots) > spells.above)

    def _one_side(self, points: Tensor) -> Tensor:
        """(clips, 1, 1, joints, 1): the left joints, or all the others."""
        return self._parts.left == chance(points, 0.5)

    def _twins(self, values: Tensor) -> Tensor:
        """For each joint, the value of the same joint on the other side."""
        return values.index_select(JOINTS, self._parts.other_side)

    def _swap_sides(self, points: Tensor, seen: Tensor) -> tuple[Tensor, Tensor]:
        """The legs change places for some frames; less often the whole body does, as front is taken for back."""
        legs = self._during(points, _LEGS_SWAP) & self._parts.legs
        body = self._during(points, _BODY_SWAPS)
        swapped = legs ^ body  # legs that are swapped twice are right again
        keypoints = torch.cat([points, seen], -1)
        keypoints = torch.where(swapped, self._twins(keypoints), keypoints)
        return keypoints[..., :-1], keypoints[..., -1:]

    def _lose_far_side(self, points: Tensor, seen: Tensor, size: Tensor) -> tuple[Tensor, Tensor]:
        """Seen from the side, the far arm or leg is at times laid over the near one, and at times not seen at all."""
        twins = self._twins(points)
        apart = (points - twins).norm(dim=-1, keepdim=True)
        side_on = masked_mean(apart, seen * self._parts.shoulders, WHOLE_CLIP) < _SIDE_ON_WIDTH * size
        far_side = self._one_side(points) & (side_on | chance(points, _FAR_SIDE_ANYWAY_CHANCE))

        for limbs, chances in (self._parts.arms, _FAR_ARM), (self._parts.legs, _FAR_LEG):
            far_limb = far_side & limbs

            overlap = (drift(points, _MERGING_KNOTS) + uniform(points, *_MERGING_OFFSET)).clamp(0, 1)
            overlap = overlap * self._twins(seen)
            merges = self._sometimes(points, chances.merges)
            points = torch.lerp(points, twins, overlap * (far_limb & merges))

            hides = self._sometimes(points, chances.hides)
            hidden = drift(points, _HIDING_KNOTS, joints=points.shape[JOINTS]) > uniform(points, *_HIDING_LEVEL)
            seen = seen * ~(far_limb & hides & hidden)
        return points, seen

    def _shorten_reach(self, points: Tensor, seen: Tensor) -> Tensor:
        """The arms stay nearer to their usual place on the body than they really did."""
        shoulders = masked_mean(points, self._parts.shoulders.float().expand_as(seen), JOINTS)
        on_body = points - shoulders
        movement = on_body - masked_mean(on_body, seen, TIME)
        lost_share = self._sometimes(points, _SHORT_REACH_CHANCE) * uniform(points, *_SHORT_REACH) * self._parts.arms
        return points - lost_share * movement

    def _misplace(self, points: Tensor, size: Tensor) -> Tensor:
        """A bias for each joint, slow wandering, jitter, and moments in which everything or an arm is far off."""
        joints, dims = points.shape[JOINTS:]
        bias = self._parts.bias * torch.randn_like(points[:, :, :1])
        # Squaring leaves most clips nearly clean.
        wander = drift(points, _WANDER_KNOTS, joints, dims) * _MOST_WANDER * uniform(points, 0, 1).square()
        jitter = torch.randn_like(points) * _MOST_JITTER * uniform(points, 0, 1).square()
        wild = self._during(points, _WILD) * _WILD_JITTER * torch.randn_like(points)
        error = bias + wander + jitter + wild + self._arms_astray(points)
        return points + error * (self._strength * size * self._parts.looseness)

    def _arms_astray(self, points: Tensor) -> Tensor:
        """The error of an arm, or both, that goes its own way: more at the hand than at the elbow."""
        moments = self._during(points, _ASTRAY)
        sides = self._one_side(points) | chance(points, _BOTH_ASTRAY_CHANCE)
        way = drift(points, _ASTRAY_KNOTS, channels=points.shape[-1])
        reach = _ASTRAY_SLOPE * self._parts.looseness - _ASTRAY_OFFSET
        return (moments & sides & self._parts.arms) * way * reach

    def _move_camera(self, points: Tensor, seen: Tensor, size: Tensor) -> Tensor:
        """A camera that follows the person, sideways or wholly; one held by hand; one that zooms."""
        path = masked_mean(points, seen, (PEOPLE, JOINTS))  # (clips, 1, time, 1, 2)
        follows_x = self._sometimes(points, _FOLLOW_CHANCE)
        follows_y = follows_x & chance(points, _FOLLOW_UP_CHANCE)
        followed = path * uniform(points, *_FOLLOWED_SHARE).clamp(max=1)
        points = points - followed * torch.cat([follows_x, follows_y], -1)

        shake = drift(points, _SHAKE_KNOTS, channels=2)
        points = points + shake * (self._sometimes(points, _SHAKE_CHANCE) * _SHAKE * size)

        log_zoom = drift(points, _ZOOM_KNOTS) * (_ZOOM * self._sometimes(points, _ZOOM_CHANCE))
        return points * log_zoom.exp()

    def _crop(self, points: Tensor, seen: Tensor, size: Tensor) -> Tensor:
        """What is still seen once the picture's lower edge cuts off the body, or its upper edge the hands or head."""
        y = points[..., Y:]  # downwards
        below_shoulders = (y - masked_mean(y, seen * self._parts.shoulders, WHOLE_CLIP)) / size
        too_low = self._sometimes(points, _LOWER_EDGE_CHANCE) & (below_shoulders > uniform(points, *_LOWER_EDGE))

        # At a desk little but the head and shoulders shows; only what happens up there can be learned from that.
        rise_and_fall = (below_shoulders - masked_mean(below_shoulders, seen, TIME)).abs()
        still = masked_mean(rise_and_fall, seen * ~self._parts.arms, WHOLE_CLIP) < _DESK_STILLNESS
        at_desk = self._sometimes(points, _DESK_CHANCE) & still
        too_low = too_low | (at_desk & (below_shoulders > uniform(points, *_DESK_EDGE)))

        too_high = self._sometimes(points, _UPPER_EDGE_CHANCE) & (below_shoulders < uniform(points, *_UPPER_EDGE))
        outside = (too_low & ~self._parts.shoulders) | too_high
        return seen * ~outside

    def _invent_hands(self, points: Tensor, seen: Tensor, size: Tensor) -> tuple[Tensor, Tensor]:
        """Seen from the waist up, with the hands down and out of the picture, which the estimator will not believe."""
        hands = self._parts.hands
        shoulders = masked_mean(points, seen * self._parts.shoulders, JOINTS)
        is_raised = (points - shoulders)[..., Y:] < _HANGING_HANDS * size
        are_down = (is_raised * seen * hands).amax(WHOLE_CLIP, keepdim=True) == 0
        is_close_shot = self._sometimes(points, _PHANTOM_CHANCE) & are_down

        joints = points.shape[JOINTS]
        downwards = torch.cat([torch.zeros_like(size), size * uniform(points, *_PHANTOM_DEPTH)], -1)
        on_the_chest = shoulders + downwards + _PHANTOM_SPREAD * size * drift(points, _PHANTOM_KNOTS, joints, 2)
        points = torch.where(is_close_shot & hands, on_the_chest, points)

        comes = drift(points, _PHANTOM_KNOTS, joints) < uniform(points, *_PHANTOM_HIDING_LEVEL)
        anybody = seen.amax(JOINTS, keepdim=True)
        in_close_shot = torch.where(hands, comes * anybody, seen * ~self._parts.legs)
        return points, torch.where(is_close_shot, in_close_shot, seen)

    def _interrupt(self, points: Tensor, seen: Tensor, size: Tensor) -> tuple[Tensor, Tensor]:
        """A cut to another shot, and a moment in which the person is lost."""
        time = torch.linspace(0, 1, points.shape[TIME], device=points.device).view(-1, 1, 1)
        after_cut = self._sometimes(points, _CUT_CHANCE) & (time > uniform(points, 0, 1))
        other_shot = points * uniform(points, *_CUT_SCALE) + uniform(points, *_CUT_SHIFT, channels=2) * size
        points = torch.where(after_cut, other_shot, points)

        gets_lost = self._sometimes(points, _LOST_CHANCE)
        from_middle = (time - uniform(points, *_LOST_MIDDLE)).abs()
        lost = gets_lost & (from_middle < uniform(points, *_LOST_HALF_LENGTH))
        return points, seen * ~lost
