"""A label means the same in every file that is trained on, written or measured."""

from unittest.mock import Mock

import datasets
import pytest
import tiny

from layervote import Detector
from layervote.batch.formats import Lines
from layervote.modeling.detection import Detection
from layervote.modeling.errors import UsageError
from layervote.results import Result
from layervote.training import evaluate
from layervote.training.data import load_labelled
from layervote.training.labels import SUBTASK_B_LABELS, TWO_LABELS

TASK_B = [
    {"id": k, "text": name, "label": k, "model": name} for k, name in enumerate(SUBTASK_B_LABELS)
]
TASK_A = [row | {"label": min(row["label"], 1)} for row in TASK_B]


@pytest.fixture
def table(tmp_path):
    names = iter(range(100))
    return lambda rows: tiny.write_jsonl(tmp_path / f"{next(names)}.jsonl", rows)


def perfect(labels, verdict=lambda text: text):
    """A detector for texts that are their author's name."""

    def detect(texts):
        return [Detection(verdict(text), float(text != "human")) for text in texts]

    return Mock(Detector, labels=list(labels), detect=detect)


def accuracy(data, predictor, **options):
    return evaluate(data, predictor, **options)["overall"]["figures"]["accuracy"]


@pytest.mark.parametrize("rows", [TASK_A, TASK_B])
@pytest.mark.parametrize("format", ["jsonl", "semeval"])
def test_an_attribution_model_and_its_files_measure_the_same(table, tmp_path, rows, format):
    _, labels = load_labelled([table(TASK_B)], label_column="model")
    detector, lines = perfect(labels), Lines(format, labels)
    found = detector.detect(SUBTASK_B_LABELS)
    saved = tmp_path / "saved.jsonl"
    saved.write_text("".join(lines.line(Result(k, "", d)) for k, d in enumerate(found)))
    assert accuracy(table(rows), detector) == accuracy(table(rows), saved) == 1


def test_subtask_a_predictions_for_subtask_b_data_are_questioned(table, caplog):
    assert accuracy(table(TASK_B), table(TASK_A)) == pytest.approx(2 / 6)
    assert "only 0 and 1" in caplog.text


@pytest.mark.parametrize("column", ["verdict", "label"])
def test_either_column_may_hold_ids_or_verdicts(table, column):
    def saved(*said):
        return str(table({"id": k, column: value} for k, value in enumerate(said)))

    assert accuracy(table(TASK_B), saved(*range(6))) == 1
    assert accuracy(table(TASK_A), saved(0, 1, 1, 1, 1, 1)) == 1
    assert accuracy(table(TASK_A[:3]), saved("too_short", "Machine ", "mixed")) == 1
    with pytest.raises(UsageError, match="unknown .* 'unsure'"):
        accuracy(table(TASK_A[:3]), saved("human", "machine", "unsure"))


def test_a_two_label_models_results_are_measured_on_two_labels(table):
    kinds = ("human", "machine", "polished")
    data = table({"id": kind, "text": kind, "kind": kind} for kind in kinds)
    saved = table({"id": kind, "verdict": TWO_LABELS[kind != "human"]} for kind in kinds)
    assert accuracy(data, saved, label_column="kind") == 1
    assert accuracy(table(TASK_A), perfect(TWO_LABELS), labels=["real", "fake"]) == 1


@pytest.mark.parametrize(("labels", "human"), [("a human b", 1), ("LABEL_0 LABEL_1 LABEL_2", 0)])
def test_an_unjudged_text_is_written_as_human(labels, human):
    line = Lines("semeval", labels.split()).line(Result(1, "", Detection("too_short", 0.5)))
    assert line == f'{{"id": 1, "label": {human}}}\n'


def test_a_class_may_be_called_mixed(table):
    names = ("human", "machine", "mixed")
    data = table({"id": name, "text": name, "kind": name} for name in names)
    saved = table({"id": name, "verdict": name} for name in names)
    for predictor in (perfect(names), saved):
        assert accuracy(data, predictor, label_column="kind") == 1


