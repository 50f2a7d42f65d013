import numpy as np
import pytest
import tiny
from processes import run_python

from layervote import Detector
from layervote.modeling.errors import UsageError

pytest.importorskip("layervote.modeling.engines.openvino_runtime")

from layervote.modeling.engines import openvino_build, quantization  # noqa: E402
from layervote.modeling.engines.openvino_engine import OpenVinoEngine  # noqa: E402

TEXTS = [tiny.prose(tiny.HUMAN_WORDS + tiny.MACHINE_WORDS, 7 * n, n) for n in range(1, 25)]


def saved(backbone, folder, **settings):
    tiny.random_model(backbone, **settings)[0].save_pretrained(folder)
    return folder


@pytest.mark.parametrize(
    "settings",
    [{}, {"layer_fusion": False, "token_labelling": False}, {"id2label": dict(enumerate("abc"))}],
)
def test_every_precision_follows_pytorch(backbone, tmp_path, settings):
    fast = Detector.from_pretrained(saved(backbone, tmp_path, **settings), engine="openvino")
    exact = Detector.from_pretrained(tmp_path, engine="torch")
    expected = np.concatenate([reading.scores for reading in exact.read(TEXTS)])
    errors = {}
    for precision in ("f32", "int8+f32"):
        engine = OpenVinoEngine(fast.engine.folder, precision, threads=1)
        readings = fast._score(engine, ((r.text, r.tokens) for r in exact.read(TEXTS)))
        errors[precision] = np.abs(np.concatenate([r.scores for r in readings]) - expected).mean()
    assert errors["f32"] < 1e-5 < errors["int8+f32"] < 0.02
    assert [d.verdict for d in fast.detect(TEXTS)] == [d.verdict for d in exact.detect(TEXTS)]


def test_an_engine_that_disagrees_is_not_used(backbone, tmp_path, monkeypatch):
    monkeypatch.setattr(
        quantization, "_constant", lambda v: quantization.ops.constant(np.float32(v) + 3)
    )
    monkeypatch.setattr(openvino_build, "RECHECK_COST", -1e6)  # It would win if it were timed.
    detector = Detector.from_pretrained(saved(backbone, tmp_path, window_size=40))
    assert "int8" not in detector.engine.name

    monkeypatch.setattr(openvino_build, "measure_tolerance", lambda *_: None)
    folder = saved(backbone, tmp_path, window_size=41)
    assert Detector.from_pretrained(folder, device="cpu").engine.name == "torch cpu float32"
    with pytest.raises(UsageError, match="disagrees"):
        Detector.from_pretrained(folder, engine="openvino").detect(["cat"])


def test_changed_weights_get_a_new_engine(backbone, tmp_path):
    model, _ = tiny.random_model(backbone)
    model.save_pretrained(tmp_path)
    before = Detector.from_pretrained(tmp_path).detect(TEXTS[-1])[0].score
    model.fusion.weight.data *= -1
    model.save_pretrained(tmp_path)
    after = Detector.from_pretrained(tmp_path).detect(TEXTS[-1])[0].score
    assert after == pytest.approx(1 - before, abs=0.02) and abs(before - 0.5) > 0.03


WATCHED = """
import sys
def watch(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "os.fork", "subprocess.Popen"):
        print("left the process:", event, arguments)
sys.addaudithook(watch)
from layervote import Detector
print(Detector.from_pretrained(sys.argv[1], device="cpu").detect(["cat"])[0].verdict)
print([name for name in ("torch", "transformers", "openvino_telemetry") if sys.modules.get(name)])
"""


def test_a_cached_engine_needs_no_torch_and_sends_nothing(word_detector, tmp_path):
    Detector.from_pretrained(word_detector, device="cpu").detect(["cat"])
    assert run_python("-c", WATCHED, word_detector, cwd=tmp_path).stdout == "too_short\n[]\n"
