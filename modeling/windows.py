"""Cut a text's tokens into pieces that the encoder can read."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

BATCH_TOKENS = 4096
# A window this much shorter than the longest of a batch is cheaper in a batch of its own.
LEAST_FILL = 0.75


def cut_windows(ids: np.ndarray, config: Any) -> list[np.ndarray]:
    """Windows of nearly equal size, so that no tail is read without context, in <s> and </s>."""
    room = config.window_size - 2
    if not config.read_whole_text:
        ids = ids[:room]
    pieces = np.array_split(ids, -(-len(ids) // room)) if len(ids) else []
    return [np.concatenate(([config.bos_token_id], p, [config.eos_token_id])) for p in pieces]


def batch_by_length(windows: Sequence[np.ndarray]) -> Iterator[list[int]]:
    """Indices of windows that share a batch of bounded size with little padding."""
    batch: list[int] = []
    for index in sorted(range(len(windows)), key=lambda i: -len(windows[i])):
        width = len(windows[batch[0]]) if batch else 0
        if width * (len(batch) + 1) > BATCH_TOKENS or len(windows[index]) < LEAST_FILL * width:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
