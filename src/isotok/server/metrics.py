"""Prometheus metrics. Every label has a fixed set of values, so requests cannot make them grow."""

import os
from functools import cache

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Histogram,
    ProcessCollector,
    generate_latest,
)
from prometheus_client.multiprocess import MultiProcessCollector

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
_SECONDS = (0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 2.5, 10)


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        # With several workers, each writes to a folder, and any of them adds up the files.
        is_shared = "PROMETHEUS_MULTIPROC_DIR" in os.environ
        if is_shared:
            MultiProcessCollector(self.registry)  # type: ignore[no-untyped-call]
        else:
            ProcessCollector(registry=self.registry)
        own = None if is_shared else self.registry
        requests = Counter(
            "isotok_requests", "Requests answered.", ["path", "status"], registry=own
        )
        seconds = Histogram(
            "isotok_request_seconds",
            "Time from a request's headers to its reply.",
            ["path"],
            buckets=_SECONDS,
            registry=own,
        )
        tokens = Counter("isotok_tokens", "Tokens made or counted.", ["model"], registry=own)
        self._requests = cache(requests.labels)
        self._seconds = cache(seconds.labels)
        self._tokens = cache(tokens.labels)

    def count_request(self, path: str, status: int, seconds: float) -> None:
        self._requests(path, status).inc()
        self._seconds(path).observe(seconds)

    def count_tokens(self, model: str, count: int) -> None:
        self._tokens(model).inc(count)

    def report(self) -> bytes:
        return generate_latest(self.registry)