def test_a_stock_classifiers_unnamed_labels_are_ids(table):
    names = ["human", *(f"LABEL_{k}" for k in range(1, 6))]
    detector = perfect(names, lambda text: names[SUBTASK_B_LABELS.index(text)])
    assert accuracy(table(TASK_B), detector) == 1


def test_a_model_without_passages_gets_no_span_figure(table):
    data = table(row | {"machine_spans": [[0, 3]] * row["label"]} for row in TASK_A)
    assert "span_f1" not in evaluate(data, perfect(SUBTASK_B_LABELS))["overall"]["figures"]


@pytest.mark.parametrize("labels", [["machine", "human"], ["human", "Human"], ["human", "error"]])
def test_names_that_would_be_misread_are_refused(table, labels):
    with pytest.raises(UsageError, match="must be human|different names|cannot be called"):
        evaluate(table(TASK_A), perfect(TWO_LABELS), labels=labels)


def test_two_label_files_do_not_pass_for_a_generators(table):
    with pytest.raises(UsageError, match="means chatGPT, but the row's model is cohere"):
        load_labelled([table(TASK_B), table(TASK_A)])
    with pytest.raises(UsageError, match="only the labels 0 and 1"):
        load_labelled([table(TASK_B), table(row | {"model": None} for row in TASK_A)])
    others = [TASK_A[1], TASK_A[1] | {"model": "llama"}]
    with pytest.raises(UsageError, match="only the labels 0 and 1"):
        load_labelled([table(TASK_B), table(others)])
    paired = [TASK_B[0] | {"model": "chatGPT"}, TASK_B[1]]
    assert len(load_labelled([table(TASK_B), table(paired)])[0]) == 8


def test_two_of_subtask_bs_authors_keep_their_ids(table):
    data, labels = load_labelled([table([TASK_B[0], TASK_B[2]])])
    assert [labels[k] for k in data["label"]] == ["human", "cohere"]


def test_ids_and_word_counts_may_be_saved_as_floats(table):
    floats = table(row | {"label": float(row["label"])} for row in TASK_B)
    assert load_labelled([floats])[0]["label"][:] == list(range(6))
    assert accuracy(table(TASK_B), floats) == 1
    words = table([{"text": "a " * 30, "label": 25.0}])
    assert load_labelled([words])[0]["spans"][:] == [[[49, 60]]]


def test_the_bad_cell_is_the_one_that_is_named(table):
    with pytest.raises(UsageError, match="row 7: unknown label 'n/a'"):
        load_labelled([table([*TASK_B, TASK_B[0] | {"label": "n/a"}])])


def test_spans_never_change_a_rows_author(table):
    unmarked = table(row | {"machine_spans": []} for row in TASK_A)
    assert load_labelled([unmarked])[0]["label"][:] == [0, 1, 1, 1, 1, 1]
    with pytest.raises(UsageError, match="only two labels"):
        load_labelled([table(row | {"machine_spans": [[0, 5]]} for row in TASK_B)])


@pytest.mark.parametrize("declared", [True, False])
def test_a_hub_dataset_is_read_as_a_table_is(monkeypatch, declared):
    # Its ids are in the other order than ours.
    label = datasets.ClassLabel(names=["machine", "human"])
    features = datasets.Features(essay=datasets.Value("string"), label=label)
    rows = [{"essay": "a", "label": "machine"}, {"essay": "b", "label": "human"}]
    stream = (
        datasets.Dataset.from_list(rows, features).to_iterable_dataset()
        if declared
        else datasets.IterableDataset.from_generator(lambda: iter(rows))
    )
    monkeypatch.setattr(datasets, "load_dataset", lambda *_, **__: stream)
    data, _ = load_labelled(["owner/name:test"])
    assert (data["text"][:], data["label"][:]) == (["a", "b"], [1, 0])
