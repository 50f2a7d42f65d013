"""Muon for an adapter's matrices and AdamW for the layer vectors, as one optimizer."""

from typing import Any

import torch

MOMENTUM = 0.9


class MuonAndAdamW(torch.optim.Optimizer):
    """The first group goes to Muon, which learns far more than AdamW in a CPU's few steps."""

    def __init__(self, groups: list[dict[str, Any]], betas: tuple[float, float]) -> None:
        self._parts = (
            torch.optim.Muon(groups[:1], momentum=MOMENTUM, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(groups[1:], betas=betas),
        )
        super().__init__(groups, {})

    def step(self, closure: Any = None) -> Any:
        # Loading a checkpoint replaces the groups and the state, so they are handed over each time.
        shares = (self.param_groups[:1], self.param_groups[1:])
        for part, groups in zip(self._parts, shares, strict=True):
            part.param_groups, part.state = groups, self.state
            part.step()
