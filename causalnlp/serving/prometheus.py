"""The server's metrics for Prometheus. None of them holds any text from a request."""

from collections.abc import Sequence
from typing import Any

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)
_ROWS = (1, 2, 4, 8, 16, 32, 64, 128, 256)


class Metrics:
    def __init__(self, labels: Sequence[str]) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        ours: dict[str, Any] = {"namespace": "causalnlp", "registry": self.registry}
        self.requests = Counter("requests", "Requests to /predict, by status.", ["status"], **ours)
        self.seconds = Histogram(
            "request_seconds", "The time to answer, with the wait.", buckets=_SECONDS, **ours
        )
        self.predictions = Counter("predictions", "Results, by predicted label.", ["label"], **ours)
        self.warnings = Counter("warnings", "Rows with a warning, by its code.", ["code"], **ours)
        self.batch_rows = Histogram("batch_rows", "The rows in a batch.", buckets=_ROWS, **ours)
        self.queue = Gauge("queue_requests", "Requests that wait for the model.", **ours)
        for label in labels:
            self.predictions.labels(label)
