"""The model card, from a model's config and the record of its run."""

from pathlib import Path
from typing import Any

from huggingface_hub import EvalResult, ModelCardData
from jinja2 import Environment, FileSystemLoader

from layervote.modeling.folders import STYLOMETRIC_MODEL_TYPE, VOTING_MODEL_TYPE, read_settings

# What the usage snippet loads until the model has a name on the Hub.
THIS_FOLDER = "."
TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"),
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)


def render_card(folder: Path, record: dict[str, Any], repo_id: str) -> str:
    settings = read_settings(folder)
    name = "layervote detector" if repo_id == THIS_FOLDER else repo_id.rpartition("/")[2]
    dev_name = record.get("dev", {}).get("name", "dev")
    measured = [(dev_name, record.get("dev_results", {}))]
    if evaluations := record.get("evaluations"):
        measured = [(entry["data"], entry["overall"]["figures"]) for entry in evaluations]
    results = [
        EvalResult(
            task_type="text-classification",
            dataset_type=data,
            dataset_name=data,
            metric_type=metric,
            metric_value=round(value, 4),
        )
        for data, figures in measured
        for metric, value in figures.items()
    ]
    metadata = ModelCardData(
        model_name=name,
        library_name="transformers",
        pipeline_tag="text-classification",
        tags=["layervote", "machine-generated-text-detection"],
        license=record.get("license"),
        base_model=record["backbone"] if record.get("backbone_on_hub") else None,
        # The Hub refuses a card whose languages are not ISO codes.
        language=[c for c in record.get("languages", []) if c.islower() and len(c) in (2, 3)]
        or None,
        eval_results=results or None,
    )
    return TEMPLATES.get_template("card.md").render(
        metadata=metadata.to_yaml(),
        name=name,
        repo_id=repo_id,
        config=settings,
        is_voting=settings.model_type == VOTING_MODEL_TYPE,
        is_stylometric=settings.model_type == STYLOMETRIC_MODEL_TYPE,
        run=record,
    )
