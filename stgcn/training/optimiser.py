"""Updating a network from its gradients: by AdamW, or by Muon for the blocks' matrices and AdamW for the rest."""

import torch
from torch import Tensor, nn

from stgcn.devices import CPU
from stgcn.training.config import Config

_ADAM_BETAS = (0.9, 0.98)

Moments = dict[int, dict[str, Tensor]]
"""What the optimiser remembers of each parameter, by the parameter's number."""


class Optimiser:
    """`capturable` says that its steps may be held in a CUDA graph, which Muon's cannot."""

    def __init__(self, network: nn.Module, config: Config, device: torch.device, capturable: bool) -> None:
        for_muon = []
        decaying = []  # only the layers' matrices decay: not biases, norms, embeddings or the graphs' edges
        others = []
        for name, parameter in network.named_parameters():
            if not name.endswith("weight") or parameter.ndim == 1:
                others.append(parameter)
            elif config.optimizer == "muon" and name.startswith("blocks.") and parameter.ndim == 2:
                for_muon.append(parameter)
            else:
                decaying.append(parameter)

        # A graph would freeze a rate that was a number, or that lay on the host.
        rate = torch.tensor(config.learning_rate, device=device if capturable else CPU)
        groups = [{"params": decaying, "weight_decay": config.weight_decay}, {"params": others, "weight_decay": 0.0}]
        adam = torch.optim.AdamW(groups, rate, _ADAM_BETAS, fused=True, capturable=capturable)
        # The steps before a capture are plain ones, and torch would advise the user against `capturable` in them.
        adam._warned_capturable_if_run_uncaptured = True
        self._parts: list[torch.optim.Optimizer] = [adam]
        if for_muon:
            muon = torch.optim.Muon(for_muon, rate, config.weight_decay, adjust_lr_fn="match_rms_adamw")  # type: ignore[arg-type]
            self._parts.append(muon)

    def set_rate(self, rate: float) -> None:
        for part in self._parts:
            for group in part.param_groups:
                group["lr"].fill_(rate)

    def zero_grad(self) -> None:
        for part in self._parts:
            part.zero_grad()

    def step(self, scaler: torch.GradScaler) -> None:
        for part in self._parts:
            scaler.step(part)
        scaler.update()

    def moments(self) -> Moments:
        """The tensors themselves, which a step changes in place."""
        moments: Moments = {}
        for first, part in self._numbered_parts():
            moments |= {first + number: named for number, named in part.state_dict()["state"].items()}
        return moments

    def restore(self, moments: Moments) -> None:
        for first, part in self._numbered_parts():
            own = {number: moments[first + number] for number in range(_size(part)) if first + number in moments}
            part.load_state_dict({"state": own, "param_groups": part.state_dict()["param_groups"]})

    def _numbered_parts(self) -> list[tuple[int, torch.optim.Optimizer]]:
        """Each with the number of its first parameter."""
        firsts = 0, _size(self._parts[0])
        return list(zip(firsts, self._parts))


def _size(part: torch.optim.Optimizer) -> int:
    return sum(len(group["params"]) for group in part.param_groups)
