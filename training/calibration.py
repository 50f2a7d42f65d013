"""Give a model folder thresholds that were fitted to human texts."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from layervote.model_card.folder import export, read_record, write_card
from layervote.modeling.detection import DEFAULT_RATE
from layervote.modeling.detector import Detector
from layervote.modeling.errors import UsageError
from layervote.modeling.folders import read_settings
from layervote.modeling.pooling import Calibration
from layervote.modeling.voting_detector import VotingDetector
from layervote.training.fitting import RATES, fit_calibration
from layervote.training.human_texts import HumanTexts, read_human_texts
from layervote.training.thresholds import require_texts


def calibrate(
    data: str | Path | Iterable[str],
    output: str | Path,
    model: str | Path | None = None,
    fpr: float = DEFAULT_RATE,
    text_column: str | None = None,
    label_column: str = "label",
    **engine_options: Any,
) -> Path:
    """Save to `output` a copy of the model, calibrated on a table or a list of human texts."""
    if not 0 < fpr <= RATES[-1]:
        raise UsageError(f"The false-positive rate must be above 0 and at most {RATES[-1]}.")
    if isinstance(data, str | Path):
        humans = read_human_texts(data, text_column, label_column)
    else:
        humans = dict.fromkeys(data, "")
    require_texts(len(humans), fpr)
    return export(output, model, lambda f: calibrate_in_place(f, humans, fpr, **engine_options))


def calibrate_in_place(
    folder: Path,
    humans: HumanTexts,
    fpr: float,
    previous: Calibration | None = None,
    **engine_options: Any,
) -> None:
    """`previous` holds the thresholds from before a training run cleared them."""
    require_texts(len(humans), fpr)
    config = json.loads((folder / "config.json").read_bytes())
    detector = Detector.from_pretrained(folder, **engine_options)
    if not isinstance(detector, VotingDetector) or len(read_settings(folder).labels) != 2:
        raise UsageError("Only a voting model with two labels can be calibrated.")
    detector.calibration = detector.calibration or previous
    config["calibration"] = asdict(fit_calibration(detector, humans, fpr))
    (folder / "config.json").write_text(json.dumps(config, indent=2), encoding="utf-8")
    # Results that were measured at other thresholds no longer hold.
    write_card(folder, {k: v for k, v in read_record(folder).items() if k != "evaluations"})
