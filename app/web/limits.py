"""How much one request may ask for."""

from collections.abc import Iterable, Iterator

from starlette.exceptions import HTTPException

from layervote.results import Result
from layervote.training.files import MEGABYTE

MOST_TEXTS = 2_000
MOST_CHARACTERS = 5_000_000
LARGEST_UPLOAD = 100 * MEGABYTE
# Room for MOST_CHARACTERS that are each escaped as six.
LARGEST_JSON = 32 * MEGABYTE


def within_limits(inputs: Iterable[Result]) -> Iterator[Result]:
    """Stop reading at the first text that takes a request past its limits."""
    characters = 0
    for count, result in enumerate(inputs, 1):
        characters += len(result.text)
        if count > MOST_TEXTS or characters > MOST_CHARACTERS:
            raise HTTPException(
                413,
                f"One check takes up to {MOST_TEXTS:,} texts and {MOST_CHARACTERS:,} characters. "
                "Send fewer at a time, or use `layervote detect`.",
            )
        yield result
