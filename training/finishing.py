"""Turn a trained model into the finished folder."""

import logging
import shutil
from pathlib import Path

from peft import PeftModel

from layervote.model_card.folder import move_model, write_model
from layervote.modeling.adapters import save_adapter
from layervote.modeling.detection import DEFAULT_RATE
from layervote.modeling.pooling import Calibration
from layervote.training.calibration import calibrate_in_place
from layervote.training.human_texts import HumanTexts
from layervote.training.thresholds import TooFewTexts
from layervote.training.trainer import LayerVoteTrainer

logger = logging.getLogger(__name__)


def finish(
    trainer: LayerVoteTrainer, output: Path, humans: HumanTexts | None, previous: Calibration | None
) -> None:
    """Write the model aside, calibrate it on `humans` if they suffice, and move it in."""
    staging = output / ".unfinished"
    shutil.rmtree(staging, ignore_errors=True)
    model, record = trainer.accelerator.unwrap_model(trainer.model, False), trainer.run_record()
    if isinstance(model, PeftModel):
        save_adapter(model, staging / "adapter", record["backbone"])
        model = model.merge_and_unload()
    write_model(model, trainer.processing_class, record, staging)
    if humans is not None:
        calibrate_if_possible(staging, humans, previous)
    if (staging / "adapter").exists():
        for name in ("config.json", "run.json"):
            shutil.copy(staging / name, staging / "adapter")

    shutil.rmtree(output / "adapter", ignore_errors=True)
    move_model(staging, output)
    staging.rmdir()
    logger.info("Saved the model in %s.", output)


def calibrate_if_possible(folder: Path, humans: HumanTexts, previous: Calibration | None) -> None:
    try:
        calibrate_in_place(folder, humans, DEFAULT_RATE, previous)
    except TooFewTexts as error:
        logger.warning("%s The model is left uncalibrated: see `layervote calibrate`.", error)
