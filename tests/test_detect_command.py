import csv
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from tiny import HUMAN_WORDS, MACHINE_WORDS, prose

from layervote.batch.formats import Lines
from layervote.batch.results_file import exclusively
from layervote.cli import main
from layervote.modeling import detector
from layervote.modeling.detection import Detection
from layervote.modeling.voting_detector import VotingDetector
from layervote.results import Result

HUMAN, MACHINE = prose(HUMAN_WORDS, 60), prose(MACHINE_WORDS, 60)


@pytest.fixture
def detect(word_detector, tmp_path, monkeypatch, capsys):
    """Runs the command in a folder of sample inputs, and gives its status, output and messages."""
    monkeypatch.chdir(tmp_path)
    Path("essays").mkdir()
    Path("essays/ada.txt").write_text(HUMAN)
    Path("essays/bo.txt").write_text(MACHINE)
    write_rows(
        [
            {"id": n, "text": prose(MACHINE_WORDS if n % 2 else HUMAN_WORDS, 40, n)}
            for n in range(10)
        ]
    )

    def detect(*arguments):
        status = main(["detect", "--model", str(word_detector), "--engine", "torch", *arguments])
        return status, *capsys.readouterr()

    return detect


@pytest.fixture
def interrupted(detect, monkeypatch):
    """Runs the command until six texts have been scored, three at a time."""

    def interrupted(*arguments):
        score, groups = VotingDetector.read, iter(range(2))

        def score_twice(self, texts):
            if next(groups, None) is None:
                raise KeyboardInterrupt
            return score(self, texts)

        with monkeypatch.context() as patch:
            patch.setattr(detector, "GROUP_TEXTS", 3)
            patch.setattr(VotingDetector, "read", score_twice)
            status, _, messages = detect(*arguments)
        assert status == 130 and "The same command continues" in messages

    return interrupted


def write_rows(rows):
    Path("rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))


def parsed(lines):
    return [json.loads(line) for line in lines.splitlines()]


def test_a_folder_gives_a_table_and_a_summary(detect):
    Path("essays/scan.pdf").write_text("nonsense")
    status, table, messages = detect("essays")
    rows = [line.split() for line in table.splitlines()[1:]]
    assert [(row[0], row[3]) for row in rows] == [
        ("human", "essays/ada.txt"),
        ("machine", "essays/bo.txt"),
        ("error", "essays/scan.pdf"),
    ]
    assert status == 1 and "corrupt" in table
    assert "3 texts: 1 flagged, 1 with no evidence found, 1 not read" in messages
    assert "not proof" in messages and "1 in 100" in messages


def test_jsonl_rows(detect):
    status, output, _ = detect("essays/b*.txt", "--format", "jsonl")
    (row,) = parsed(output)
    assert status == 0 and row.pop("score") > 0.5
    assert row == {
        "id": "essays/bo.txt",
        "verdict": "machine",
        "machine_share": 1.0,
        "spans": [[0, len(MACHINE)]],
    }


def test_semeval_has_a_row_for_every_row(detect):
    write_rows([{"id": 0, "text": MACHINE}, {"id": "007", "text": HUMAN}, {"id": 5}, [1]])
    status, output, messages = detect("rows.jsonl", "--format", "semeval")
    assert parsed(output) == [{"id": i, "label": int(i == 0)} for i in (0, "007", 5, 4)]
    assert status == 1 and "Row 4" in messages


@pytest.mark.parametrize(
    ("rows", "inputs", "cause"),
    [
        ([{"id": 2, "text": HUMAN}, {"id": "2", "text": MACHINE}], [], "in the table"),
        ([{"id": 0, "text": HUMAN}, [1], {"id": 2, "text": MACHINE}], [], "Row 2"),
        ([{"id": 2, "text": HUMAN}], ["other.csv"], "in rows.jsonl and in other.csv"),
    ],
)
@pytest.mark.parametrize("format", ["semeval", "semeval-c"])
def test_semeval_never_gives_one_id_two_labels(detect, format, rows, inputs, cause):
    write_rows(rows)
    Path("other.csv").write_text(f"text\n{MACHINE}\n")
    status, output, messages = detect("rows.jsonl", *inputs, "--format", format)
    message = " ".join(messages.split())
    assert status == 2 and "2 comes twice" in message and cause in message
    assert output.count('"id": 2') <= 1


def test_semeval_gives_an_attribution_labels_id():
    lines = Lines("semeval", ["human", "chatGPT", "cohere"])
    results = [Result(1, "", Detection(verdict, 0.5)) for verdict in ("cohere", "too_short")]
    assert [json.loads(lines.line(result))["label"] for result in results] == [2, 0]


@pytest.mark.parametrize(
    ("arguments", "piped", "id"),
    [
        ([], MACHINE.encode("utf-16"), "stdin"),
        (["-", "--stdin", "jsonl"], json.dumps({"id": 3, "text": MACHINE}).encode(), 3),
    ],
    ids=["text", "jsonl"],
)
def test_standard_input(detect, monkeypatch, arguments, piped, id):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(piped)))
    (row,) = parsed(detect(*arguments, "--format", "jsonl")[1])
    assert (row["id"], row["verdict"]) == (id, "machine")


