import csv
import hashlib
import os
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest

from causalnlp import UserError
from causalnlp.data.downloads import PinnedFile
from causalnlp_absa.datasets.semeval import LAPTOP, RESTAURANT
from causalnlp_nli.cad_snli import FILES

SUM = hashlib.sha256(b"rows").hexdigest()


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Serves `file.json` on loopback."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "file.json").write_bytes(b"rows")
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{http.server_port}"
        http.shutdown()


def test_a_file_is_downloaded_once(server):
    pinned = PinnedFile("a/b.json", f"{server}/file.json", SUM)
    assert pinned.fetch() == Path(os.environ["CAUSALNLP_DATA"], "a/b.json")
    Path("file.json").unlink()
    assert pinned.fetch().read_bytes() == b"rows"


@pytest.mark.parametrize(("name", "digest"), [("absent.json", SUM), ("file.json", "0" * 64)])
def test_a_failed_download_says_which_file_to_put_where(server, name, digest):
    with pytest.raises(UserError) as error:
        PinnedFile("a/b.json", f"{server}/{name}", digest).fetch()
    target = Path(os.environ["CAUSALNLP_DATA"], "a/b.json")
    assert f"{server}/{name}" in str(error.value)
    assert f"save it as {target}" in str(error.value)
    assert not list(target.parent.iterdir())


def test_a_changed_file_is_refused_and_kept(server):
    pinned = PinnedFile("b.json", f"{server}/file.json", SUM)
    path = pinned.fetch()
    path.write_text("edited")
    with pytest.raises(UserError, match="is not the benchmark's file"):
        pinned.fetch()
    assert path.read_text() == "edited"


def test_the_pins_are_the_recorded_sources(shared):
    with (shared / "data" / "SOURCES.tsv").open(encoding="utf-8") as table:
        rows = list(csv.reader(table, delimiter="\t"))
    recorded = {(r[0], "https://raw.githubusercontent.com/" + "/".join(r[1:4]), r[4]) for r in rows}
    for pinned in (*LAPTOP.files.values(), *RESTAURANT.files.values(), *FILES.values()):
        assert (pinned.name, pinned.url, pinned.sha256) in recorded
