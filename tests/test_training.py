import json
import socket
import sys

import pytest
import tiny
import torch
from processes import run_python
from safetensors.torch import load_file
from transformers import TrainerState

from layervote import Detector
from layervote.cli import main
from layervote.modeling.adapters import apply_difference
from layervote.modeling.errors import UsageError
from layervote.training import LayerVoteTrainer, train, trainer
from layervote.training.data import load_labelled
from layervote.training.models import starting_model
from layervote.training.planning import make_plan
from layervote.training.recipes import DETECTOR
from layervote.training.rounds import AverageRounds
from layervote.training.run_folder import run_id
from layervote.training.splits import hold_out

QUICK = {"bf16": False, "use_cpu": True, "disable_tqdm": True, "learning_rate": 1e-3}


@pytest.fixture
def data(tmp_path):
    return tiny.write_jsonl(tmp_path / "data.jsonl", tiny.labelled_rows(64))


def weights(folder):
    return load_file(folder / "model.safetensors")


def verdicts(folder):
    texts = [tiny.prose(words, 60, seed=-1) for words in (tiny.HUMAN_WORDS, tiny.MACHINE_WORDS)]
    return [
        found.verdict for found in Detector.from_pretrained(folder, engine="torch").detect(texts)
    ]


@pytest.mark.parametrize("recipe", ["fusion", "stylometric", "baseline"])
def test_a_short_run_on_imbalanced_rows_learns(backbone, tmp_path, recipe, caplog):
    data = tiny.write_jsonl(tmp_path / "a.jsonl", tiny.labelled_rows(800, 0.125, 4, words=10))
    call = ["train", recipe, "--train", str(data), "--output", str(tmp_path / "model")]
    flags = ["--backbone", str(backbone), "--learning_rate", "3e-3", "--num_train_epochs", "2"]
    assert main([*call, *flags, "--head-learning-rate", "3e-3"]) == 0
    assert "holding out whole domains (domain" in caplog.text
    assert verdicts(tmp_path / "model") == ["human", "machine"]
    assert json.loads((tmp_path / "model/run.json").read_text())["dev_results"]["accuracy"] > 0.95
    before = (tmp_path / "model/model.safetensors").read_bytes()
    assert main([*call, *flags]) == 2
    assert (tmp_path / "model/model.safetensors").read_bytes() == before


def test_the_layer_vectors_have_their_own_rate(backbone, data, tmp_path):
    train("fusion", train=data, output=tmp_path, backbone=backbone, max_steps=1)
    groups = torch.load(tmp_path / "checkpoint-1/optimizer.pt")["param_groups"]
    assert {(g["initial_lr"], len(g["params"]) == 1) for g in groups} == {
        (1e-5, False),
        (3e-4, True),
    }


@pytest.mark.parametrize(
    ("recipe", "options", "rate"),
    [
        ("fusion", {}, 0.1),
        ("fusion", {"dropout": 0.0}, 0),
        ("stylometric", {"dropout": 0.0}, 0),
        ("baseline", {"dropout": 0.3}, 0.3),
        ("detector", {}, 0),
    ],
)
def test_dropout_is_set_throughout_the_model(backbone, recipe, options, rate):
    plan = make_plan(recipe, {"backbone": backbone} | options)
    model, _ = starting_model(plan, ["human", "machine"], on_cpu=True)
    assert {part.p for part in model.modules() if isinstance(part, torch.nn.Dropout)} == {rate}


@pytest.mark.skipif(sys.platform != "linux", reason="names Linux's loopback interface")
def test_ranks_accumulation_and_one_process_give_the_same_update(backbone, tmp_path):
    start = tmp_path / "start"
    tiny.random_model(backbone)[0].save_pretrained(start)
    rows = [tiny.labelled_rows(16, words=5 + 3 * i)[i] for i in range(16)]
    data = tiny.write_jsonl(tmp_path / "uneven.jsonl", rows)
    # Plain SGD without clipping, since Adam and clipping both hide a gradient's scale.
    flags = f"fusion --train {data} --dev {data} --backbone {start} --max_steps 1 --optim sgd"
    flags += " --max_grad_norm 0 --learning_rate 0.1 --dropout 0 --use_cpu true --bf16 false"

    def call(name, batch):
        return f"{flags} --output {tmp_path / name} --per_device_train_batch_size {batch}".split()

    main(["train", *call("one", 8)])
    main(["train", *call("accumulated", 2), "--gradient_accumulation_steps", "4"])
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    launch = "-m accelerate.commands.launch --multi_gpu --num_processes 2 --main_process_ip "
    launch += f"127.0.0.1 --main_process_port {port} -m layervote.training"
    run_python(*launch.split(), *call("ranks", 4), cwd=tmp_path, GLOO_SOCKET_IFNAME="lo")

    assert json.loads((tmp_path / "ranks/run.json").read_text())["settings"]["world_size"] == 2
    one, before = weights(tmp_path / "one"), weights(start)
    assert max((one[name] - before[name]).abs().max() for name in one) > 1e-3
    for name in ("accumulated", "ranks"):
        torch.testing.assert_close(weights(tmp_path / name), one, atol=1e-6, rtol=0)


