"""The `detector` recipe's two rounds: short crops, which are cheap, and then whole windows."""

from typing import Any

import numpy as np
import torch
from transformers import TrainerCallback, TrainingArguments

FIRST_ROUND_SHARE = 7 / 12
# The second round's crop length and peak learning rate, as multiples of the first's.
SECOND_LENGTH, SECOND_RATE = 1.5, 0.6


def second_round_start(total: int) -> int:
    return round(total * FIRST_ROUND_SHARE)


def rate_share(step: int, steps: int, args: TrainingArguments) -> float:
    """In each round, the learning rate warms up and then falls to zero in a straight line."""
    start, end, peak = 0, second_round_start(steps), 1.0
    if step >= end:
        start, end, peak = end, steps, SECOND_RATE
    top = start + min(args.get_warmup_steps(end - start), end - start - 1)
    return float(np.interp(step, [start, top, end], [0, peak, 0]))


class AverageRounds(TrainerCallback):
    """Ends on the mean of the two rounds' last weights, which beats either on unseen sources."""

    @torch.no_grad()
    def on_step_end(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        # Kept in the optimizer's state, the first round's weights are in every later checkpoint.
        for parameter, kept in kwargs["optimizer"].state.items():
            if state.global_step == second_round_start(state.max_steps):
                kept["first_round"] = parameter.clone()
            if state.global_step == state.max_steps and "first_round" in kept:
                parameter.lerp_(kept.pop("first_round"), 0.5)
