"""The `detector` recipe's examples: random crops, spliced, with a label a token."""

import random
import re
from bisect import bisect_right
from collections.abc import Sequence

from torch.utils.data import Dataset
from transformers import PreTrainedTokenizerFast

from layervote.modeling.modeling_layer_fusion import IGNORED_LABEL
from layervote.modeling.spans import sentence_starts
from layervote.training.balance import Record, TextSampler
from layervote.training.rounds import second_round_start

# The share of crops in which a second text takes over, and how often it is of the other class.
SPLICED_SHARE = 0.35
OTHER_CLASS_SHARE = 0.65
# A model that is shown only broken-off sentences finds no change of author after a whole one.
WHOLE_SENTENCE_SHARE = 0.75
OPENING_SHARE = 0.2
# The share of crops that are a table or a loop, labelled human because they show no author.
FILLER_SHARE = 0.015
CHARACTERS_PER_TOKEN = 7
# A crop starts at least this many characters before its text ends.
LEAST_REMAINDER = 300

CODE_BLOCK = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
# Headings and list leads mark a chat answer, which is a genre and not an author.
SCAFFOLDING = re.compile(
    r"^[ \t]*(?:#+ .*|(?:\d+[.)]|[-*•]) +(?:\*\*.*?\*\* ?[:：]?|[^:：.。\n]{1,40}[:：])?"
    r"|\*\*.*?\*\* ?[:：]?)",
    re.MULTILINE,
)
PROSE_SHARE = 0.6


class Crops(Dataset):
    """Crop `i` depends on the seed and `i` alone, so that a run resumes exactly.

    Args:
        tokens: The length of a crop in the first round, and in the second.
    """

    def __init__(
        self,
        records: Sequence[Record],
        tokenizer: PreTrainedTokenizerFast,
        tokens: tuple[int, int],
        count: int,
        seed: int,
    ) -> None:
        self.sampler, self.tokenizer = TextSampler(records), tokenizer
        self.tokens, self.count, self.seed = tokens, count, seed

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, index: int) -> dict[str, list[int]]:
        pair = random.Random(f"{self.seed} pair {index // 2}")
        record = self.sampler.draw(pair, pair.randint(0, 1))
        if index % 2:
            record = self.sampler.draw(pair, 1 - record["label"], like=record)
        rng = random.Random(f"{self.seed} crop {index}")
        room = self.tokens[index >= second_round_start(self.count)] - 2
        if rng.random() < FILLER_SHARE:
            ids = self._encode(filler(rng, self.sampler.draw(rng, 0)["text"]), room)
            labels = [0] * len(ids)
        else:
            ids, labels = self._splice(rng, record, room)
        return {
            "input_ids": [self.tokenizer.bos_token_id, *ids, self.tokenizer.eos_token_id],
            "labels": [IGNORED_LABEL, *labels, IGNORED_LABEL],
        }

    def _splice(self, rng: random.Random, record: Record, room: int) -> tuple[list[int], list[int]]:
        """Human is joined to human too, or a change of subject would count as evidence."""
        cut = rng.uniform(0.2, 0.8) if rng.random() < SPLICED_SHARE else 1.0
        whole = cut < 1 and rng.random() < WHOLE_SENTENCE_SHARE
        ids = self._encode(passage(rng, record["text"]), max(1, int(cut * room)), whole)
        labels = [record["label"]] * len(ids)
        if len(ids) < room:
            label = record["label"] ^ (rng.random() < OTHER_CLASS_SHARE)
            text = self.sampler.draw(rng, label, like=record)["text"]
            more = self._encode(passage(rng, text), room - len(ids))
            ids, labels = ids + more, labels + [label] * len(more)
        return ids, labels

    def _encode(self, text: str, tokens: int, whole_sentences: bool = False) -> list[int]:
        """At most `tokens` ids: if asked, only of whole sentences, provided that one fits."""
        start = text[: tokens * CHARACTERS_PER_TOKEN]
        encoded = self.tokenizer(start, add_special_tokens=False, return_offsets_mapping=True)
        ends = [end for _, end in encoded["offset_mapping"]]
        if whole_sentences and len(ends) > tokens:
            tokens = bisect_right(ends, sentence_starts(start[: ends[tokens]])[-1]) or tokens
        return encoded["input_ids"][:tokens]


def passage(rng: random.Random, text: str) -> str:
    """The text from a random sentence on, without its code and mostly without its scaffolding."""
    prose = CODE_BLOCK.sub("", text)
    if rng.random() < PROSE_SHARE:
        prose = SCAFFOLDING.sub("", prose)
    prose = prose.strip() or text
    if rng.random() < OPENING_SHARE:
        return prose
    return prose[rng.choice(sentence_starts(prose[:-LEAST_REMAINDER])) :]


def filler(rng: random.Random, human_text: str) -> str:
    """A few of a human text's words over and over, or as the names in a table of numbers."""
    words = passage(rng, human_text).split()
    if rng.random() < 0.5:
        return " ".join(words[: rng.randint(1, 30)] * 200)
    separator, columns = rng.choice([" | ", ", ", "\t", "; "]), rng.randint(2, 6)
    digits, decimals, unit = rng.randint(1, 5), rng.randint(0, 3), rng.choice(["", "", "%"])

    def numbers() -> list[str]:
        return [f"{rng.uniform(0, 10**digits):.{decimals}f}{unit}" for _ in range(columns)]

    return "\n".join(separator.join([rng.choice(words), *numbers()]) for _ in range(50))