@pytest.mark.parametrize("recipe", ["fusion", "detector"])
@pytest.mark.parametrize(
    ("owner", "moment", "call"),
    [
        (LayerVoteTrainer, "training_step", 6),
        (LayerVoteTrainer, "_save_rng_state", 1),
        (LayerVoteTrainer, "_save_optimizer_and_scheduler", 3),
        (trainer, "seal", 2),
        (trainer, "remove_checkpoints", 3),
        (LayerVoteTrainer, "run_record", 1),
    ],
)
def test_a_killed_run_resumes_to_the_same_weights(
    backbone, data, tmp_path, monkeypatch, recipe, owner, moment, call
):
    options = QUICK | {"train": data, "backbone": backbone, "max_steps": 7, "eval_steps": 2}
    # A constant rate shows up a step too many, and the detector's own has two rounds to restore.
    options |= {"save_steps": 2} | ({"lr_scheduler_type": "constant"} if recipe == "fusion" else {})
    train(recipe, output=tmp_path / "whole", **options)
    original, calls = getattr(owner, moment), iter(range(1, 1000))

    def die(*args, **kwargs):
        if next(calls) == call:
            raise KeyboardInterrupt
        return original(*args, **kwargs)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(owner, moment, die)
        train(recipe, output=tmp_path / "killed", **options)
    with pytest.raises(UsageError, match="other data or settings"):
        train(recipe, output=tmp_path / "killed", **options | {"seed": 1})
    train(recipe, output=tmp_path / "killed", **options)
    whole, resumed = weights(tmp_path / "whole"), weights(tmp_path / "killed")
    torch.testing.assert_close(resumed, whole, atol=0, rtol=0)


def test_a_run_is_not_resumed_on_rows_that_would_be_drawn_differently(tmp_path):
    def identity(lang):
        rows = [row | {"lang": lang} for row in tiny.labelled_rows(8)]
        data, labels = load_labelled([tiny.write_jsonl(tmp_path / "a.jsonl", rows)])
        return run_id(DETECTOR, labels, data)

    assert identity("en") == identity("en") != identity("fi")


def test_the_detector_ends_on_the_mean_of_its_two_rounds():
    layer = torch.nn.Linear(1, 1, bias=False)
    optimizer = torch.optim.SGD(layer.parameters(), lr=1, momentum=1e-9)
    torch.nn.init.zeros_(layer.weight)
    for step in range(1, 13):
        layer.weight.grad = -torch.ones(1, 1)
        optimizer.step()
        state = TrainerState(global_step=step, max_steps=12)
        AverageRounds().on_step_end(None, state, None, optimizer=optimizer)
    assert layer.weight.item() == (7 + 12) / 2


def test_the_best_is_saved_and_kept_beside_the_latest(backbone, data, tmp_path, monkeypatch):
    accuracies = iter([0.5, 0.9, 0.6, 0.7])
    monkeypatch.setattr(trainer, "dev_metrics", lambda _: {"accuracy": next(accuracies)})
    output = tmp_path / "model"
    train(
        "fusion", train=data, output=output, backbone=backbone, max_steps=7, eval_steps=2, **QUICK
    )
    assert sorted(p.name for p in output.glob("checkpoint-*")) == ["checkpoint-4", "checkpoint-7"]
    torch.testing.assert_close(weights(output), weights(output / "checkpoint-4"), atol=0, rtol=0)
    assert json.loads((output / "run.json").read_text())["dev_results"] == {"accuracy": 0.9}


def test_training_leaves_no_copy_of_the_texts(backbone, tmp_path):
    rows = [row | {"text": row["text"] + " zebrasecret"} for row in tiny.labelled_rows(40)]
    data, home = tiny.write_jsonl(tmp_path / "data.jsonl", rows), tmp_path / "home"
    home.mkdir()
    places = dict.fromkeys(["HOME", "HF_HOME", "TMPDIR", "LAYERVOTE_CACHE"], str(home))
    call = ["train", "fusion", "--train", data, "--backbone", backbone, "--output", home / "model"]
    run_python("-m", "layervote", *call, "--max_steps", 1, cwd=home, **places)
    files = [path for path in home.rglob("*") if path.is_file()]
    assert len(files) > 10 and not [path for path in files if b"zebrasecret" in path.read_bytes()]


