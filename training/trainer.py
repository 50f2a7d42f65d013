"""A `Trainer` with the recipes' optimizers, checkpoints that survive a kill, and safe pushes."""

import copy
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from peft import PeftModel
from transformers import Trainer, TrainerCallback
from transformers.trainer import TRAINING_ARGS_NAME

from layervote.model_card.publishing import hub_errors, publish_model, require_token
from layervote.modeling.adapters import HEADS
from layervote.modeling.backbones import tokenizer_files
from layervote.modeling.companions import TravelsWithCompanions
from layervote.training.checkpoints import remove_checkpoints, seal
from layervote.training.examples import collate
from layervote.training.metrics import DetectionMetric
from layervote.training.optimizer import MuonAndAdamW
from layervote.training.rounds import AverageRounds, rate_share, second_round_start

REPORTED_ARGUMENTS = (
    "learning_rate",
    "weight_decay",
    "warmup_steps",
    "per_device_train_batch_size",
    "gradient_accumulation_steps",
    "world_size",
    "bf16",
    "seed",
)


class EvaluateLastStep(TrainerCallback):
    """Without this, a run shorter than `eval_steps` would have no best checkpoint."""

    def __init__(self, has_dev: bool) -> None:
        self.has_dev = has_dev

    def on_step_end(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        if state.global_step >= state.max_steps:
            control.should_evaluate = self.has_dev
            control.should_save = args.save_strategy != "no"


class LayerVoteTrainer(Trainer):
    """Trains on rows of `input_ids` and `labels`, and keeps the best and the latest checkpoint.

    Args:
        head_learning_rate: For the layer vectors. None gives them the encoder's rate.
        muon: Train the encoder, which must be an adapter's matrices alone, with Muon.
        two_rounds: Run a linear schedule twice and average the results, as `detector` does.
        facts: What the model card should say of the run, beyond what the trainer can see.
    """

    def __init__(
        self,
        model: Any,
        args: Any,
        *,
        processing_class: Any,
        head_learning_rate: float | None = 3e-4,
        muon: bool = False,
        two_rounds: bool = False,
        facts: dict[str, Any] | None = None,
        **kwargs: Any,
    ) -> None:
        self.head_learning_rate, self.muon, self.facts = head_learning_rate, muon, facts or {}
        self.two_rounds = two_rounds
        model.config.calibration = None
        # Stock pushes and rotation would act on checkpoints that are not yet whole.
        args.hub_strategy, args.save_total_limit = "end", None
        args.hub_private_repo = args.hub_private_repo is not False
        if args.push_to_hub:
            require_token(args.hub_token)
        kwargs.setdefault("data_collator", partial(collate, pad_id=processing_class.pad_token_id))
        kwargs.setdefault("compute_metrics", dev_metrics)
        super().__init__(model, args, processing_class=processing_class, **kwargs)
        self.add_callback(EvaluateLastStep(self.eval_dataset is not None))
        if self.two_rounds:
            self.add_callback(AverageRounds())

    def create_optimizer(self, model: Any = None) -> torch.optim.Optimizer:
        if self.optimizer is None and self.head_learning_rate is not None:  # type: ignore[has-type]
            model = self.model if model is None else model
            trained = {name: p for name, p in model.named_parameters() if p.requires_grad}
            head = {name for name in trained if set(name.split(".")) & set(HEADS)}
            decayed = set(self.get_decay_parameter_names(model))
            groups = [
                {"params": parameters, "lr": rate, "weight_decay": decay}
                for names, rate, decay in (
                    (decayed - head, self.args.learning_rate, self.args.weight_decay),
                    (head, self.head_learning_rate, self.args.weight_decay),
                    (trained.keys() - decayed - head, self.args.learning_rate, 0.0),
                )
                if (parameters := [p for name, p in trained.items() if name in names])
            ]
            kind, options = self.get_optimizer_cls_and_kwargs(self.args, model)
            if self.muon:
                kind, options = (
                    MuonAndAdamW,
                    {"betas": (self.args.adam_beta1, self.args.adam_beta2)},
                )
            self.optimizer = kind(groups, **options)
        return super().create_optimizer(model)

    def create_scheduler(self, num_training_steps: int, optimizer: Any = None) -> Any:
        if self.lr_scheduler is None and self.two_rounds:  # type: ignore[has-type]
            self.lr_scheduler = torch.optim.lr_scheduler.LambdaLR(
                optimizer or self.optimizer,
                lambda step: rate_share(step, num_training_steps, self.args),
            )
        return super().create_scheduler(num_training_steps, optimizer)

    def run_record(self) -> dict[str, Any]:
        """The facts that the model card is written from. They hold no text and no path."""
        state = self.state
        kept_step = state.best_global_step if self.args.load_best_model_at_end else None
        kept_step = kept_step or state.global_step
        logged = {k: v for e in state.log_history if e["step"] == kept_step for k, v in e.items()}
        settings = {name: getattr(self.args, name) for name in REPORTED_ARGUMENTS}
        settings |= {"head_learning_rate": self.head_learning_rate, "steps": state.global_step}
        settings["optimizer"] = "muon" if self.muon else self.args.optim.value
        settings["kept_step"] = kept_step
        if self.two_rounds:
            settings["kept_step"] = f"the mean of {second_round_start(kept_step)} and {kept_step}"
        return self.facts | {
            "settings": self.facts.get("settings", {}) | settings,
            "dev_results": {
                name: logged[f"eval_{name}"]
                for name in ("accuracy", "macro_f1", "auroc")
                if f"eval_{name}" in logged
            },
        }

    def push_to_hub(
        self,
        commit_message: str | None = "End of training",
        blocking: bool = True,
        token: str | None = None,
        revision: str | None = None,
        private: bool | None = None,
        **kwargs: Any,
    ) -> Any:
        """Upload the model, tokenizer, code and card, and nothing else in the output folder."""
        if not self.is_world_process_zero():
            return None
        model = self.accelerator.unwrap_model(self.model)
        if isinstance(model, PeftModel):
            model = copy.deepcopy(model).merge_and_unload()
        return publish_model(
            model,
            self.processing_class,
            self.run_record(),
            self.args.hub_model_id or Path(self.args.output_dir).resolve().name,
            private=self.args.hub_private_repo if private is None else private,
            token=token or self.args.hub_token,
            revision=revision or self.args.hub_revision,
            commit_message=commit_message,
        )

    def init_hf_repo(self, *args: Any, **kwargs: Any) -> None:
        with hub_errors(self.args.hub_model_id or "the Hub"):
            super().init_hf_repo(*args, **kwargs)

    def _run_epoch(self, *args: Any, **kwargs: Any) -> None:
        # Trainer looks only after a step, so a run resumed at its end would take one more.
        if self.state.global_step < self.state.max_steps:
            super()._run_epoch(*args, **kwargs)

    def _save(self, output_dir: str | None = None, state_dict: Any = None) -> None:
        if isinstance(self.model, TravelsWithCompanions):
            # The card that it was loaded with describes the weights as they were.
            self.model.companions = tokenizer_files(self.processing_class)
        super()._save(output_dir, state_dict)
        # A pickle, and one that can hold the Hub token.
        Path(output_dir or self.args.output_dir, TRAINING_ARGS_NAME).unlink(missing_ok=True)

    def _save_checkpoint(self, model: Any, trial: Any) -> None:
        super()._save_checkpoint(model, trial)
        self.accelerator.wait_for_everyone()
        if self.args.should_save:
            output = Path(self._get_output_dir(trial))
            latest = f"checkpoint-{self.state.global_step}"
            seal(output / latest)
            remove_checkpoints(output, keep=(latest, f"checkpoint-{self.state.best_global_step}"))
        self.accelerator.wait_for_everyone()


def dev_metrics(prediction: Any) -> dict[str, float]:
    logits, labels = prediction.predictions, prediction.label_ids
    if labels.ndim == 2:  # With a label a token, a text belongs to the class of most of them.
        labels = np.array([np.bincount(row[row >= 0], minlength=1).argmax() for row in labels])
    scores = 1 - torch.as_tensor(logits).double().softmax(1)[:, 0].numpy()
    return DetectionMetric().compute(references=labels, predictions=logits.argmax(1), scores=scores)
