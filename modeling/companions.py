"""Keep a model's tokenizer and card with it when it is saved or pushed."""

import re
from pathlib import Path
from typing import Any, Self

from transformers import PreTrainedModel
from transformers.utils import cached_file

TOKENIZER_FILES = ("tokenizer.json", "tokenizer_config.json")
CARD_FILES = ("README.md", "layer_norms.svg", "run.json")
USAGE_MODEL_NAME = rb'(, model="|detect --model )[^"\s]+'
# For weights that have been trained since they were loaded.
PLAIN_CARD = b"""---
library_name: transformers
pipeline_tag: text-classification
tags: [layervote]
---

A detector of machine-generated text, made with layervote. No results are claimed for these weights.
A flag is not proof: do not judge a person by it.

```python
from transformers import pipeline

detect = pipeline("text-classification", model=".", trust_remote_code=True)
print(detect("Put the text to check here."))
```
"""
HUB_OPTIONS = ("cache_dir", "local_files_only", "revision", "subfolder", "token")


class TravelsWithCompanions(PreTrainedModel):
    """Remembers the files that came with the weights, and writes them out again."""

    companions: dict[str, bytes] = {}

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> Self:
        options = {name: kwargs[name] for name in HUB_OPTIONS if name in kwargs}
        loaded = super().from_pretrained(pretrained_model_name_or_path, *args, **kwargs)
        model = loaded[0] if isinstance(loaded, tuple) else loaded

        def read(name: str) -> bytes:
            path = cached_file(
                pretrained_model_name_or_path,
                name,
                _raise_exceptions_for_missing_entries=False,
                _raise_exceptions_for_connection_errors=False,
                **options,
            )
            return Path(path).read_bytes() if path else b""

        # A plain encoder's card and tokenizer describe another model.
        if pretrained_model_name_or_path and cls.__name__.encode() in read("config.json"):
            model.companions = {n: data for n in TOKENIZER_FILES + CARD_FILES if (data := read(n))}
        return loaded

    def save_pretrained(self, save_directory: str | Path, *args: Any, **kwargs: Any) -> None:
        if kwargs.get("push_to_hub"):
            raise ValueError("Save first, then call push_to_hub, which uploads a complete repo.")
        super().save_pretrained(save_directory, *args, **kwargs)
        if kwargs.get("is_main_process", True):
            for name, data in self.companions.items():
                Path(save_directory, name).write_bytes(data)

    def push_to_hub(self, repo_id: str, *, private: bool | None = None, **kwargs: Any) -> Any:
        """As in transformers, but with the tokenizer and card, and private unless told not."""
        if not all(name in self.companions for name in TOKENIZER_FILES):
            raise ValueError(
                "This model has no tokenizer to upload with it. Save the model and its tokenizer "
                "to one folder, and load it from there."
            )
        return super().push_to_hub(repo_id, private=private is not False, **kwargs)

    def _upload_modified_files(self, folder: str, repo_id: str, *args: Any, **kwargs: Any) -> Any:
        # By now transformers has replaced the card with a blank one.
        card = self.companions.get("README.md", PLAIN_CARD)
        renamed = re.sub(USAGE_MODEL_NAME, lambda match: match[1] + repo_id.encode(), card)
        Path(folder, "README.md").write_bytes(renamed)
        return super()._upload_modified_files(folder, repo_id, *args, **kwargs)
