import numpy as np
import pytest
import tiny
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification, XLMRobertaModel

from layervote import XLMRobertaForLayerFusionTokenVoting
from layervote.modeling.backbones import from_backbone
from layervote.modeling.errors import UsageError
from layervote.modeling.windows import BATCH_TOKENS, batch_by_length, cut_windows

TEXTS = ["cat delve rain", tiny.prose(tiny.HUMAN_WORDS + tiny.MACHINE_WORDS, 30)]
LONG = tiny.prose(tiny.HUMAN_WORDS + tiny.MACHINE_WORDS, 400)


def run(model, tokenizer, texts, **extra):
    with torch.no_grad():
        return model(**tokenizer(texts, padding=True, return_tensors="pt"), **extra)


def plain_scores(backbone, model, ids):
    """The paper's sum, from a stock encoder and loops."""
    encoder = XLMRobertaModel.from_pretrained(backbone)
    with torch.no_grad():
        states = [s[0].numpy() for s in encoder(ids, output_hidden_states=True).hidden_states]
    vectors = model.fusion.weight.detach().numpy()
    states = states if model.config.layer_fusion else states[-1:]
    assert len(states) == len(vectors)
    places = range(1, ids.shape[1] - 1)
    if not model.config.token_labelling:
        places = [0] * len(places)
    return np.array([sum(v @ s[t] for v, s in zip(vectors, states, strict=True)) for t in places])


@pytest.mark.parametrize("layer_fusion", [True, False])
@pytest.mark.parametrize("token_labelling", [True, False])
def test_scores_loss_and_vote_are_the_papers(backbone, layer_fusion, token_labelling):
    model, tokenizer = tiny.random_model(
        backbone, layer_fusion=layer_fusion, token_labelling=token_labelling
    )
    output = run(model, tokenizer, TEXTS, labels=torch.tensor([0, 1]))
    losses = []
    for label, text in enumerate(TEXTS):
        scores = plain_scores(backbone, model, tokenizer(text, return_tensors="pt").input_ids)[:, 0]
        chance = 1 / (1 + np.exp(-scores))
        losses.append(-np.log(chance if label else 1 - chance).mean())
        share = (chance > 0.5).mean() if token_labelling else chance[0]
        ours = output.token_logits[label][output.token_mask[label]]
        np.testing.assert_allclose(ours, scores, atol=1e-4)
        assert output.logits[label].softmax(0)[1] == pytest.approx(share, abs=1e-4)
    assert output.loss == pytest.approx(np.mean(losses), abs=1e-4)


def test_more_labels_take_a_softmax_and_the_plurality(backbone):
    model, tokenizer = tiny.random_model(backbone, id2label=dict(enumerate("abc")))
    ids = tokenizer(TEXTS[1], return_tensors="pt").input_ids
    scores = plain_scores(backbone, model, ids)
    labels = torch.arange(ids.shape[1])[None] % 3
    labels[0, 5:] = -100
    output = run(model, tokenizer, TEXTS[1:], labels=labels)
    chances = np.exp(scores) / np.exp(scores).sum(1, keepdims=True)
    expected = np.mean([-np.log(chances[t - 1, t % 3]) for t in range(1, 5)])
    assert output.loss == pytest.approx(expected, abs=1e-4)
    votes = np.bincount(scores.argmax(1), minlength=3) / len(scores)
    np.testing.assert_allclose(output.logits[0].softmax(0), votes, atol=1e-4)


@pytest.mark.parametrize("side", ["left", "right"])
def test_a_score_depends_on_neither_batch_nor_padding(backbone, side):
    model, tokenizer = tiny.random_model(backbone)
    tokenizer.padding_side = side
    texts = [*TEXTS, LONG, "", "a <s> b </s> c <pad> <mask>"]
    together = run(model, tokenizer, texts)
    for index, text in enumerate(texts):
        alone = run(model, tokenizer, [text])
        ours = together.token_logits[index][together.token_mask[index]]
        torch.testing.assert_close(ours, alone.token_logits[alone.token_mask], atol=1e-4, rtol=0)
        torch.testing.assert_close(together.logits[index], alone.logits[0])


