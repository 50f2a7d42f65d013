"""Just enough of the Hub's HTTP API, on loopback, for the real client to push and pull."""

import base64
import hashlib
import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def answer(self, body, status=200, **headers):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content_Length": len(data), **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        path, hub = urlsplit(self.path).path, self.server
        if path == "/api/repos/create":
            request = json.loads(body)
            repo = f"{request['organization']}/{request['name']}"
            hub.repos.setdefault(repo, {})
            hub.private[repo] = request.get("private") or request.get("visibility") == "private"
            return self.answer({"url": f"{hub.url}/{repo}"})
        if path == "/api/validate-yaml":
            return self.answer({})
        repo, action = re.match(r"/api/models/([^/]+/[^/]+)/(\w+)", path).groups()
        if action == "preupload":
            modes = {"uploadMode": "regular", "shouldIgnore": False}
            return self.answer({"files": [f | modes for f in json.loads(body)["files"]]})
        for entry in map(json.loads, body.splitlines()):
            if entry["key"] == "file":
                hub.repos[repo][entry["value"]["path"]] = base64.b64decode(
                    entry["value"]["content"]
                )
        commit = self.commit(repo)
        return self.answer({"commitUrl": f"{hub.url}/{repo}/commit/{commit}", "commitOid": commit})

    def do_GET(self):
        path = unquote(urlsplit(self.path).path)
        match = re.match(r"(/api/models)?/([^/]+/[^/]+)(?:/(\w+)/[^/]+/?(.*))?", path)
        is_api, repo, action, name = match.groups() if match else [None] * 4
        if (files := self.server.repos.get(repo)) is None:
            return self.answer({}, 404, X_Error_Code="RepoNotFound")
        commit = self.commit(repo)
        if is_api and action == "tree" and not name:
            listing = [
                {"type": "file", "path": n, "size": len(d), "oid": hashlib.sha1(d).hexdigest()}
                for n, d in files.items()
            ]
            return self.answer(listing)
        if is_api and action != "tree":
            siblings = [{"rfilename": name} for name in files]
            return self.answer({"id": repo, "sha": commit, "siblings": siblings})
        if name not in files:
            return self.answer({}, 404, X_Error_Code="EntryNotFound", X_Repo_Commit=commit)
        etag = hashlib.sha1(files[name]).hexdigest()
        return self.answer(files[name], ETag=f'"{etag}"', X_Repo_Commit=commit)

    do_HEAD = do_GET

    def commit(self, repo):
        return hashlib.sha1(repr(self.server.repos[repo]).encode()).hexdigest()


@contextmanager
def running_hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as hub:
        hub.url, hub.repos, hub.private = f"http://127.0.0.1:{hub.server_port}", {}, {}
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        try:
            yield hub
        finally:
            hub.shutdown()
