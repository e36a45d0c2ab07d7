"""A stand-in for the Hugging Face Hub on loopback, with the routes that the real clients use."""

import base64
import hashlib
import json
import re
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

TOKEN = "stand-in-token"
_REPO = r"([^/]+/[^/]+)"


class RefusalError(Exception):
    """With a status, and the code that the Hub puts in X-Error-Code."""


@dataclass
class Repository:
    commits: dict[str, dict[str, bytes]] = field(default_factory=dict)
    branches: dict[str, str] = field(default_factory=dict)
    tags: dict[str, str] = field(default_factory=dict)

    def commit(self, files, branch="main"):
        sha = hashlib.sha1(repr((len(self.commits), files)).encode()).hexdigest()
        self.commits[sha] = files
        self.branches[branch] = sha
        return sha

    def sha(self, revision):
        sha = self.tags.get(revision) or self.branches.get(revision) or revision
        if sha not in self.commits:
            raise RefusalError(404, "RevisionNotFound")
        return sha

    def files(self, revision="main"):
        return self.commits[self.sha(revision)]


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repos = {}
        self.blobs = {}
        self.requests = []
        self.cut = None
        """A pattern of the requests whose connection is dropped."""
        self.limit = lambda request: None
        """Gives the headers of an HTTP 429 for a request that is to get one."""

    def environment(self, home):
        """Keeps a client's process to this server, and to a scratch folder."""
        return {
            "HF_ENDPOINT": self.url,
            "HF_HOME": str(home),
            "HF_TOKEN": TOKEN,
            "HF_HUB_DISABLE_XET": "1",
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "HF_HUB_OFFLINE": "0",
            "HF_UPDATE_DOWNLOAD_COUNTS": "0",
            "NO_PROXY": "127.0.0.1",
        }

    @property
    def writes(self):
        return [request for request in self.requests if request.startswith(("POST", "PUT"))]


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        request = f"{self.command} {unquote(urlsplit(self.path).path)}"
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(request)
        if self.server.cut and re.search(self.server.cut, request):
            return
        status, self.extra, reply = 200, {}, b""
        try:
            if (headers := self.server.limit(request)) is not None:
                self.extra |= headers
                raise RefusalError(429, "TooManyRequests")
            reply = self.route(request)
        except RefusalError as refusal:
            status, self.extra["X-Error-Code"] = refusal.args
        if not isinstance(reply, bytes):
            reply, self.extra["Content-Type"] = json.dumps(reply).encode(), "application/json"
        self.send_response(status)
        for header in {**self.extra, "Content-Length": str(len(reply))}.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else reply)

    do_GET = do_HEAD = do_POST = do_PUT = answer

    def route(self, request):
        if self.command == "POST" and self.headers["Authorization"] != f"Bearer {TOKEN}":
            raise RefusalError(403, "Forbidden")
        routes = {
            "POST /api/repos/create": self.create,
            "POST /api/validate-yaml": dict,
            f"POST /api/datasets/{_REPO}/preupload/.+": self.preupload,
            rf"POST /datasets/{_REPO}\.git/info/lfs/objects/batch": self.batch,
            "PUT /blobs/(.+)": self.store,
            f"POST /api/datasets/{_REPO}/commit/(.+)": self.commit,
            f"POST /api/datasets/{_REPO}/branch/(.+)": self.branch,
            f"POST /api/datasets/{_REPO}/tag/(.+)": self.tag,
            f"GET /api/datasets/{_REPO}/refs": self.refs,
            f"GET /api/datasets/{_REPO}/tree/([^/]+)": self.tree,
            f"GET /api/datasets/{_REPO}(?:/revision/(.+))?": self.info,
            f"(?:GET|HEAD) /datasets/{_REPO}/resolve/([^/]+)/(.+)": self.resolve,
        }
        for pattern, serve in routes.items():
            if found := re.fullmatch(pattern, request):
                return serve(*found.groups())
        raise RefusalError(404, "EntryNotFound")

    def repo(self, name):
        if name not in self.server.repos:
            raise RefusalError(404, "RepoNotFound")
        return self.server.repos[name]

    def create(self):
        name = "{organization}/{name}".format(**json.loads(self.body))
        if name in self.server.repos:
            raise RefusalError(409, "Conflict")
        self.server.repos[name] = Repository()
        self.server.repos[name].commit({".gitattributes": b"*.parquet filter=lfs\n"})
        return {"url": f"{self.server.url}/datasets/{name}"}

    def preupload(self, name):
        paths = [file["path"] for file in json.loads(self.body)["files"]]
        modes = ["lfs" if path.endswith(".parquet") else "regular" for path in paths]
        return {
            "files": [
                {"path": path, "uploadMode": mode, "shouldIgnore": False}
                for path, mode in zip(paths, modes, strict=True)
            ]
        }

    def batch(self, name):
        return {
            "objects": [
                blob | {"actions": {"upload": {"href": f"{self.server.url}/blobs/{blob['oid']}"}}}
                for blob in json.loads(self.body)["objects"]
            ]
        }

    def store(self, oid):
        self.server.blobs[oid] = self.body
        return b""

    def commit(self, name, branch):
        repo = self.repo(name)
        files = dict(repo.files(branch))
        for line in map(json.loads, self.body.splitlines()):
            match line["key"], line["value"]:
                case "header", {"parentCommit": parent} if parent != repo.sha(branch):
                    raise RefusalError(412, "PreconditionFailed")
                case "file", file:
                    files[file["path"]] = base64.b64decode(file["content"])
                case "lfsFile", file:
                    files[file["path"]] = self.server.blobs[file["oid"]]
                case "deletedFile", file:
                    del files[file["path"]]
        sha = repo.commit(files, branch)
        return {"commitOid": sha, "commitUrl": f"{self.server.url}/datasets/{name}/commit/{sha}"}

    def branch(self, name, branch):
        self.repo(name).branches.setdefault(branch, self.repo(name).sha("main"))
        return {}

    def tag(self, name, revision):
        repo, tag = self.repo(name), json.loads(self.body)["tag"]
        if tag in repo.tags:
            raise RefusalError(409, "Conflict")
        repo.tags[tag] = repo.sha(revision)
        return {}

    def refs(self, name):
        def listed(refs, kind):
            return [{"name": n, "ref": f"refs/{kind}/{n}", "targetCommit": refs[n]} for n in refs]

        repo = self.repo(name)
        # The Hub lists the id of the tag object, which is no commit. Here it resolves to nothing.
        objects = {n: hashlib.sha1(f"{n} {c}".encode()).hexdigest() for n, c in repo.tags.items()}
        branches, tags = listed(repo.branches, "heads"), listed(objects, "tags")
        return {"branches": branches, "tags": tags, "converts": []}

    def tree(self, name, revision):
        return [
            {"type": "file", "path": path, "size": len(data), "oid": hashlib.sha1(data).hexdigest()}
            for path, data in self.repo(name).files(revision).items()
        ]

    def info(self, name, revision):
        repo = self.repo(name)
        siblings = [{"rfilename": path} for path in repo.files(revision or "main")]
        return {"id": name, "sha": repo.sha(revision or "main"), "siblings": siblings}

    def resolve(self, name, revision, path):
        repo = self.repo(name)
        self.extra["X-Repo-Commit"] = repo.sha(revision)
        if (data := repo.files(revision).get(path)) is None:
            raise RefusalError(404, "EntryNotFound")
        self.extra["ETag"] = f'"{hashlib.sha1(data).hexdigest()}"'
        if span := re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", "")):
            return data[int(span[1]) : int(span[2] or len(data)) + 1]
        return data

    def log_message(self, *arguments):
        pass
