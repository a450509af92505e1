"""`causalnlp serve` beside `predict` on a file: `python -m benchmarks.serving --help`.

Each client sends one review, waits for the answer, and sends the next. The clients share the
server's cores, so they are one thread that writes prepared bytes and parses answers afterwards.
"""

import asyncio
import json
import logging
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any, NamedTuple
from urllib.request import urlopen

import numpy as np

import causalnlp
from benchmarks import records, tables
from benchmarks.measure import seconds
from causalnlp.data.sources import read_rows
from causalnlp.output.writers import write_rows

REVIEWS = Path(__file__).parents[1] / "examples" / "reviews.csv"
HOST = "127.0.0.1"
_PARTS = 10  # memory is read after each
_LONG = 95_000  # characters, of which ten rows just fit in a request
_LENGTH = re.compile(rb"content-length: (\d+)")

Results = list[dict[str, Any]]


class Exchange(NamedTuple):
    review: int
    seconds: float
    answer: bytes


def from_a_file(model: str, texts: Sequence[str], rows: int) -> tuple[float, list[Results]]:
    """Return `predict`'s rate on a file of that many rows, and its results for each text."""
    classifier = causalnlp.load(model, device="cpu")
    expected: list[Results] = [[] for _ in texts]
    for result in classifier.predict([{"text": text, "n": n} for n, text in enumerate(texts)]):
        expected[result["n"]].append(result)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "reviews.csv")
        write_rows(file, ({"text": text} for text in islice(cycle(texts), rows)))
        return rows / seconds(partial(classifier.predict, file)), expected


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


async def send(port: int, texts: Sequence[str], requests: int, clients: int) -> list[Exchange]:
    """Send that many requests, one at a time on each client's connection."""
    head = b"POST /predict HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n"
    bodies = [json.dumps({"text": text}).encode() for text in texts]
    unsent = islice(cycle(enumerate(head % len(body) + body for body in bodies)), requests)
    exchanges = []

    async def client() -> None:
        reader, writer = await asyncio.open_connection(HOST, port)
        for review, request in unsent:
            sent = time.perf_counter()
            writer.write(request)
            headers = await reader.readuntil(b"\r\n\r\n")
            answer = await reader.readexactly(int(_LENGTH.findall(headers)[0]))
            if not headers.startswith(b"HTTP/1.1 200"):
                sys.exit(f"the server refused a request: {answer.decode()}")
            exchanges.append(Exchange(review, time.perf_counter() - sent, answer))
        writer.close()

    try:
        await asyncio.gather(*(client() for _ in range(clients)))
    except asyncio.IncompleteReadError:
        sys.exit("the server closed a connection.")
    return exchanges


async def behind_a_large_one(port: int, texts: Sequence[str]) -> float:
    """Return the longest wait of a review while a request of ten long rows is answered."""
    long = " ".join(islice(cycle(texts), _LONG))
    body = json.dumps({"rows": [{"text": long[n : n + _LONG]} for n in range(10)]}).encode()
    url, waits = f"http://{HOST}:{port}/predict", [0.0]
    large = asyncio.create_task(asyncio.to_thread(lambda: urlopen(url, body).read()))
    while not large.done():
        waits += [exchange.seconds for exchange in await send(port, texts, 1, 1)]
    await large
    return max(waits)


def differences(exchanges: Sequence[Exchange], expected: Sequence[Results]) -> tuple[int, float]:
    """Return how many answers differ in an aspect or a label, and the others' largest change."""

    def said(results: Results) -> list[tuple[Any, ...]]:
        return [(result.get("aspect"), result["prediction"]) for result in results]

    different, largest = 0, 0.0
    for number, _, body in exchanges:
        results = json.loads(body)["results"]
        if said(results) != said(expected[number]):
            different += 1
            continue
        for ours, theirs in zip(results, expected[number], strict=True):
            for label, value in ours["probabilities"].items():
                largest = max(largest, abs(value - theirs["probabilities"][label]))
    return different, largest


def resident_megabytes(port: int) -> float:
    """Return the server's memory, which its metrics give only on Linux."""
    with urlopen(f"http://{HOST}:{port}/metrics") as response:
        found = re.search(rb"\nprocess_resident_memory_bytes (\S+)", response.read())
    return float(found[1]) / 1e6 if found else float("nan")


def main() -> None:
    parser = records.argument_parser(__doc__)
    parser.add_argument(
        "model", nargs="?", default="reviews_en", help="one that takes a text alone"
    )
    parser.add_argument("--requests", type=int, default=5000)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--file-rows", type=int, default=4000, help="for the rate of predict")
    given = parser.parse_args()
    logging.disable()
    # Distinct texts, since a batch encodes a repeated one only once.
    rows = read_rows(REVIEWS, causalnlp.Registry())
    texts = list(dict.fromkeys(row.values["review"] for row in rows))
    file_rate, expected = from_a_file(given.model, texts, given.file_rows)
    exchanges, megabytes, taken = [], [], 0.0
    with serving(given.model) as port:
        asyncio.run(send(port, texts, len(texts), given.clients))  # to warm up
        for _ in range(_PARTS):
            start, requests = time.perf_counter(), max(given.requests // _PARTS, 1)
            exchanges += asyncio.run(send(port, texts, requests, given.clients))
            taken += time.perf_counter() - start
            megabytes.append(resident_megabytes(port))
        behind = asyncio.run(behind_a_large_one(port, texts))
    median, slowest = 1000 * np.percentile([each.seconds for each in exchanges], [50, 99])
    different, largest = differences(exchanges, expected)
    figures = {
        "model": given.model,
        "requests": len(exchanges),
        "clients": given.clients,
        "rate": len(exchanges) / taken,
        "file_rate": file_rate,
        "latency_ms": {"median": float(median), "99th": float(slowest)},
        "behind_a_large_one": behind,
        "different": different,
        "largest_change": largest,
        "megabytes": megabytes,
    }
    record = records.new_record("serving", figures, "fastapi", "uvicorn", saved=given.save)
    print(tables.serving(record))


if __name__ == "__main__":
    main()
