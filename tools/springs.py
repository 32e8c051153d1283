"""Infer hidden springs with the `sampled` graph, never told which exist: python -m tools.springs

Five particles, each pair joined with probability one half (Kipf et al. 2018). The edges are learned only by being
useful for predicting how the particles accelerate.
"""

import argparse

import torch
from torch import Tensor, nn

from stgcn.allocator import keep_freed_memory
from stgcn.graph.learned import Sampled
from stgcn.skeleton.layout import Layout

PARTICLES, FRAMES = 5, 24


def simulate(systems: int) -> tuple[Tensor, Tensor]:
    """Positions and velocities (systems, frames, particles, 4), 0.2 time units apart; and the true springs."""
    springs = (torch.rand(systems, PARTICLES, PARTICLES) < 0.5).triu(1)
    springs = (springs | springs.mT).float()
    position = 0.5 * torch.randn(systems, PARTICLES, 2)
    velocity = 0.5 * nn.functional.normalize(torch.randn_like(position), dim=-1)
    frames = []
    for step in range(20 * (FRAMES + 1)):
        velocity = velocity + 0.01 * 0.1 * (springs @ position - springs.sum(-1, keepdim=True) * position)
        position = position + 0.01 * velocity
        if step % 20 == 0:
            frames.append(torch.cat([position, velocity], -1))
    return torch.stack(frames, 1), springs


class Inference(nn.Module):
    """The encoder is the product's `Sampled` graph; the decoder sends a learned message along each edge that is on."""

    def __init__(self) -> None:
        super().__init__()
        layout = Layout.from_dict("particles", {"joints": list(range(PARTICLES))})
        self.edges = Sampled(layout, 1, PARTICLES, 6, width=48)
        self.message = nn.Linear(4, 2, bias=False)
        nn.init.zeros_(self.message.weight)

    def observe(self, states: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        change = 30 * states[..., 2:].diff(dim=1)
        return torch.cat([states[:, :-1], change], -1), torch.full(change.shape[:2], 1 / FRAMES), change

    def forward(self, states: Tensor) -> Tensor:
        x, share, change = self.observe(states)
        logits = self.edges.logits(x, share)
        on = self.edges.draw(logits) * (1 - torch.eye(PARTICLES))
        position = x[..., :2]
        messages = self.message(torch.cat(torch.broadcast_tensors(position[:, :, :, None], position[:, :, None]), -1))
        prior = (logits.softmax(-1) * logits.log_softmax(-1)).sum(-1).mean()  # or every edge sticks at on
        return ((on[..., None] * messages).sum(3) - change).square().mean() + 0.03 * prior


def accuracy(steps: int, seed: int = 0) -> float:
    """The share of pairs in 1,000 new systems that are rightly found joined or not."""
    torch.manual_seed(seed)
    keep_freed_memory()
    (states, _), (unseen, springs) = simulate(20_000), simulate(1_000)
    model = Inference()
    optimiser = torch.optim.Adam(model.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 1e-2, total_steps=steps)
    for _ in range(steps):
        optimiser.zero_grad()
        model(states[torch.randint(len(states), (64,))]).backward()
        optimiser.step()
        schedule.step()
    found = model.edges.logits(*model.observe(unseen)[:2])[:, 0].argmax(-1)
    return float((found == springs)[:, ~torch.eye(PARTICLES, dtype=torch.bool)].float().mean())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=4000)
    parser.add_argument("--seed", type=int, default=0)
    print(f"edges right: {accuracy(**vars(parser.parse_args())):.1%}")
