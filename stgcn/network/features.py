"""From raw keypoints to what each node starts with: normalised joints, bones, their motion, and the body's path."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from stgcn.network.architecture import Architecture
from stgcn.skeleton.layout import Layout
from stgcn.windows.geometry import JOINTS, WHOLE_CLIP, centred, joint_mask, masked_mean, rms_size

# Lengths are in body sizes. These gains bring every input to about the size of the joints' positions.
_MOTION_GAIN = 4
_BONE_GAIN = 2
_PARTNER_GAIN = 0.5

_LARGEST_INPUT = 12  # so that one stray joint cannot swamp the rest
_LARGEST_COORDINATE = 1e12  # a caller's own tensors may hold markers like this, or NaN, which would spread
_STAND_IN_SHARE = 1e-3  # of a joint in the centre: it counts only where none of the anatomy's `centre` is seen
_LEAST_SCALE = 1e-3  # of the size on all joints: under this, too few of the anatomy's `scale` are seen to measure


class _Stream(NamedTuple):
    """One kind of input, and where it is known. Both broadcast to (clips, people, time, joints, dims)."""

    values: Tensor
    seen: Tensor


class Features(nn.Module):
    """(clips, people, time, joints, dims + 1) -> (clips, people, time, joints, width), with "seen" the last channel.

    The result depends neither on where the bodies are, nor on their size, nor on anything unseen.
    """

    parents: Tensor
    centre_shares: Tensor
    scale_joints: Tensor | None
    girdle_sides: Tensor

    def __init__(self, layout: Layout, dims: int, people: int, architecture: Architecture) -> None:
        super().__init__()
        self.joints = "joints" in architecture.inputs
        self.bones = "bones" in architecture.inputs
        self.motion = "motion" in architecture.inputs
        self.partner = people > 1 and self.joints
        self.face_forward = architecture.face_forward and dims == 3
        self.width = dims * self._vector_count() + 1

        anatomy = layout.anatomy
        centre_shares = torch.where(joint_mask(layout, anatomy.centre), 1.0, _STAND_IN_SHARE)
        scale_joints = joint_mask(layout, anatomy.scale)
        girdles = joint_mask(layout, anatomy.shoulders + anatomy.hips)
        sides = joint_mask(layout, anatomy.left).float() - joint_mask(layout, anatomy.right).float()
        self.register_buffer("parents", torch.tensor(layout.parents), persistent=False)
        self.register_buffer("centre_shares", centre_shares, persistent=False)
        self.register_buffer("scale_joints", None if scale_joints.all() else scale_joints.float(), persistent=False)
        self.register_buffer("girdle_sides", torch.where(girdles, sides, 0), persistent=False)

    def _vector_count(self) -> int:
        """How many vectors each joint gets."""
        count = 0
        if self.joints:
            count += 2  # its place on the body, and the body's own
        if self.bones:
            count += 1
        if self.motion:
            count *= 2
        if self.partner:
            count += 1
        return count

    def forward(self, keypoints: Tensor) -> Tensor:
        points, seen = self._normalised(keypoints)  # (clips, people, time, joints, dims), and (..., 1)
        present = seen.amax(JOINTS, keepdim=True)  # (clips, people, time, 1, 1)
        # Centring on the shoulders keeps a body steady while its legs go in and out of view.
        centre = masked_mean(points, seen * self.centre_shares, JOINTS)  # (clips, people, time, 1, dims)

        streams = []
        if self.joints:
            streams.append(_Stream((points - centre) * seen, seen))
            streams.append(_Stream(centre, present))
        if self.bones:
            streams.append(self._bones(points, seen))

        vectors = [stream.values for stream in streams]
        if self.motion:
            vectors += [_motion(stream) for stream in streams]
        if self.partner:
            vectors.append(_towards_partner(points, seen, centre, present))
        channels = [vector.expand_as(points) for vector in vectors]
        return torch.cat([*channels, seen], -1).clamp(-_LARGEST_INPUT, _LARGEST_INPUT)

    def _normalised(self, keypoints: Tensor) -> tuple[Tensor, Tensor]:
        """The points about the clip's middle, in body sizes and 0 where unseen; and `seen`, which is 1 or 0."""
        finite = keypoints.sum(-1, keepdim=True).abs() < _LARGEST_COORDINATE
        usable = (keypoints[..., -1:] > 0) & finite
        seen = usable.float()
        points = torch.where(usable, keypoints[..., :-1], 0)
        points = centred(points, seen) * seen
        points = points / self._body_size(points, seen)
        if self.face_forward:
            points = self._facing_forward(points)
        return points, seen

    def _body_size(self, points: Tensor, seen: Tensor) -> Tensor:
        """(clips, 1, 1, 1, 1), measured on the anatomy's `scale`; on all joints where those are not seen."""
        on_all = rms_size(points, seen, WHOLE_CLIP)
        if self.scale_joints is None:
            return on_all
        on_scale = rms_size(points, seen * self.scale_joints, WHOLE_CLIP)
        return torch.where(on_scale > _LEAST_SCALE * on_all, on_scale, on_all)

    def _facing_forward(self, points: Tensor) -> Tensor:
        """Turned about the vertical, so that the first person's shoulders and hips lie, on average, along x."""
        right_to_left = (points[:, :1] * self.girdle_sides).sum((2, 3), keepdim=True)  # (clips, 1, 1, 1, 3)
        level = right_to_left[..., ::2] + 1e-6  # x and z, and never of length 0
        cos, sin = functional.normalize(level, dim=-1).unbind(-1)
        x, y, z = points.unbind(-1)
        return torch.stack([cos * x + sin * z, y, cos * z - sin * x], -1)

    def _bones(self, points: Tensor, seen: Tensor) -> _Stream:
        """From each joint's parent to the joint, where both are seen."""
        both_seen = seen * seen.index_select(JOINTS, self.parents)
        bones = points - points.index_select(JOINTS, self.parents)
        return _Stream(bones * (_BONE_GAIN * both_seen), both_seen)


def _motion(stream: _Stream) -> Tensor:
    """The change since the previous frame, where both were seen; none in the first frame."""
    values, seen = stream
    change = values[:, :, 1:] - values[:, :, :-1]
    change = change * (_MOTION_GAIN * seen[:, :, 1:] * seen[:, :, :-1])
    return functional.pad(change, (0, 0, 0, 0, 1, 0))


def _towards_partner(points: Tensor, seen: Tensor, centre: Tensor, present: Tensor) -> Tensor:
    """From each joint to the mean centre of the other people; 0 while there are none."""
    others = present.sum(1, keepdim=True) - present  # (clips, people, time, 1, 1)
    partner = (centre.sum(1, keepdim=True) - centre) / others.clamp(min=1)
    return (partner - points) * (_PARTNER_GAIN * seen * others.clamp(max=1))
