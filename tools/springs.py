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

PARTICLES = 5
FRAMES = 24

# The simulation.
_STIFFNESS = 0.1
_TIME_STEP = 0.01
_STEPS_A_FRAME = 20
_STARTING_SPREAD = 0.5
_STARTING_SPEED = 0.5

# The model and its training.
_ACCELERATION_SCALE = 30  # brings a frame's change of velocity to about the size of the other inputs
_ENCODER_WIDTH = 48
_ENTROPY_BONUS = 0.03  # without it, every edge sticks at on
_TRAINING_SYSTEMS = 20_000
_TEST_SYSTEMS = 1_000
_BATCH = 64
_PEAK_LEARNING_RATE = 1e-2

_PAIRS = ~torch.eye(PARTICLES, dtype=torch.bool)  # of two different particles


def simulate(systems: int) -> tuple[Tensor, Tensor]:
    """Positions and velocities, as (systems, frames + 1, particles, 4); and 1 for each pair that a spring joins."""
    joined = (torch.rand(systems, PARTICLES, PARTICLES) < 0.5).triu(1)
    springs = (joined | joined.mT).float()  # (systems, particles, particles)
    spring_counts = springs.sum(-1, keepdim=True)
    position = _STARTING_SPREAD * torch.randn(systems, PARTICLES, 2)
    velocity = _STARTING_SPEED * nn.functional.normalize(torch.randn_like(position), dim=-1)
    frames = []
    for step in range(_STEPS_A_FRAME * (FRAMES + 1)):
        stretch = springs @ position - spring_counts * position  # summed over each particle's springs
        velocity = velocity + _TIME_STEP * _STIFFNESS * stretch
        position = position + _TIME_STEP * velocity
        if step % _STEPS_A_FRAME == 0:
            frames.append(torch.cat([position, velocity], -1))
    return torch.stack(frames, 1), springs


def accelerations(states: Tensor) -> Tensor:
    """(systems, frames + 1, particles, 4) -> (systems, frames, particles, 2)"""
    velocity = states[..., 2:]
    return _ACCELERATION_SCALE * velocity.diff(dim=1)


class RelationalInference(nn.Module):
    """The encoder is the product's `Sampled` graph; the decoder sends a learned message along each edge that is on."""

    def __init__(self) -> None:
        super().__init__()
        layout = Layout.from_dict("particles", {"joints": list(range(PARTICLES))})
        self.edges = Sampled(layout, groups=1, nodes=PARTICLES, channels=6, width=_ENCODER_WIDTH)
        self.message = nn.Linear(4, 2, bias=False)  # from the positions of an edge's two ends to a pull
        nn.init.zeros_(self.message.weight)

    def encode(self, states: Tensor) -> Tensor:
        """Logits, as (systems, 1, particles, particles, off and on)."""
        features = torch.cat([states[:, :-1], accelerations(states)], -1)  # (systems, frames, particles, 6)
        time_shares = torch.full((len(states), FRAMES), 1 / FRAMES)
        return self.edges.logits(features, time_shares)

    def decode(self, states: Tensor, edges: Tensor) -> Tensor:
        """The accelerations that `edges`, (systems, 1, receivers, senders), would cause."""
        position = states[:, :-1, :, :2]  # (systems, frames, particles, 2)
        receiver, sender = torch.broadcast_tensors(position[:, :, :, None], position[:, :, None])
        messages = self.message(torch.cat([receiver, sender], -1))  # (systems, frames, receivers, senders, 2)
        return (edges[..., None] * messages).sum(3)

    def loss(self, states: Tensor) -> Tensor:
        logits = self.encode(states)
        edges = self.edges.draw(logits) * _PAIRS
        predicted = self.decode(states, edges)
        entropy = -(logits.softmax(-1) * logits.log_softmax(-1)).sum(-1).mean()
        error = (predicted - accelerations(states)).square().mean()
        return error - _ENTROPY_BONUS * entropy


def train(states: Tensor, steps: int) -> RelationalInference:
    model = RelationalInference()
    optimiser = torch.optim.Adam(model.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _PEAK_LEARNING_RATE, total_steps=steps)
    for _ in range(steps):
        batch = states[torch.randint(len(states), (_BATCH,))]
        optimiser.zero_grad()
        model.loss(batch).backward()
        optimiser.step()
        schedule.step()
    return model


def accuracy(steps: int, seed: int = 0) -> float:
    """The share of pairs in new systems that are rightly found joined or not, after `steps` of training."""
    torch.manual_seed(seed)
    training_states, _ = simulate(_TRAINING_SYSTEMS)
    test_states, springs = simulate(_TEST_SYSTEMS)
    model = train(training_states, steps)
    found = model.encode(test_states)[:, 0].argmax(-1)  # (systems, particles, particles)
    right = found == springs
    return float(right[:, _PAIRS].float().mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=4000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    keep_freed_memory()
    print(f"edges right: {accuracy(arguments.steps, arguments.seed):.1%}")


if __name__ == "__main__":
    main()
