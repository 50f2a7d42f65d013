"""How `layervote` and `python -m layervote.training` both start and end."""

import logging
import os
import sys
from collections.abc import Callable

from layervote.modeling.errors import UsageError

WRONG_CALL = 2
INTERRUPTED = 130


def exit_status(command: Callable[[], int | None]) -> int:
    """Run a command with its messages shown and the Hub's telemetry off."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    logging.basicConfig(format="%(message)s")
    logging.getLogger("layervote").setLevel(logging.INFO)
    try:
        return command() or 0
    except UsageError as error:
        print(f"layervote: {error}", file=sys.stderr)
        return WRONG_CALL
    except KeyboardInterrupt:
        return INTERRUPTED
