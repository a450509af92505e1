"""What `/metrics` tells Prometheus. No label's value comes from a request."""

from collections.abc import Sequence

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)
_ROWS = (1, 2, 4, 8, 16, 32, 64, 128, 256)


class Metrics:
    def __init__(self, labels: Sequence[str]) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter(
            "causalnlp_requests", "Requests to /predict, by status.", ["status"], registry=registry
        )
        self.seconds = Histogram(
            "causalnlp_request_seconds",
            "The time to answer a request, with its wait.",
            buckets=_SECONDS,
            registry=registry,
        )
        self.predictions = Counter(
            "causalnlp_predictions", "Results, by predicted label.", ["label"], registry=registry
        )
        self.warnings = Counter(
            "causalnlp_warnings", "Rows with a warning, by its code.", ["code"], registry=registry
        )
        self.batch_rows = Histogram(
            "causalnlp_batch_rows", "The rows in a batch.", buckets=_ROWS, registry=registry
        )
        self.queue = Gauge(
            "causalnlp_queue_requests", "Requests that wait for the model.", registry=registry
        )
        for label in labels:
            self.predictions.labels(label)
