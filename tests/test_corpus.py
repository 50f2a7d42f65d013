import gzip
import json
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from copy import deepcopy
from pathlib import Path

import psutil
import pytest
from datatrove.data import Document
from tiny import HUMAN_WORDS, MACHINE_WORDS, prose

from layervote.datatrove import MachineTextFilter
from layervote.modeling.errors import UsageError

EXAMPLE = Path(__file__).parents[1] / "examples" / "filter_corpus.py"
PLAIN, FLAGGED = prose(HUMAN_WORDS, 60), prose(MACHINE_WORDS, 60)
TEXTS = {"human": PLAIN, "machine": FLAGGED, "mixed": f"{PLAIN} {FLAGGED}", "too_short": "Hi"}
MAP_AFTER_DETECTING = """
import json, sys
from datasets import Dataset
from layervote import Detector

def scores(batch, detector):
    return {"score": [detection.score for detection in detector.detect(batch["text"])]}

if __name__ == "__main__":
    detector = Detector.from_pretrained(sys.argv[1], engine=sys.argv[2], threads=2)
    rows = Dataset.from_dict({"text": sys.argv[3:]})
    direct = scores(rows[:], detector)
    mapped = rows.map(scores, batched=True, num_proc=2, fn_kwargs={"detector": detector})
    print(json.dumps([direct["score"], list(mapped["score"])]))
"""


def documents():
    return [Document(text, verdict, metadata={"url": "u"}) for verdict, text in TEXTS.items()]


@contextmanager
def running(*arguments):
    """A Python process that leaves no workers behind, even when it hangs."""
    with psutil.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.PIPE) as process:
        try:
            yield process
        finally:
            for member in [process, *process.children(True)] if process.is_running() else []:
                with suppress(psutil.NoSuchProcess):
                    member.kill()


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def read_rows(folder):
    lines = (line for file in folder.iterdir() for line in gzip.open(file))  # noqa: SIM115
    return [json.loads(line) for line in lines]


def test_it_annotates_and_keeps_everything_by_default(word_detector):
    kept = list(MachineTextFilter(word_detector, spans=True, batch_size=3)(documents()))
    assert [doc.metadata["layervote_verdict"] for doc in kept] == list(TEXTS)
    assert [doc.metadata["layervote_score"] > 0.5 for doc in kept] == [False, True, True, False]
    assert kept[2].metadata["layervote_spans"] == [[len(PLAIN) + 1, len(TEXTS["mixed"])]]
    assert kept[2].metadata["url"] == "u"


def test_it_drops_only_the_verdicts_asked_for(word_detector):
    step = MachineTextFilter(word_detector, drop="machine")
    assert [doc.id for doc in step(documents())] == ["human", "mixed", "too_short"]
    assert deepcopy(step).filter(documents()[1]) == (False, "machine")


def test_a_misspelt_verdict_is_refused_when_the_model_loads(word_detector):
    step = MachineTextFilter(word_detector, drop=["machin"])
    with pytest.raises(UsageError, match="never says 'machin'"):
        step.filter(documents()[0])


def test_a_job_whose_worker_is_killed_loses_and_doubles_nothing(word_detector, tmp_path):
    corpus, output = tmp_path / "corpus", tmp_path / "output"
    corpus.mkdir()
    ids = [[f"{shard}/{n}/{verdict}" for n in range(150) for verdict in TEXTS] for shard in (0, 1)]
    for shard, names in enumerate(ids):
        rows = ({"id": name, "text": TEXTS[name.split("/")[2]]} for name in names)
        (corpus / f"{shard}.jsonl").write_text("\n".join(map(json.dumps, rows)))
    command = [EXAMPLE, corpus, output, "--model", word_detector, "--workers", 2]

    def writer_of_first_shard():
        with suppress(psutil.NoSuchProcess):
            for worker in job.children():
                if any(file.path.endswith("00000.jsonl.gz") for file in worker.open_files()):
                    return worker
        return None

    with running(*command, "--drop", "machine") as job:
        wait_for(writer_of_first_shard).kill()
        # datatrove's pool waits for a killed worker's task for ever, so the job has to be stopped.
        wait_for((output / "logs/completions/00001").exists)
    assert not (output / "logs/completions/00000").exists()
    finished_at = (output / "kept/00001.jsonl.gz").stat().st_mtime_ns

    with running(*command, "--drop", "machine") as job:
        assert job.wait(120) == 0
    kept, dropped = read_rows(output / "kept"), read_rows(output / "dropped")
    assert sorted(row["id"] for row in kept + dropped) == sorted(ids[0] + ids[1])
    assert all(row["id"].endswith(row["metadata"]["layervote_verdict"]) for row in kept + dropped)
    assert len(dropped) == 300 and all(row["id"].endswith("machine") for row in dropped)
    assert (output / "kept/00001.jsonl.gz").stat().st_mtime_ns == finished_at

    other_job = subprocess.run([sys.executable, *map(str, command)], capture_output=True, text=True)
    assert other_job.returncode == 1 and "other shards, model or settings" in other_job.stderr


@pytest.mark.parametrize("engine", ["auto", "torch"])
def test_dataset_map_in_two_processes_after_the_parent_has_detected(
    word_detector, engine, tmp_path, monkeypatch
):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)  # Thread pools are what a fork breaks.
    (tmp_path / "script.py").write_text(MAP_AFTER_DETECTING)
    texts = [*TEXTS.values(), prose(MACHINE_WORDS, 2000)]
    with running(tmp_path / "script.py", word_detector, engine, *texts) as job:
        direct, mapped = json.loads(job.communicate(timeout=90)[0])
    assert [score > 0.5 for score in direct] == [False, True, True, False, True]
    assert mapped == pytest.approx(direct)
