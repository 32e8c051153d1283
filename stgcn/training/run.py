"""A run's folder: the files in it, and who may write there."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml
from filelock import FileLock, Timeout

from stgcn.errors import InputError, WriteError
from stgcn.files import check_writable, write_text
from stgcn.text import write_csv
from stgcn.training.charts import draw_curves
from stgcn.training.config import Config

log = logging.getLogger(__name__)

_METRICS = ("step", "stage", "loss", "validation_top1", "learning_rate", "clips_per_second")


class Run:
    """A run has started once its `config` is written, and is finished once its `model` is."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.data = folder / "data"
        self.origin = folder / ".origin.json"
        self.config = folder / "config.yaml"
        self.checkpoint = folder / "checkpoint.safetensors"
        self.model = folder / "model.safetensors"
        self.metrics = folder / "metrics.csv"
        self.curves = folder / "curves.png"
        self.to_label = folder / "to-label.csv"
        self._lock = FileLock(folder / ".lock", timeout=0)
        self._unwritten: set[Path] = set()

    def claim(self, resume: bool) -> None:
        """Keep other processes out until `release`. A folder with anything in it is taken only to `resume` its run."""
        if self.folder.is_file():
            raise InputError(self.folder, "is a file; --output takes a folder")
        check_writable(self.config)
        found = {path.name for path in self.folder.glob("[!.]*")}
        is_a_run = self.config.name in found or found == {self.data.name}
        if found and not is_a_run:
            raise InputError(self.folder, "is not empty; choose another --output")
        if found and not resume:
            advice = "choose another --output, or pass --resume to continue that run"
            raise InputError(self.folder, f"is not empty; {advice}")
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            self._lock.acquire()
        except Timeout:
            raise InputError(self.folder, "another process is training in it") from None

    def release(self) -> None:
        self._lock.release()

    def write_config(self, config: Config) -> None:
        values = config.model_dump(mode="json", exclude_none=True)
        write_text(self.config, yaml.safe_dump(values, default_flow_style=None, sort_keys=False))

    def write_metrics(self, metrics: Sequence[dict[str, Any]]) -> None:
        with self._dispensable(self.metrics):
            write_csv(self.metrics, _METRICS, ([row[key] for key in _METRICS] for row in metrics))

    def write_curves(self, metrics: Sequence[dict[str, Any]]) -> None:
        with self._dispensable(self.curves):
            draw_curves(metrics, self.curves)

    def write_to_label(self, rows: Iterable[tuple[str, str, float]]) -> None:
        with self._dispensable(self.to_label):
            write_csv(self.to_label, ("clip", "guess", "confidence"), rows)

    @contextmanager
    def _dispensable(self, report: Path) -> Iterator[None]:
        """On Windows, a program that shows a report locks it. That is said once, and is no reason to stop."""
        try:
            yield
        except (WriteError, PermissionError) as error:
            if report not in self._unwritten:
                log.warning(f"{error}. Going on without {report.name}; once it is closed, --resume writes it")
            self._unwritten.add(report)
