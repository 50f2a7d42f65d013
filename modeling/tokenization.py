"""From a text to token ids with their places in it, without transformers."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import regex
from tokenizers import Tokenizer

from layervote.modeling.errors import UsageError

SURROGATE = regex.compile(r"[\ud800-\udfff]")
# The tokenizer needs hundreds of bytes a character, so it gets a book in parts of about this size.
PART_CHARACTERS = 100_000
# Neither normalizing nor splitting looks across a space between plain words. A text with no
# such space is cut anywhere, which can change a token or two in 200,000 characters.
SAFE_CUT = regex.compile(r"(?<=[\p{Latin}\p{Cyrillic}\p{Arabic}]{2}) (?=\p{L}{2})")


@dataclass(frozen=True)
class Tokens:
    """A text's token ids, without special tokens, and the character offset where each ends."""

    ids: np.ndarray
    ends: np.ndarray


def load_tokenizer(folder: Path) -> Tokenizer:
    try:
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    except Exception as error:  # The library raises nothing narrower.
        raise UsageError(f"{folder} has no readable tokenizer.json: {error}") from error
    tokenizer.encode_special_tokens = True
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer


def without_surrogates(text: str) -> str:
    """Half of a UTF-16 pair, as cut-off JSON leaves behind, would crash the tokenizer."""
    return SURROGATE.sub("\ufffd", text)


def tokenize(tokenizer: Tokenizer, text: str) -> Tokens:
    ids, ends, start = [np.empty(0, np.int64)], [np.empty(0, np.int64)], 0
    while start < len(text):
        stop = start + 2 * PART_CHARACTERS
        if cut := SAFE_CUT.search(text, start + PART_CHARACTERS, stop):
            stop = cut.start()
        part = without_surrogates(text[start:stop])
        # Unlike `encode`, this lets the engine's threads run meanwhile.
        (encoding,) = tokenizer.encode_batch([part], add_special_tokens=False)
        ids.append(np.array(encoding.ids, np.int64))
        ends.append(np.array([start + end for _, end in encoding.offsets], np.int64))
        start = stop
    return Tokens(np.concatenate(ids), np.concatenate(ends))
