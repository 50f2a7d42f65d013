"""The runs of each study. Whatever has finished is kept, and not run again."""

import json
import random
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from sklearn.model_selection import GroupKFold
from studies import Results, Variant

from layervote import Detector, cli
from layervote.modeling.cache import content_digest
from layervote.modeling.errors import UsageError
from layervote.training import evaluate
from layervote.training.checkpoints import remove_checkpoints
from layervote.training.columns import text_field
from layervote.training.data import read_rows


class Runner:
    def __init__(self, folder: Path, training_flags: Sequence[str]) -> None:
        self.folder, self.training_flags = folder, training_flags

    def model(self, variant: Variant, seed: int, fold: int | None = None) -> Path:
        suffix = "" if fold is None else f"-fold{fold}"
        return self.folder / f"{variant.name.replace(' ', '-')}-seed{seed}{suffix}"

    def compare(
        self, study: Sequence[Variant], files: Sequence[str], test_texts: int | None, seeds: int
    ) -> Results:
        self._claim(files, test_texts=test_texts)
        train, test, *dev = files
        rows = [row.fields for row in read_rows(test)]
        chosen = random.Random(0).sample(rows, min(test_texts or len(rows), len(rows)))
        sample = _write_rows(self.folder / "test.jsonl", chosen)
        data_flags = ["--train", train, *(["--dev", *dev] if dev else [])]
        results: Results = {variant.name: [] for variant in study}
        for seed in range(seeds):
            for variant in study:
                folder = self.model(variant, seed)
                if not (measured := folder.with_suffix(".json")).exists():
                    detector = self._trained(variant, folder, seed, data_flags)
                    _write_rows(measured, [evaluate(sample, detector)["overall"]])
                results[variant.name].append(json.loads(measured.read_bytes()))
        return results

    def cross_validate(
        self, study: Sequence[Variant], data: str, folds: int, seeds: int
    ) -> Results:
        """Each text is predicted once, by a model that saw nothing of its group."""
        rows = list(read_rows(data))
        groups = [text_field(row.fields, "group") for row in rows]
        self._claim([data], folds=folds)
        results: Results = {variant.name: [] for variant in study}
        for seed in range(seeds):
            for variant in study:
                lines = ""
                for fold, (seen, held) in enumerate(GroupKFold(folds).split(rows, groups=groups)):
                    folder = self.model(variant, seed, fold)
                    if not (predicted := folder.with_suffix(".jsonl")).exists():
                        train = self.folder / "train.jsonl"
                        _write_rows(train, (rows[index].fields for index in seen))
                        detector = self._trained(variant, folder, seed, ["--train", str(train)])
                        found = zip(held, detector.detect(rows[i].text for i in held), strict=True)
                        points = ({"id": rows[i].id, "label": d.change_point} for i, d in found)
                        _write_rows(predicted, points)
                    lines += predicted.read_text("utf-8")
                (pooled := self.model(variant, seed).with_suffix(".jsonl")).write_text(lines)
                results[variant.name].append(evaluate(data, pooled)["overall"])
        return results

    def _trained(
        self, variant: Variant, folder: Path, seed: int, data_flags: Sequence[str]
    ) -> Detector:
        if not (folder / "config.json").exists():
            call = ["train", *variant.command.split(), *data_flags, *self.training_flags]
            if status := cli.main([*call, "--seed", str(seed), "--output", str(folder)]):
                raise SystemExit(status)
        remove_checkpoints(folder)
        # As in the papers: float32, and no calibration.
        return Detector.from_pretrained(folder, engine="torch")

    def _claim(self, files: Sequence[str], **settings: Any) -> None:
        """Results of other data or another budget must not end up in one table."""
        if any(self.folder.resolve() in Path(file).resolve().parents for file in files):
            raise UsageError(f"{self.folder} gets written over, so it cannot hold the data.")
        settings["training"] = list(self.training_flags)
        settings["files"] = [content_digest([Path(f)]) if Path(f).is_file() else f for f in files]
        record = self.folder / "settings.json"
        # A run that failed at its start has left nothing to mix up.
        has_runs = any(any(self.folder.glob(f"*-seed*{kept}")) for kept in (".json*", "/[!.]*"))
        if has_runs and json.loads(record.read_bytes()) != settings:
            raise UsageError(f"{self.folder} holds runs with other settings or data: see {record}.")
        self.folder.mkdir(parents=True, exist_ok=True)
        _write_rows(record, [settings])


def _write_rows(path: Path, rows: Iterable[dict[str, Any]]) -> Path:
    draft = path.with_name(f".{path.name}")
    draft.write_text("".join(json.dumps(row, default=str) + "\n" for row in rows))
    return draft.replace(path)
