"""Which joints and moments decided a label, and which graph the network used: found by asking the network."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from stgcn.graph.learned import Free, Importance, Spectral
from stgcn.network.scoring import Scorer
from stgcn.network.stgcn import STGCN
from stgcn.skeleton.layout import Layout
from stgcn.skeleton.sequence import RATE, Skeletons
from stgcn.windows.bank import Bank
from stgcn.windows.geometry import masked_mean, points_and_seen, rms_size

_MOST_WINDOWS = 40
_NUDGES = 4  # random directions
_NUDGE_SIZE = 0.07  # body sizes
_BATCH = 64


@dataclass(frozen=True, eq=False)
class Attribution:
    """How the windows that counted most share a decision."""

    times: np.ndarray
    """The middle of each window."""
    seconds: float
    """The length of a window."""
    moments: np.ndarray
    """Each window's share."""
    joints: np.ndarray
    """(windows, joints): each joint's share in each."""
    graphs: list[np.ndarray]
    """Each layer's matrices (groups, nodes, nodes) in the window that counted most."""

    def by_joint(self, layout: Layout) -> dict[str, float]:
        """Each joint's share of the whole, the largest first."""
        shares = self.joints.sum(0)
        return {layout.joints[joint]: round(float(shares[joint]), 4) for joint in np.argsort(-shares)}


@torch.inference_mode()
def trained_graphs(network: STGCN) -> list[tuple[np.ndarray, np.ndarray]]:
    """Each layer's matrices as they started and as trained, without the parts that depend on a clip."""
    layers = []
    for graph in network.graphs():
        matrices = graph.fixed
        for part in graph.learned.values():
            if isinstance(part, Importance | Free | Spectral):
                matrices = part(matrices, None, None)
        layers.append((graph.fixed.cpu().numpy(), matrices.cpu().numpy()))
    return layers


@torch.inference_mode()
def attribute(
    scorer: Scorer, clip: Skeletons, label: int, importance: Callable[[np.ndarray], np.ndarray]
) -> Attribution:
    """Why `clip` scores as it does for the class `label`. `importance` weighs (windows, classes) as pooling does."""
    window = scorer.model.description.window
    bank = Bank.of([clip]).converted(clip.layout, scorer.model.layout)
    starts, span = window.sliding(bank.frames[0], window.spans[0])
    clips = np.zeros(len(starts), int)
    positions = window.positions(starts, np.full(len(starts), span))
    scores = scorer.of_windows(bank, clips, positions)

    moments = importance(scores) * scores[:, label] + 1e-12
    kept = np.sort(np.argsort(-moments)[:_MOST_WINDOWS])
    moments = moments[kept] / moments[kept].sum()
    windows = scorer.windows(bank, clips[kept], positions[kept])
    effects = np.array([_joint_effects(scorer.network, one[None], label) for one in windows]) + 1e-12
    return Attribution(
        times=clip.times[0] + (starts[kept] + span / 2) / RATE,
        seconds=span / RATE,
        moments=moments,
        joints=moments[:, None] * effects / effects.sum(1, keepdims=True),
        graphs=_graphs_used(scorer.network, windows[int(moments.argmax())][None]),
    )


def _graphs_used(network: STGCN, window: Tensor) -> list[np.ndarray]:
    used: list[np.ndarray] = []

    def note(graph: torch.nn.Module, inputs: object, matrices: Tensor) -> None:
        used.append(matrices[0].cpu().numpy())

    hooks = [graph.register_forward_hook(note) for graph in network.graphs()]
    network(window)
    for hook in hooks:
        hook.remove()
    return used


def _joint_effects(network: STGCN, window: Tensor, label: int) -> np.ndarray:
    """How far the label's lead falls when a joint is held still on the body, plus how far it moves at a nudge."""
    joints = window.shape[3]
    batch = torch.cat([window, _with_one_joint_changed(window)])
    logits = torch.cat([network(part) for part in batch.split(_BATCH)])
    rivals = logits.clone()
    rivals[:, label] = -torch.inf
    lead = logits[:, label] - rivals.logsumexp(1)

    fall = (lead[0] - lead[1:]).view(joints, 1 + _NUDGES)
    when_held = fall[:, 0].clamp(min=0)
    when_nudged = fall[:, 1:].abs().mean(1)
    return (when_held + when_nudged).cpu().numpy()


def _with_one_joint_changed(window: Tensor) -> Tensor:
    """(1, people, time, joints, channels) -> for each joint in turn, a window with it held, then one for each nudge."""
    points, seen = points_and_seen(window)
    joints, dims = points.shape[3:]
    centre = torch.where(seen > 0, points, torch.nan).nanmedian(3, keepdim=True).values.nan_to_num()
    held = centre + masked_mean(points - centre, seen, (2,))
    directions = torch.randn(_NUDGES, 1, 1, 1, dims, generator=torch.Generator().manual_seed(0)).to(points.device)
    nudged = points + _NUDGE_SIZE * rms_size(points, seen, (1, 2, 3)) * directions

    is_the_joint = torch.eye(joints, dtype=torch.bool, device=points.device).view(joints, 1, 1, 1, joints, 1)
    changed = torch.where(is_the_joint, torch.cat([held, nudged]), points).flatten(0, 1)
    return torch.cat([changed, seen.expand(len(changed), -1, -1, -1, -1)], -1)
