from pathlib import Path

import tiny
from hub_double import running_hub
from processes import run_python

EXAMPLES = Path(__file__).parents[1] / "examples"


def test_train_push_load_and_run(word_detector, tmp_path):
    data = tiny.write_jsonl(tmp_path / "texts.jsonl", tiny.labelled_rows(40))
    text = tiny.prose(tiny.MACHINE_WORDS, 40)
    with running_hub() as hub:
        env = {"HF_ENDPOINT": hub.url, "HF_TOKEN": "dummy", "HF_HOME": str(tmp_path / "home")}

        def run(name, *arguments):
            return run_python(EXAMPLES / name, *arguments, cwd=tmp_path, **env).stdout

        run("train_and_push.py", data, "out", "--backbone", word_detector, "--push", "me/mine")
        assert "'label': 'machine'" in run("run_pipeline.py", "me/mine", text)
        assert run("load_model.py", "me/mine", text).splitlines()[-1] == "machine"