def test_literal_special_tokens_are_ordinary_text(backbone):
    _, tokenizer = from_backbone(backbone)
    ids = tokenizer("a <s> b</s> c <pad><mask> <unk>", add_special_tokens=False).input_ids
    assert not set(ids) & set(tokenizer.all_special_ids)


def test_all_of_a_long_text_is_read_unless_switched_off(backbone):
    model, tokenizer = tiny.random_model(backbone)
    assert run(model, tokenizer, [LONG]).token_mask.sum() == len(tokenizer.tokenize(LONG)) > 400
    model.config.read_whole_text = False
    assert run(model, tokenizer, [LONG]).token_mask.sum() == 62


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
def test_empty_text_is_undecided_and_half_precision_is_finite(backbone, tmp_path, dtype):
    model, tokenizer = tiny.random_model(backbone)
    model.save_pretrained(tmp_path)
    model = XLMRobertaForLayerFusionTokenVoting.from_pretrained(tmp_path, dtype=dtype)
    output = run(model, tokenizer, ["", " \n", LONG], labels=torch.tensor([0, 1, 1]))
    assert output.logits[:2].softmax(1).tolist() == [[0.5, 0.5]] * 2
    assert output.logits.isfinite().all() and output.loss.isfinite()
    assert model.fusion.weight.dtype == torch.float32


def test_auto_classes_open_a_saved_model(word_detector):
    assert AutoConfig.from_pretrained(word_detector).id2label == {0: "human", 1: "machine"}
    for auto in (AutoModel, AutoModelForSequenceClassification):
        assert type(auto.from_pretrained(word_detector)) is XLMRobertaForLayerFusionTokenVoting


def test_a_cut_backbone_keeps_its_first_layers(backbone):
    model, _ = from_backbone(backbone, layers=1)
    stored = load_file(backbone / "model.safetensors")
    assert len(model.roberta.encoder.layer) == 1 and len(model.fusion.weight) == 2
    assert all(torch.equal(w, stored[name]) for name, w in model.roberta.state_dict().items())
    with pytest.raises(UsageError, match="has 2 layers"):
        from_backbone(backbone, layers=3)


def test_a_backbone_with_missing_weights_is_refused(tmp_path):
    weights = load_file(tiny.save_backbone(tmp_path) / "model.safetensors")
    kept = {name: w.clone() for name, w in weights.items() if "layer.1" not in name}
    del weights
    save_file(kept, tmp_path / "model.safetensors")
    with pytest.raises(UsageError, match="lacks encoder weights"):
        from_backbone(tmp_path)


def test_any_training_step_clears_the_calibration(word_detector):
    model = XLMRobertaForLayerFusionTokenVoting.from_pretrained(word_detector).train()
    model.companions["run.json"] = b"{}"
    assert model.config.calibration
    model(torch.tensor([[0, 5, 2]]), labels=torch.tensor([1]))
    assert model.config.calibration is None and "run.json" not in model.companions


def test_windows_and_batches_hold_every_token_once(backbone):
    config, rng = from_backbone(backbone)[0].config, np.random.default_rng(0)
    windows = []
    for length in rng.integers(1, 900, 60):
        ids = rng.integers(5, 99, length)
        cut = cut_windows(ids, config)
        assert np.concatenate([window[1:-1] for window in cut]).tolist() == ids.tolist()
        assert max(map(len, cut)) <= min(config.window_size, min(map(len, cut)) + 1)
        windows += cut
    batches = list(batch_by_length(windows))
    assert sorted(sum(batches, [])) == list(range(len(windows)))
    assert all(len(b) * max(len(windows[i]) for i in b) <= BATCH_TOKENS for b in batches)
