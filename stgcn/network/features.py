"""From raw keypoints to what each node starts with: normalised joints, bones, their motion, and the body's path."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from stgcn.network.architecture import Architecture
from stgcn.skeleton.layout import Layout
from stgcn.windows.geometry import masked_mean, rms_size


def _change(values: Tensor, seen: Tensor) -> Tensor:
    """Since the previous frame, where both were seen; scaled to about the size of the positions."""
    change = (values[:, :, 1:] - values[:, :, :-1]) * (4 * seen[:, :, 1:] * seen[:, :, :-1])
    return functional.pad(change, (0, 0, 0, 0, 1, 0))


class Features(nn.Module):
    """(clips, people, time, joints, dims + 1) -> (clips, people, time, joints, width).

    The result depends neither on where the bodies are, nor on their size, nor on anything unseen.
    """

    parents: Tensor
    anchor: Tensor
    side: Tensor

    def __init__(self, layout: Layout, dims: int, people: int, architecture: Architecture) -> None:
        super().__init__()
        self.joints, self.bones, self.motion = (name in architecture.inputs for name in ("joints", "bones", "motion"))
        self.paired, self.face_forward = people > 1 and self.joints, architecture.face_forward and dims == 3
        self.width = dims * ((2 * self.joints + self.bones) * (1 + self.motion) + self.paired) + 1
        # Centring on the shoulders keeps a body steady while its legs go in and out of view.
        anchor, side = torch.full((len(layout), 1), 1e-3), torch.zeros(len(layout), 1)
        anchor[list(layout.anatomy.centre)] = 1
        girdles = {*layout.anatomy.shoulders, *layout.anatomy.hips}
        side[list(girdles & {*layout.anatomy.left})], side[list(girdles & {*layout.anatomy.right})] = 1, -1
        for name, value in ("parents", torch.tensor(layout.parents)), ("anchor", anchor), ("side", side):
            self.register_buffer(name, value, persistent=False)

    def forward(self, keypoints: Tensor) -> Tensor:
        usable = (keypoints[..., -1:] > 0) & (keypoints.sum(-1, keepdim=True).abs() < 1e12)
        seen, points = usable.float(), torch.where(usable, keypoints[..., :-1], 0)
        points = (points - masked_mean(points, seen, (1, 2, 3))) * seen
        points = points / rms_size(points, seen, (1, 2, 3))
        if self.face_forward:
            points = self._turned(points)
        present = seen.amax(3, keepdim=True)
        centre = masked_mean(points, seen * self.anchor, (3,))
        streams = []
        if self.joints:
            streams += [((points - centre) * seen, seen), (centre, present)]
        if self.bones:
            whole = seen * seen.index_select(3, self.parents)
            streams.append(((points - points.index_select(3, self.parents)) * (2 * whole), whole))
        columns = [values for values, _ in streams]
        if self.motion:
            columns += [_change(values, mask) for values, mask in streams]
        if self.paired:
            others = present.sum(1, keepdim=True) - present
            partner = (centre.sum(1, keepdim=True) - centre) / others.clamp(min=1)
            columns.append((partner - points) * (0.5 * seen * others.clamp(max=1)))
        return torch.cat([*(column.expand_as(points) for column in columns), seen], -1).clamp(-12, 12)

    def _turned(self, points: Tensor) -> Tensor:
        """About the vertical, so that the first person's shoulders and hips lie, on average, along x."""
        across = (points[:, :1] * self.side).sum((2, 3), keepdim=True)
        cos, sin = functional.normalize(across[..., ::2] + 1e-6, dim=-1).unbind(-1)
        x, y, z = points.unbind(-1)
        return torch.stack([cos * x + sin * z, y, cos * z - sin * x], -1)
