"""Translate English training texts, labels and all, as extra texts for the detector.

    pip install ctranslate2
    python examples/translate_texts.py CORPUS/train.jsonl.gz translated.jsonl

Outside English, the corpus's machine text is mostly chat advice and its human text mostly news, so
a model learns to flag human advice there. Translations supply what is missing: human advice, and
machine prose. They also teach it that a translated human text is still a human's.
"""

import argparse
import json
import random
import tempfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import ctranslate2
from transformers import AutoTokenizer

from layervote.modeling.spans import sentence_starts
from layervote.training.balance import Record, text_weights
from layervote.training.crops import passage
from layervote.training.data import load_labelled

TRANSLATOR = "google-t5/t5-small"
LANGUAGES = {"fr": "French", "de": "German", "ro": "Romanian"}
LANGUAGE_SHARES = (0.5, 0.2, 0.3)
# How much more often than in English training a domain's human and machine texts are drawn.
EMPHASIS = {"wikihow": (14, 3), "reddit": (2, 1), "student_essay": (2, 1), "news": (0.3, 2)}
EXCERPT_CHARACTERS = 620
LONGEST_SENTENCE_TOKENS = 110


def excerpts(records: list[Record], count: int, rng: random.Random) -> Iterator[Record]:
    """Records whose text is a list of sentences, with the language to put them in."""
    weights = [
        weight * EMPHASIS.get(record["source"], (1, 1))[record["label"]]
        for record, weight in zip(records, text_weights(records), strict=True)
    ]
    for record in rng.choices(records, weights, k=count):
        text = passage(rng, record["text"])
        starts = [*sentence_starts(text), len(text)]
        sentences = [
            " ".join(text[start:end].split())
            for start, end in zip(starts, starts[1:], strict=False)
            if start < EXCERPT_CHARACTERS
        ]
        lang = rng.choices(list(LANGUAGES), LANGUAGE_SHARES)[0]
        yield record | {"text": sentences, "lang": lang}


def translate(prompts: list[str]) -> list[str]:
    tokenizer = AutoTokenizer.from_pretrained(TRANSLATOR)
    with tempfile.TemporaryDirectory() as folder:
        ctranslate2.converters.TransformersConverter(TRANSLATOR).convert(folder, force=True)
        translator = ctranslate2.Translator(
            folder, compute_type="int8", inter_threads=2, intra_threads=1
        )
    results = translator.translate_batch(
        [tokenizer.convert_ids_to_tokens(ids) for ids in tokenizer(prompts)["input_ids"]],
        max_batch_size=48,
        beam_size=1,
        max_decoding_length=LONGEST_SENTENCE_TOKENS,
    )
    return [
        tokenizer.decode(tokenizer.convert_tokens_to_ids(r.hypotheses[0]), skip_special_tokens=True)
        for r in results
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("output", type=Path)
    parser.add_argument("--texts", type=int, default=2600)
    args = parser.parse_args()
    data, _ = load_labelled([args.data])
    english = [record for record in data.to_list() if record["lang"] == "en"]
    chosen = list(excerpts(english, args.texts, random.Random(0)))
    prompts = [
        f"translate English to {LANGUAGES[record['lang']]}: {sentence}"
        for record in chosen
        for sentence in record["text"]
    ]
    translations = iter(translate(prompts))
    with args.output.open("w", encoding="utf-8") as output:
        for record in chosen:
            row = {name: record[name] for name in ("label", "lang", "source", "group")}
            text = " ".join(islice(translations, len(record["text"])))
            print(json.dumps(row | {"text": text, "set": "translated"}), file=output)


if __name__ == "__main__":
    main()