def test_the_detector_recipe_calibrates_and_leaves_a_small_difference(backbone, tmp_path):
    data = tiny.write_jsonl(tmp_path / "a.jsonl", tiny.labelled_rows(700, words=40))
    options = QUICK | {"learning_rate": 1e-2, "head_learning_rate": 1e-2, "max_steps": 30}
    model = tmp_path / "model"
    train("detector", train=data, calibration=data, output=model, backbone=backbone, **options)
    assert Detector.from_pretrained(model).fpr == 0.01
    assert verdicts(model) == ["human", "machine"]
    assembled = apply_difference(backbone, model / "adapter")
    torch.testing.assert_close(assembled.state_dict(), weights(model), atol=0, rtol=0)

    further = train("fusion", train=data, output=tmp_path / "further", backbone=model, max_steps=1)
    assert Detector.from_pretrained(further).fpr is None
    assert verdicts(further) == ["human", "machine"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda row: {"text": row["text"]}, "row 1: there is no column 'label'"),
        (lambda row: row | {"label": "robot" if row["id"] == 4 else 0}, "row 5: unknown label"),
        (lambda row: row | {"label": "Human"}, "single class, human"),
    ],
)
def test_bad_data_is_refused_before_the_model_loads(tmp_path, change, message):
    data = tiny.write_jsonl(tmp_path / "a.jsonl", map(change, tiny.labelled_rows(8)))
    with pytest.raises(UsageError, match=message):
        train("fusion", train=data, output=tmp_path / "model", backbone=tmp_path / "absent")
    assert not (tmp_path / "model").exists()


@pytest.mark.parametrize(
    ("recipe", "options", "message"),
    [
        ("fusion", {"use_features": False}, "for stylometric only"),
        ("baseline", {"token_labelling": False}, "for fusion and detector only"),
        ("fusion", {"window_size": 2}, "must be 3 or more"),
        ("fusion", {"dropout": 1.0}, "from 0 to under 1"),
        ("baseline", {"layers": 99}, "cannot be cut to 99"),
        ("baseline", {"dev": "spans.jsonl"}, "which baseline cannot find"),
    ],
)
def test_what_a_recipe_cannot_do_is_refused(
    backbone, data, tmp_path, monkeypatch, recipe, options, message
):
    monkeypatch.chdir(tmp_path)
    tiny.write_jsonl(tmp_path / "spans.jsonl", [{"text": "cat delve", "machine_spans": [[4, 9]]}])
    with pytest.raises(UsageError, match=message):
        train(recipe, train=data, output=tmp_path / "model", backbone=backbone, **options)


def test_a_users_files_in_the_output_folder_are_safe(backbone, data, tmp_path):
    (tmp_path / "README.md").write_text("mine")
    with pytest.raises(UsageError, match="README.md would be replaced"):
        train("fusion", train=data, output=tmp_path, backbone=backbone)
    assert (tmp_path / "README.md").read_text() == "mine"


def test_labels_are_ids_or_names_in_any_case(tmp_path):
    (tmp_path / "a.csv").write_text("Text;Label\na;HUMAN\nb; Machine\nc;0\nd;1.0\n")
    assert load_labelled([tmp_path / "a.csv"])[0]["label"][:] == [0, 1, 0, 1]


@pytest.mark.parametrize(("domains", "unit"), [(5, "source"), (2, "source"), (1, "group")])
def test_held_out_texts_share_no_unit_with_training(tmp_path, domains, unit):
    data, _ = load_labelled(
        [tiny.write_jsonl(tmp_path / "a.jsonl", tiny.labelled_rows(90, 0.25, domains))]
    )
    for seed in range(5):
        kept, dev, _ = hold_out(data, seed)
        assert not set(kept[unit]) & set(dev[unit]) and not set(kept["group"]) & set(dev["group"])
        assert set(kept["label"]) == set(dev["label"]) == {0, 1}


def test_overwrite_trains_a_finished_run_again(backbone, data, tmp_path):
    options = QUICK | {
        "train": data,
        "backbone": backbone,
        "max_steps": 2,
        "output": tmp_path / "m",
    }
    train("fusion", **options)
    first = (tmp_path / "m/checkpoint-2/model.safetensors").stat().st_mtime_ns
    train("fusion", overwrite=True, **options)
    assert (tmp_path / "m/checkpoint-2/model.safetensors").stat().st_mtime_ns > first


def test_blank_rows_are_passed_over_and_group_zero_is_a_group(tmp_path):
    rows = [{"text": "a", "label": 0, "group": 0}, {"text": ""}, {"text": "b", "label": 1}]
    assert load_labelled([tiny.write_jsonl(tmp_path / "a.jsonl", rows)])[0]["group"][:] == ["0", ""]
