"""A datatrove pipeline step that marks machine text in a corpus, and can drop it."""

from collections.abc import Collection
from functools import cached_property
from pathlib import Path

from datatrove.data import Document
from datatrove.pipeline.filters.base_filter import BaseFilter
from datatrove.pipeline.writers.disk_base import DiskWriter

from layervote.modeling.detection import HUMAN, MACHINE, MIXED, TOO_SHORT, Detection
from layervote.modeling.detector import Detector
from layervote.modeling.errors import UsageError

Decision = bool | tuple[bool, str]


class MachineTextFilter(BaseFilter):
    """Writes `layervote_verdict`, `layervote_score` and `layervote_machine_share` to metadata.

    Args:
        model: A folder or a Hub id. By default, the bundled detector.
        drop: The verdicts to drop, such as `"machine"` or `["machine", "mixed"]`. By default, none.
        spans: Also write the machine passages' offsets, as `layervote_spans`.
        threads: CPU threads for each worker. Executors run a worker a core, so one by default.
        exclusion_writer: Where dropped documents go, if anywhere.
    """

    name = "layervote"

    def __init__(
        self,
        model: str | Path | None = None,
        *,
        drop: str | Collection[str] = (),
        spans: bool = False,
        fpr: float | None = None,
        device: str | None = None,
        threads: int | None = 1,
        batch_size: int = 64,
        exclusion_writer: DiskWriter | None = None,
    ) -> None:
        super().__init__(exclusion_writer, batch_size)
        self.model, self.fpr, self.device, self.threads = model, fpr, device, threads
        self.drop = [drop] if isinstance(drop, str) else sorted(drop)
        self.spans = spans

    @cached_property
    def detector(self) -> Detector:
        """Loaded on first use, because executors copy the pipeline to their workers."""
        detector = Detector.from_pretrained(
            self.model, fpr=self.fpr, device=self.device, threads=self.threads
        )
        labels = detector.labels if len(detector.labels) > 2 else [HUMAN, MACHINE, MIXED]
        if unknown := set(self.drop) - {*labels, TOO_SHORT}:
            raise UsageError(
                f"This model never says {min(unknown)!r}. "
                f"It can drop: {', '.join([*labels, TOO_SHORT])}."
            )
        return detector

    def filter(self, doc: Document) -> Decision:
        return self.filter_batch([doc])[0]

    def filter_batch(self, batch: list[Document]) -> list[Decision]:
        detections = self.detector.detect(doc.text for doc in batch)
        return [self._decide(*pair) for pair in zip(batch, detections, strict=True)]

    def _decide(self, doc: Document, detection: Detection) -> Decision:
        doc.metadata.update(
            layervote_verdict=detection.verdict,
            layervote_score=detection.score,
            layervote_machine_share=detection.machine_share,
        )
        if self.spans:
            doc.metadata.update(layervote_spans=[list(span) for span in detection.spans])
        self.stat_update(f"verdict_{detection.verdict}")
        return (False, detection.verdict) if detection.verdict in self.drop else True
