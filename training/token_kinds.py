"""Sort a vocabulary into the kinds of token that a calibration tells apart."""

import regex
from tokenizers import Tokenizer

from layervote.modeling import pooling

# Common in any English prose. Those that are as common in another language are left out.
FUNCTION_WORDS = regex.compile(
    r"the|and|of|to|is|that|it|for|with|this|from|have|has|had|are|was|were|which|they|you|your"
    r"|not|be|or|their|can|will|would|but|his|she|my|when|what|there|because|if",
    regex.IGNORECASE,
)


def token_kinds(tokenizer: Tokenizer) -> str:
    size = tokenizer.get_vocab_size()
    pieces = tokenizer.decode_batch([[index] for index in range(size)])
    return pooling.pack_kinds(
        [_kind(pieces[i], tokenizer.id_to_token(i) or "") for i in range(size)]
    )


def _kind(text: str, spelling: str) -> int:
    starts_a_word = spelling.startswith(("▁", "Ġ"))
    if starts_a_word and FUNCTION_WORDS.fullmatch(spelling[1:]):
        return pooling.ENGLISH_FUNCTION_WORD
    if regex.search(r"\p{Latin}", text):
        return pooling.LATIN_WORD
    # A byte-level vocabulary has parts of letters, which decode to U+FFFD.
    return pooling.OTHER_WORD if regex.search(r"[\p{L}\ufffd]", text) else pooling.NO_LETTERS
