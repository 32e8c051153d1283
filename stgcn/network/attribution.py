"""Which joints and moments decided a label, and which graph the network used: found by asking the network."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from stgcn.graph.convolution import Graph
from stgcn.graph.learned import Free, Importance, Spectral
from stgcn.network.scoring import Scorer
from stgcn.network.stgcn import STGCN
from stgcn.skeleton.sequence import RATE, Skeletons
from stgcn.windows.bank import Bank
from stgcn.windows.geometry import masked_mean, rms_size

_MOST_WINDOWS = 40
_NUDGES = 4


@dataclass(frozen=True, eq=False)
class Attribution:
    """For windows centred at `times`: their share of the decision, and each joint's part in it (windows, joints).

    `graphs` holds each layer's matrices (groups, nodes, nodes) in the window that counted most.
    """

    times: np.ndarray
    moments: np.ndarray
    joints: np.ndarray
    graphs: list[np.ndarray]


def _graphs(network: STGCN) -> list[Graph]:
    return [module for module in network.modules() if isinstance(module, Graph)]


@torch.inference_mode()
def trained_graphs(network: STGCN) -> list[tuple[np.ndarray, np.ndarray]]:
    """Each layer's matrices as they started and as trained, without the parts that depend on a clip."""
    layers = []
    for graph in _graphs(network):
        matrices = graph.fixed
        for part in graph.learned.values():
            matrices = part(matrices, None, None) if isinstance(part, Importance | Free | Spectral) else matrices
        layers.append((graph.fixed.cpu().numpy(), matrices.cpu().numpy()))
    return layers


@torch.inference_mode()
def attribute(scorer: Scorer, person: Skeletons, label: int) -> Attribution:
    model, window = scorer.model, scorer.model.description.window
    bank = Bank.of([person]).converted(person.layout, model.layout)
    starts, span = window.sliding(bank.frames[0], window.spans[0])
    clips, positions = np.zeros(len(starts), int), window.positions(starts, np.full(len(starts), span))
    scores = scorer.of_windows(bank, clips, positions)
    moments = scorer.importance(scores) * scores[:, label] + 1e-12
    kept = np.sort(np.argsort(-moments)[:_MOST_WINDOWS])
    windows = scorer.windows(bank, clips[kept], positions[kept])
    joints = np.array([_joint_effects(scorer.network, one[None], label) for one in windows]) + 1e-12
    moments = moments[kept] / moments[kept].sum()

    graphs: list[np.ndarray] = []
    hooks = [
        g.register_forward_hook(lambda _, __, used: graphs.append(used[0].cpu().numpy()))
        for g in _graphs(scorer.network)
    ]
    scorer.network(windows[int(moments.argmax())][None])
    for hook in hooks:
        hook.remove()
    times = person.times[0] + (starts[kept] + span / 2) / RATE
    return Attribution(times, moments, moments[:, None] * joints / joints.sum(1, keepdims=True), graphs)


def _joint_effects(network: STGCN, window: Tensor, label: int) -> np.ndarray:
    """How far the label's lead falls when a joint is held still on the body, plus how far it moves at a nudge."""
    points, seen = window[..., :-1], (window[..., -1:] > 0).float()
    centre = torch.where(seen > 0, points, torch.nan).nanmedian(3, keepdim=True).values.nan_to_num()
    held = centre + masked_mean(points - centre, seen, (2,))
    directions = torch.randn(_NUDGES, 1, 1, 1, points.shape[-1], generator=torch.Generator().manual_seed(0))
    nudged = points + 0.07 * rms_size(points, seen, (1, 2, 3)) * directions.to(points.device)
    count = points.shape[3]
    one_joint = torch.eye(count, dtype=torch.bool, device=points.device)[:, None, None, None, :, None]
    changed = torch.where(one_joint, torch.cat([held, nudged]), points).flatten(0, 1)
    batch = torch.cat([window, torch.cat([changed, seen.expand(len(changed), -1, -1, -1, -1)], -1)])
    logits = torch.cat([network(part) for part in batch.split(64)])
    lead = logits[:, label] - logits.index_fill(1, torch.tensor([label], device=logits.device), -torch.inf).logsumexp(1)
    fall = (lead[0] - lead[1:]).view(count, 1 + _NUDGES)
    return (fall[:, 0].clamp(min=0) + fall[:, 1:].abs().mean(1)).cpu().numpy()
