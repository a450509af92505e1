"""A stand-in for the Hugging Face Hub on localhost. It has no large-file storage."""

import json
import re
from base64 import b64decode
from contextlib import contextmanager
from hashlib import sha1
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import unquote, urlsplit

from huggingface_hub import constants

TOKEN = "hf_stand_in"
_API = re.compile(r"/api/models/([^/]+/[^/]+)(?:/(revision|tree|preupload|commit)/([^/]+))?")
_FILE = re.compile(r"/([^/]+/[^/]+)/(resolve)/([^/]+)/(.+)")


class LocalHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.history, self.private, self.asked = {}, {}, []

    def commit(self, name, files):
        commits = self.history.setdefault(name, {})
        commit = sha1(f"{name} {len(commits)}".encode()).hexdigest()
        commits[commit] = files
        return commit

    def files(self, name):
        return list(self.history[name].values())[-1]


@contextmanager
def in_place_of_the_hub(monkeypatch, tmp_path):
    """Yield a running `LocalHub`, which the Hub's client uses with an empty cache."""
    with LocalHub() as local:
        Thread(target=local.serve_forever, args=(0.01,), daemon=True).start()
        template = local.url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", local.url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr("transformers.utils.hub._hf_api", None)  # a client keeps its endpoint
        monkeypatch.setenv("HF_TOKEN", TOKEN)
        yield local
        local.shutdown()


class _Handler(BaseHTTPRequestHandler):
    def respond(self):
        hub, path = self.server, unquote(urlsplit(self.path).path)
        hub.asked.append(path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        known = self.headers.get("Authorization") == f"Bearer {TOKEN}"
        if self.command == "POST" and not known:
            return self.send(401, {"error": "no token"})
        if path == "/api/validate-yaml":
            return self.send(200, {})
        if path == "/api/repos/create":
            return self.create(json.loads(body))
        if not (match := _API.fullmatch(path) or _FILE.fullmatch(path)):
            return self.send(404, {}, {"X-Error-Code": "EntryNotFound"})
        name, action, revision, *file = match.groups()
        if name not in hub.history or (hub.private.get(name) and not known):
            return self.send(401, {}, {"X-Error-Code": "RepoNotFound"})
        commit = list(hub.history[name])[-1] if revision in (None, "main") else revision
        if (files := hub.history[name].get(commit)) is None:
            return self.send(404, {}, {"X-Error-Code": "RevisionNotFound"})
        tags = {each: sha1(content).hexdigest() for each, content in files.items()}
        if action == "resolve" and file[0] not in files:
            return self.send(404, {}, {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": commit})
        if action == "resolve":
            return self.send(200, files[file[0]], {"X-Repo-Commit": commit, "ETag": tags[file[0]]})
        if action == "tree":
            tree = [
                {"type": "file", "path": f, "size": len(files[f]), "oid": tags[f]} for f in tags
            ]
            return self.send(200, tree)
        if action == "preupload":
            mode = {"uploadMode": "regular", "shouldIgnore": False}
            return self.send(200, {"files": [each | mode for each in json.loads(body)["files"]]})
        if action == "commit":
            return self.change(name, dict(files), map(json.loads, body.splitlines()))
        siblings = [{"rfilename": each} for each in files]
        about = {"id": name, "sha": commit, "private": hub.private.get(name, False)}
        return self.send(200, about | {"siblings": siblings})

    do_GET = do_HEAD = do_POST = respond

    def create(self, asked):
        hub, name = self.server, f"{asked['organization']}/{asked['name']}"
        exists = name in hub.history
        if not exists:
            hub.private[name] = asked["visibility"] == "private"
            hub.commit(name, {".gitattributes": b""})
        self.send(409 if exists else 200, {"url": f"{hub.url}/{name}"})

    def change(self, name, files, lines):
        for line in lines:
            if line["key"] == "file":
                files[line["value"]["path"]] = b64decode(line["value"]["content"])
            elif line["key"] == "deletedFile":
                del files[line["value"]["path"]]
        commit = self.server.commit(name, files)
        url = f"{self.server.url}/{name}/commit/{commit}"
        self.send(200, {"commitOid": commit, "commitUrl": url})

    def send(self, status, content, headers=None):
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else body)

    def log_message(self, *_):
        pass
