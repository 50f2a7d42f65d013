"""What can be found wrong with the data before hours of training, and not after."""

from layervote.modeling.errors import UsageError
from layervote.training.columns import text_field
from layervote.training.data import load_labelled, read_rows
from layervote.training.labels import read_truth


def check_comparison(subtask: str, train: str, test: str) -> None:
    _, labels = load_labelled([train])
    if (len(labels) > 2) != (subtask == "b"):
        raise UsageError(f"--{subtask} is not for the labels of {train}: {', '.join(labels)}.")
    read_truth(list(read_rows(test)), test, labels if subtask == "b" else None, "label")


def check_folds(data: str, folds: int) -> None:
    rows = list(read_rows(data))
    groups = {text_field(row.fields, "group") for row in rows}
    if "" in groups or len(groups) < folds:
        raise UsageError(
            f"Every row of {data} needs a `group`, and there must be {folds} or more. Texts with "
            "the same human start share one, or a model is tested on what it has read."
        )
    if len({str(row.id) for row in rows}) < len(rows):
        raise UsageError(f"The ids of {data} repeat.")
    if read_truth(rows, data, None, "label")[1][0].boundary is None:
        raise UsageError(f"The labels of {data} are not subtask C's word counts.")
