"""Random numbers for a batch of windows: made on the device of `like`, and shaped to broadcast over it."""

import torch
from torch import Tensor


def uniform(like: Tensor, low: float, high: float, channels: int = 1) -> Tensor:
    """(clips, 1, 1, 1, channels)"""
    return torch.empty(len(like), 1, 1, 1, channels, device=like.device).uniform_(low, high)


def chance(like: Tensor, probability: float) -> Tensor:
    """(clips, 1, 1, 1, 1), true with this probability."""
    return uniform(like, 0, 1) < probability


def drift(like: Tensor, knots: int, joints: int = 1, channels: int = 1) -> Tensor:
    """(clips, people, time, joints, channels): noise that runs in straight lines between `knots` normal draws."""
    clips, people, time = like.shape[:3]
    at_knots = torch.randn(clips * people, joints * channels, knots, device=like.device)
    # A matrix product, since CUDA's own linear interpolation takes the clips and channels one at a time.
    places = torch.linspace(0, knots - 1, time, device=like.device)
    gaps = places - torch.arange(knots, device=like.device)[:, None]  # (knots, time)
    knot_shares = (1 - gaps.abs()).clamp(min=0)
    noise = at_knots @ knot_shares  # (bodies, joints x channels, time)
    return noise.mT.reshape(clips, people, time, joints, channels)