def test_names_and_texts_stay_text(detect, monkeypatch):
    names = ["=1+1", " @SUM(A1)", "a\x1b]0;title\x07\u202e\nb", "Zoë [red]:smile:", -5]
    write_rows([{"id": name, "text": "Hello"} for name in names])
    detect("rows.jsonl", "--output", "out.csv")
    with Path("out.csv").open(encoding="utf-8-sig") as stream:
        ids = [row["id"] for row in csv.DictReader(stream)]
    assert ids == ["'=1+1", "'@SUM(A1)", r"a\x1b]0;title\x07\u202e\nb", "Zoë [red]:smile:", "-5"]

    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    table = detect("rows.jsonl")[1]
    assert ids[2] in table and ids[3] in table and "\x07" not in table
    Path("one.txt").write_text(f"\x1b[2J {HUMAN} {MACHINE}")
    shown = detect("one.txt")[1]
    assert r"\x1b[2J A " in shown and "\x1b[2J" not in shown
    assert "\x1b[4;35m" + MACHINE[:3] in shown


def test_ignore(detect):
    Path("prompt.md").write_text(f"# {MACHINE}")
    Path("one.txt").write_text(f"{MACHINE}\n{HUMAN}")
    (row,) = parsed(detect("one.txt", "--ignore", "prompt.md", "--format", "jsonl")[1])
    assert (row["verdict"], row["ignored"]) == ("human", [[0, len(MACHINE)]])
    assert "nothing was left out" in detect("essays/ada.txt", "--ignore", "prompt.md")[2]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("absent.txt", "does not exist"),
        ("empty", "no texts"),
        ("essays rows.jsonl --text-column body", "'id', 'text'"),
        ("essays -", "cannot be combined"),
        ("essays --ignore absent.txt", "does not exist"),
        ("rows.jsonl --output essays/../rows.jsonl --overwrite", "is an input"),
        ("essays --output essays/ada.txt --overwrite", "is an input"),
        ("rows.jsonl --ignore essays/bo.txt --output essays/bo.txt --overwrite", "is an input"),
        ("page.html --html page.html --overwrite", "is an input"),
        ("essays --output rows.jsonl", "already exists"),
        ("essays --html page.html", "already exists"),
        ("essays --output absent/out.csv", "cannot be written"),
        ("essays --html absent/out.html", "cannot be written"),
        ("essays --html rows.jsonl/reports", "cannot be written"),
        ("essays --output essays", "is a folder"),
        ("essays --output out.xlsx", "--format"),
        ("essays --output a.html --html a.html --format csv", "different names"),
    ],
)
def test_a_wrong_call_is_refused_before_the_model_loads(detect, arguments, cause):
    Path("empty").mkdir()
    Path("page.html").write_text("<p>An essay.</p>")
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    status, output, messages = detect(*arguments.split(), "--model", "essays")
    assert (status, output) == (2, "") and cause in messages
    assert {path: path.read_bytes() for path in Path().rglob("*.*")} == before


