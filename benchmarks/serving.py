"""`causalnlp serve` beside `predict` on a file: `python -m benchmarks.serving --help`.

Each client sends one review, waits for the answer, and sends the next. The clients share the
server's cores, so they are one thread that writes prepared bytes and parses answers afterwards.
"""

import argparse
import json
import logging
import os
import re
import selectors
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import cycle, islice
from pathlib import Path
from typing import Any, NamedTuple
from urllib.request import urlopen

import numpy as np

import causalnlp
from benchmarks import records, tables
from causalnlp.data.sources import read_rows
from causalnlp.output.writers import write_rows

REVIEWS = Path(__file__).parents[1] / "examples" / "reviews.csv"
HOST = "127.0.0.1"
_PARTS = 10  # memory is read after each
_PROCESSOR = "process_cpu_seconds_total"
_LENGTH = re.compile(rb"content-length: (\d+)")

Results = list[dict[str, Any]]


class Load(NamedTuple):
    seconds: float
    latencies: list[float]
    bodies: list[tuple[int, bytes]]
    """Each answer, after the number of its review."""


class FromAFile(NamedTuple):
    seconds: float
    processor_seconds: float
    results: list[Results]
    """Of each text."""


def from_a_file(model: str, texts: Sequence[str], rows: int) -> FromAFile:
    """Time `predict` on a file of that many rows."""
    classifier = causalnlp.load(model, device="cpu")
    expected: list[Results] = [[] for _ in texts]
    for result in classifier.predict([{"text": text, "n": n} for n, text in enumerate(texts)]):
        expected[result["n"]].append(result)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "reviews.csv")
        write_rows(file, ({"text": text} for text in islice(cycle(texts), rows)))
        start, used = time.perf_counter(), time.process_time()
        classifier.predict(file)
        return FromAFile(time.perf_counter() - start, time.process_time() - used, expected)


@contextmanager
def serving(model: str) -> Iterator[int]:
    """Yield the port of a server with the default settings."""
    command = [sys.executable, "-m", "causalnlp_cli", "serve", model, "--port=0", "--device=cpu"]
    env = {name: value for name, value in os.environ.items() if name != "CAUSALNLP_API_KEY"}
    with tempfile.NamedTemporaryFile("w") as log:
        server = subprocess.Popen(command, stderr=log, env=env)
        try:
            while not (found := re.search(rf"{HOST}:(\d+)\n", Path(log.name).read_text("utf-8"))):
                if server.poll() is not None:
                    sys.exit(Path(log.name).read_text("utf-8"))
                time.sleep(0.2)
            yield int(found[1])
        finally:
            server.terminate()
            server.wait()


def send(port: int, texts: Sequence[str], requests: int, clients: int) -> Load:
    """Send that many requests, one at a time on each client's connection."""
    head = b"POST /predict HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n"
    bodies = [json.dumps({"text": text}).encode() for text in texts]
    unsent = islice(cycle(enumerate(head % len(body) + body for body in bodies)), requests)
    latencies, answers = [], []
    flying: dict[socket.socket, tuple[int, float, bytearray]] = {}

    def send_next(client: socket.socket) -> None:
        if request := next(unsent, None):
            flying[client] = request[0], time.perf_counter(), bytearray()
            client.sendall(request[1])

    with ExitStack() as stack:
        selector, start = stack.enter_context(selectors.DefaultSelector()), time.perf_counter()
        for _ in range(clients):
            client = stack.enter_context(socket.create_connection((HOST, port)))
            selector.register(client, selectors.EVENT_READ, client)
            send_next(client)
        while flying:
            for key, _ in selector.select():
                if not (received := key.data.recv(65536)):
                    sys.exit("the server closed a connection.")
                number, sent, response = flying[key.data]
                response += received
                if (body := _whole_body(response)) is not None:
                    latencies.append(time.perf_counter() - sent)
                    answers.append((number, body))
                    del flying[key.data]
                    send_next(key.data)
        return Load(time.perf_counter() - start, latencies, answers)


def _whole_body(response: bytearray) -> bytes | None:
    head, blank_line, body = bytes(response).partition(b"\r\n\r\n")
    length = _LENGTH.search(head)
    if not (blank_line and length and len(body) == int(length[1])):
        return None
    if not head.startswith(b"HTTP/1.1 200"):
        sys.exit(f"the server refused a request: {body.decode()}")
    return body


def differences(load: Load, expected: Sequence[Results]) -> tuple[int, float]:
    """Return how many answers differ in an aspect or a label, and the others' largest change."""

    def said(results: Results) -> list[tuple[Any, ...]]:
        return [(result.get("aspect"), result["prediction"]) for result in results]

    different, largest = 0, 0.0
    for number, body in load.bodies:
        results = json.loads(body)["results"]
        if said(results) != said(expected[number]):
            different += 1
            continue
        for ours, theirs in zip(results, expected[number], strict=True):
            for label, value in ours["probabilities"].items():
                largest = max(largest, abs(value - theirs["probabilities"][label]))
    return different, largest


def metric(port: int, name: str) -> float:
    """Return one of the server's metrics. Those of its process exist only on Linux."""
    with urlopen(f"http://{HOST}:{port}/metrics") as response:
        found = re.search(rf"^{name} (\S+)", response.read().decode(), re.MULTILINE)
    return float(found[1]) if found else float("nan")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "model", nargs="?", default="reviews_en", help="one that takes a text alone"
    )
    parser.add_argument("--requests", type=int, default=5000)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--file-rows", type=int, default=4000, help="for the rate of predict")
    records.add_save_option(parser)
    given = parser.parse_args()
    logging.disable()
    # Distinct texts, since a batch encodes a repeated one only once.
    rows = read_rows(REVIEWS, causalnlp.Registry())
    texts = list(dict.fromkeys(row.values["review"] for row in rows))
    file = from_a_file(given.model, texts, given.file_rows)
    with serving(given.model) as port:
        send(port, texts, len(texts), given.clients)  # to warm up
        loads, megabytes = [], []
        server_before, clients_before = metric(port, _PROCESSOR), time.process_time()
        for _ in range(_PARTS):
            loads.append(send(port, texts, max(given.requests // _PARTS, 1), given.clients))
            megabytes.append(metric(port, "process_resident_memory_bytes") / 1e6)
        server_used = metric(port, _PROCESSOR) - server_before
        clients_used = time.process_time() - clients_before
        rows_sent, batches = (metric(port, f"causalnlp_batch_rows_{x}") for x in ("sum", "count"))
    latencies = [seconds for load in loads for seconds in load.latencies]
    median, slowest = 1000 * np.percentile(latencies, [50, 99])
    different, largest = zip(*(differences(load, file.results) for load in loads), strict=True)
    figures = {
        "model": given.model,
        "requests": len(latencies),
        "clients": given.clients,
        "rate": len(latencies) / sum(load.seconds for load in loads),
        "file_rate": given.file_rows / file.seconds,
        "latency_ms": {"median": float(median), "99th": float(slowest)},
        "processor_ms": {
            "predict": 1000 * file.processor_seconds / given.file_rows,
            "server": 1000 * server_used / len(latencies),
            "clients": 1000 * clients_used / len(latencies),
        },
        "batch_rows": rows_sent / batches,
        "different": sum(different),
        "largest_change": max(largest),
        "megabytes": megabytes,
    }
    record = records.new_record(figures, "fastapi", "uvicorn")
    if given.save:
        records.save("serving", record)
    print(tables.serving(record), tables.serving_costs(record), sep="\n")


if __name__ == "__main__":
    main()
