import json
import re

import pytest
import tiny
from hub_double import running_hub
from huggingface_hub import ModelCard
from processes import WITHOUT_PACKAGE, run_python

from layervote import Detector
from layervote.cli import main
from layervote.training import train

COMPLETE = {
    *("README.md", "layer_norms.svg", "run.json", "config.json", "model.safetensors"),
    *("tokenizer.json", "tokenizer_config.json", "companions.py", "pooling.py", "windows.py"),
    *("configuration_layer_fusion.py", "modeling_layer_fusion.py"),
    *("configuration_windowed.py", "modeling_windowed.py"),
}
TEXTS = ["", "a <s> cat", tiny.prose(tiny.MACHINE_WORDS, 900), tiny.prose(tiny.HUMAN_WORDS, 40)]

PUSH = """
import sys
from transformers import AutoTokenizer, TrainingArguments
from layervote import Detector, XLMRobertaForLayerFusionTokenVoting
from layervote.cli import main
from layervote.training import LayerVoteTrainer

folder, data = sys.argv[1:]
assert main(["publish", "me/published", "--model", folder]) == 0
assert main(["publish", "me/public", "--model", folder, "--public"]) == 0
assert Detector.from_pretrained("me/published", engine="torch").detect([""])[0].score == 0.5
model = XLMRobertaForLayerFusionTokenVoting.from_pretrained(folder)
model.push_to_hub("me/model")
trainer = LayerVoteTrainer(
    model,
    TrainingArguments(folder, max_steps=1, hub_model_id="me/trainer", save_strategy="no"),
    processing_class=AutoTokenizer.from_pretrained(folder),
    train_dataset=[{"input_ids": [0, 5, 2], "labels": 1}],
)
trainer.train()
trainer.push_to_hub()
flags = "--output flagged --max_steps 1 --push_to_hub --hub_model_id me/flag".split()
assert main(["train", "fusion", "--train", data, "--backbone", folder, *flags]) == 0
"""

PULL = """
import json, sys
from transformers import AutoModel, pipeline

texts = json.load(open("texts.json"))
def answers(name):
    return pipeline("text-classification", model=name, trust_remote_code=True)(texts, batch_size=3)

exec(open("snippet.py").read())
model = AutoModel.from_pretrained("me/published", trust_remote_code=True)
model.save_pretrained("again")
model.push_to_hub("me/again")
print(json.dumps([answers(name) for name in ("me/published", "me/model", "again", "me/again")]))
"""


@pytest.fixture(scope="module")
def trained(backbone, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    data = tiny.write_jsonl(folder / "predictions.jsonl", tiny.labelled_rows(64))
    return train("fusion", train=data, output=folder, backbone=backbone, head_learning_rate=0.01)


def test_every_way_to_the_hub_gives_a_repo_that_runs_without_the_package(trained, tmp_path):
    with running_hub() as hub:
        env = {"HF_ENDPOINT": hub.url, "HF_TOKEN": "dummy", "HF_HOME": str(tmp_path / "home")}
        run_python("-c", PUSH, trained, trained / "predictions.jsonl", cwd=tmp_path, **env)
        card = hub.repos["me/model"]["README.md"].decode()
        (tmp_path / "snippet.py").write_text(re.search(r"(?s)```python\n(.*?)```", card)[1])
        (tmp_path / "texts.json").write_text(json.dumps(TEXTS))
        pulled = run_python("-c", WITHOUT_PACKAGE + PULL, cwd=tmp_path, **env)

    assert [repo for repo, private in hub.private.items() if not private] == ["me/public"]
    assert len(hub.repos) == 6
    for repo, files in hub.repos.items():
        assert set(files) == COMPLETE
        assert f'model="{repo}"' in files["README.md"].decode()
        assert not [n for n, data in files.items() if str(tmp_path.parent).encode() in data]
    assert "indexing errors" not in pulled.stderr
    first, *others = json.loads(pulled.stdout.splitlines()[-1])
    assert all(other == first for other in others)
    assert first[0] == {"label": "human", "score": 0.5}
    found = Detector.from_pretrained(trained, engine="torch").detect(TEXTS)
    assert [answer["label"] == "machine" for answer in first] == [d.flagged for d in found]
    assert found[2].flagged and not found[3].flagged


def test_export_gives_a_complete_folder_with_a_valid_card(trained, tmp_path):
    assert main(["export", str(tmp_path / "out"), "--model", str(trained)]) == 0
    assert {path.name for path in (tmp_path / "out").iterdir()} == COMPLETE
    card = ModelCard.load(tmp_path / "out/README.md")
    results = {result.metric_type: result.metric_value for result in card.data.eval_results}
    measured = json.loads((trained / "run.json").read_text())["dev_results"]
    assert results == pytest.approx(measured, abs=1e-4)
    assert "Ben-Fares" in card.text and "| learning_rate | 1e-05 |" in card.text
    assert main(["export", str(tmp_path / "out"), "--model", str(trained)]) == 2


def test_a_missing_token_is_reported_before_any_work(monkeypatch, capsys):
    monkeypatch.setattr("layervote.model_card.publishing.get_token", lambda: None)
    assert main(["publish", "me/x", "--model", "absent"]) == 2
    assert main(["train", "fusion", "--train", "absent", "--output", "x", "--push_to_hub"]) == 2
    assert capsys.readouterr().err.count("needs a Hub token") == 2