def test_earlier_outputs_in_a_folder_are_not_essays(detect):
    outputs = ["a.csv", "a.jsonl", "a.txt", "b.jsonl --format semeval"]
    for output, report in zip(outputs, ["a.html", "reports"] * 2, strict=True):
        arguments = f"essays --overwrite --html essays/{report} --output essays/{output}"
        status, _, messages = detect(*arguments.split())
        assert status == 0 and "2 texts" in messages
    assert "2 texts" in detect("essays")[2]
    assert "essays/bo.txt" in Path("essays/a.html").read_text("utf-8")
    assert len(list(Path("essays/reports").iterdir())) == 2


@pytest.mark.parametrize("options", ["out.jsonl", "out.csv", "out.txt --html report.html"])
def test_an_interrupted_run_continues_with_no_row_lost_or_doubled(detect, interrupted, options):
    Path("rows.jsonl").write_text("nonsense\n" + Path("rows.jsonl").read_text())
    arguments = ["rows.jsonl", "--output", *options.split()]
    output = Path(arguments[2])
    interrupted(*arguments)
    kept = output.read_bytes()
    assert kept.count(b"\n") == 6 + (output.suffix != ".jsonl")
    output.write_bytes(kept + b'{"id": 5, "verd')  # As a kill in mid-write leaves it.

    status, _, messages = detect(*arguments)
    continued = output.read_text("utf-8").splitlines()
    assert status == 1 and "11 texts: 5 flagged" in messages
    assert ("Continuing after the 6 rows" in messages) == ("--html" not in options)
    assert output.read_bytes().startswith(kept) and not list(Path().glob("*unfinished"))

    detect(*arguments, "--overwrite")
    whole = output.read_text("utf-8").splitlines()
    # Up to the score, whose last digits may depend on a batch's shape.
    assert [line.split("0.")[0] for line in continued] == [line.split("0.")[0] for line in whole]


@pytest.mark.parametrize(
    ("options", "edit", "cause"),
    [
        ("--fpr 0.05", None, "different model"),
        ("--format csv", None, "different format"),
        ("--ignore essays/bo.txt", None, "different --ignore"),
        ("", ("rows.jsonl", "cat", "dog"), "different input"),
        ("--html a.html", ("rows.jsonl", "cat", "dog"), "different input"),
        ("", ("rows.jsonl", '"id": 9', '"id": 99'), "different input"),
        ("", ("out.jsonl", "verdict", ""), "lost rows"),
    ],
)
def test_continuing_another_run_is_refused(detect, interrupted, options, edit, cause):
    interrupted("rows.jsonl", "--output", "out.jsonl")
    if edit:
        Path(edit[0]).write_bytes(Path(edit[0]).read_text().replace(*edit[1:]).encode())
    kept = Path("out.jsonl").read_bytes()
    status, _, messages = detect("rows.jsonl", "--output", "out.jsonl", *options.split())
    assert status == 2 and cause in messages
    assert Path("out.jsonl").read_bytes() == kept


def test_a_folders_run_continues_when_stopped_before_its_first_row(detect):
    Path("out.jsonl").touch()
    Path("out.jsonl.unfinished").write_text("{}")
    assert detect(".", "--output", "out.jsonl")[0] == 0
    assert "out.jsonl" not in Path("out.jsonl").read_text()


def test_two_runs_cannot_share_an_output(detect):
    with exclusively(Path("out.jsonl")):
        status, _, messages = detect("rows.jsonl", "--output", "out.jsonl")
    assert status == 2 and "Another run" in messages


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such device files.")
def test_output_to_a_device(detect):
    assert detect("rows.jsonl", "--output", os.devnull)[0] == 0


def test_a_wrong_call_loads_no_heavy_library(tmp_path):
    script = (
        "import sys; from layervote.cli import main; assert main(['detect', 'absent.txt']) == 2;"
        "print({'torch', 'transformers', 'openvino', 'pandas', 'numpy'} & set(sys.modules))"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, cwd=tmp_path)
    assert run.stdout.strip() == b"set()"
