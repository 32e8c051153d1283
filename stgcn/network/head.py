"""From a clip's features to a logit for each class."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

_IMPOSSIBLE = -1e4  # a logit that adds nothing to a sum of exponentials


class Head(nn.Linear):
    """A row for each class, and then one for each of `kinds`, which are given as the indices of their classes.

    A class is as likely as its own row and its kinds' together. So `unknown` can be many unlike things at once.
    """

    rows_of_class: Tensor | None

    def __init__(self, width: int, classes: int, kinds: Sequence[int] = ()) -> None:
        super().__init__(width, classes + len(kinds))
        class_of_row = torch.tensor([*range(classes), *kinds])
        rows_of_class = class_of_row == torch.arange(classes)[:, None]  # (classes, rows)
        self.register_buffer("rows_of_class", rows_of_class if kinds else None, persistent=False)

    def forward(self, features: Tensor) -> Tensor:
        """(clips, width) -> (clips, classes)"""
        logits = super().forward(features)  # (clips, rows)
        if self.rows_of_class is None:
            return logits
        return torch.where(self.rows_of_class, logits[..., None, :].float(), _IMPOSSIBLE).logsumexp(-1)
