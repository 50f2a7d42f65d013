"""From files or texts to results. The command line and the web page both come through here."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, tee
from pathlib import Path

from layervote.ignoring import Passages, Remainder
from layervote.inputs import find_files, read_files
from layervote.modeling.detector import Detector, grouped
from layervote.results import Result


def check_files(
    paths: Sequence[Path],
    detector: Detector,
    *,
    text_column: str | None = None,
    ignore: Sequence[str] = (),
) -> Iterator[Result]:
    """One result for each document and each row of a table, in files, folders and zip archives."""
    for group in check_in_groups(read_files(find_files(paths), text_column), detector, ignore):
        yield from group


def check_in_groups(
    inputs: Iterable[Result], detector: Detector, ignore: Sequence[str], *, explain: bool = True
) -> Iterator[list[Result]]:
    """Give results their detections, and their sentences if `explain`, a group at a time."""
    passages = Passages(ignore)
    ahead, behind = tee(inputs)
    for texts in grouped(result.text for result in ahead):
        group = list(islice(behind, len(texts)))
        remainders = {
            index: Remainder(result.text, passages.find(result.text))
            for index, result in enumerate(group)
            if result.error is None
        }
        kept = [remainder.text for remainder in remainders.values()]
        found = detector.explain(kept) if explain else [(d, []) for d in detector.detect(kept)]
        for (index, remainder), explanation in zip(remainders.items(), found, strict=True):
            detection, sentences = remainder.restore(*explanation)
            group[index] = replace(
                group[index], detection=detection, sentences=sentences, ignored=remainder.ignored
            )
        yield group
