"""The command, and a real server on localhost."""

import http.client
import json
import os
import re
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("uvicorn")

EXPORT = Path(__file__).parents[1] / "releases" / "cb366ab" / "export"


def test_mistakes_are_told_before_a_model_loads(cli, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        code, _, err = cli("serve", "nowhere", "--port", taken.getsockname()[1])
    assert (code, "cannot listen on 127.0.0.1" in err) == (2, True)
    assert "no such run folder" in cli("serve", "nowhere", "--port", 0).err
    assert "--allow-host takes one name" in cli("serve", "nowhere", "--allow-host", "*").err
    monkeypatch.setenv("CAUSALNLP_API_KEY", "")
    assert "CAUSALNLP_API_KEY must be ASCII and not empty" in cli("serve", "nowhere").err
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert 'pip install ".[serve]"' in cli("serve", "nowhere").err


@pytest.mark.slow
def test_help_imports_neither_torch_nor_fastapi():
    command = [sys.executable, "-X", "importtime", "-m", "causalnlp_cli", "serve", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--max-queue" in done.stdout
    assert not re.search(r"\| +(torch|fastapi|uvicorn)$", done.stderr, re.M)


@pytest.mark.slow
def test_sigterm_finishes_what_was_accepted_and_no_text_is_logged():
    pytest.importorskip("onnxruntime")
    command = [sys.executable, "-m", "causalnlp_cli", "serve", EXPORT, "--port", "0"]
    server = subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        env=os.environ | {"CAUSALNLP_API_KEY": "key"},
    )
    try:
        port = int(re.search(r"at http://127\.0\.0\.1:(\d+)", server.stdout.readline())[1])
        idle, busy = (http.client.HTTPConnection("127.0.0.1", port, timeout=60) for _ in range(2))
        idle.request("POST", "/predict?text=secret", "secret")
        assert idle.getresponse().read().startswith(b'{"detail":"send the API key')
        body = json.dumps([{"text": "secret tea", "aspect": "tea"}] * 500).encode()
        headers = {"Authorization": "Bearer key", "Content-Length": len(body)}
        busy.request("POST", "/predict", headers=headers | {"Expect": "100-continue"})
        assert busy.sock.recv(99).startswith(b"HTTP/1.1 100")  # so the request was accepted
        server.send_signal(signal.SIGTERM)
        assert idle.sock.recv(1) == b""  # so the server has begun to stop
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.1", port))
        busy.send(body)
        assert len(json.load(busy.getresponse())["results"]) == 500
        assert (server.communicate(timeout=60)[0], server.returncode) == ("", 0)
    finally:
        server.kill()
