"""A stand-in for Hugging Face: repositories, buckets, and Jobs that really run their command.

The real client talks to it. A bucket is a folder, and Xet's own local store carries its files.
"""

import base64
import hashlib
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp
from types import SimpleNamespace
from urllib.parse import unquote, urlsplit

from hf_xet import XetFileInfo, XetSession

from tests.local_server import serving

TOKEN, USER = "hf_toyTokenThatMustNotLeak", "ada"
_REPO = r"(?P<repo>[\w.-]+/[\w.-]+)"
_GPU = {"type": "gpu", "model": "T4", "quantity": "1", "vram": "16 GB", "manufacturer": "Nvidia"}
_HARDWARE = [("cpu-basic", "CPU Basic", 200, None), ("t4-small", "Nvidia T4", 10_000, _GPU)]


class Hub:
    def __init__(self, folder):
        self.folder, self.repos, self.jobs, self.settings = folder, {}, [], []
        self._store = None
        self._routes = [
            ("GET", r"/api/whoami-v2", lambda request: {"name": USER}),
            ("POST", r"/api/validate-yaml", lambda request: {}),
            ("POST", r"/api/repos/create", self._create_repo),
            ("POST", rf"/api/\w+/{_REPO}/preupload/main", self._preupload),
            ("POST", rf"/api/\w+/{_REPO}/commit/main", self._commit),
            ("GET", rf"/api/(?:models|spaces)/{_REPO}(?:/revision/\w+)?", self._repo_info),
            ("GET", rf"/api/(?:models|spaces)/{_REPO}/tree/\w+", self._tree),
            ("GET", rf"/api/spaces/{_REPO}/variables", lambda request, repo: {}),
            ("GET", rf"/api/spaces/{_REPO}/runtime", self._runtime),
            ("POST|PUT", rf"/api/spaces/{_REPO}/(?P<name>\w+)", self._set),
            ("GET", r"/api/\w+/.+/xet-\w+-token.*", self._xet_token),
            ("POST", rf"/api/buckets/{_REPO}", self._create_bucket),
            ("GET", rf"/api/buckets/{_REPO}", self._bucket_info),
            (
                "DELETE",
                rf"/api/buckets/{_REPO}",
                lambda request, repo: shutil.rmtree(self.bucket(repo)),
            ),
            ("POST", rf"/api/buckets/{_REPO}/batch", self._add_files),
            ("POST", rf"/api/buckets/{_REPO}/paths-info", self._paths_info),
            ("HEAD", rf"/buckets/{_REPO}/resolve/.+", self._bucket_file),
            ("GET|HEAD", rf"/{_REPO}/resolve/\w+/(?P<name>.+)", self._repo_file),
            ("GET", r"/api/jobs/hardware", self._hardware),
            ("POST", rf"/api/jobs/{USER}", self._run),
            ("GET", rf"/api/jobs/{USER}/(?P<job>\d+)", self._job),
            ("GET", rf"/api/jobs/{USER}/(?P<job>\d+)/logs", self._logs),
            (
                "POST",
                rf"/api/jobs/{USER}/(?P<job>\d+)/cancel",
                lambda request, job: self.end(job, "CANCELED"),
            ),
        ]

    def environment(self):
        """For a process that is to use it."""
        cache = {"HF_HOME": str(self.folder / "client"), "HF_HUB_CACHE": str(self.folder / "cache")}
        return {"HF_ENDPOINT": self.url, "HF_HUB_OFFLINE": "0", "HF_HUB_DISABLE_XET": "0", **cache}

    def answer(self, request):
        if request.headers["Authorization"] != f"Bearer {TOKEN}":
            return 401, b'{"error": "Invalid credentials"}', ("Content-Type", "application/json")
        for methods, pattern, respond in self._routes:
            match = re.fullmatch(pattern, unquote(urlsplit(request.path).path))
            if match and request.method in methods:
                answer = respond(request, **match.groupdict())
                return answer if isinstance(answer, tuple) else (200, json.dumps(answer).encode())
        return 404, b""

    def _create_repo(self, request):
        asked = json.loads(request.body)
        name = f"{asked['organization'] or USER}/{asked['name']}"
        new = SimpleNamespace(private=asked.get("visibility") == "private", files={}, asked=asked)
        status = 200 if self.repos.setdefault(name, new) is new else 409
        address = f"{self.url}/{'spaces/' * (asked.get('type') == 'space')}{name}"
        return status, json.dumps({"url": address}).encode()

    def _preupload(self, request, repo):
        plain = {"uploadMode": "regular", "shouldIgnore": False}
        return {"files": [file | plain for file in json.loads(request.body)["files"]]}

    def _commit(self, request, repo):
        files = self.repos[repo].files
        for line in map(json.loads, request.body.splitlines()):
            if line["key"] == "file":
                files[line["value"]["path"]] = base64.b64decode(line["value"]["content"])
            elif line["key"] == "deletedFile":
                del files[line["value"]["path"]]
        return {"commitOid": self._sha(repo), "commitUrl": f"{self.url}/{repo}/commit/1"}

    def _sha(self, repo):
        return hashlib.sha1(b"".join(self.repos[repo].files.values())).hexdigest()

    def _repo_info(self, request, repo):
        siblings = [{"rfilename": name} for name in self.repos[repo].files]
        return {
            "id": repo,
            "private": self.repos[repo].private,
            "sha": self._sha(repo),
            "siblings": siblings,
        }

    def _tree(self, request, repo):
        return [
            {
                "type": "file",
                "path": name,
                "size": len(content),
                "oid": hashlib.sha1(content).hexdigest(),
            }
            for name, content in self.repos[repo].files.items()
        ]

    def _repo_file(self, request, repo, name):
        if (content := self.repos[repo].files.get(name)) is None:
            return 404, b"", ("X-Error-Code", "EntryNotFound")
        return (
            200,
            content,
            ("X-Repo-Commit", self._sha(repo)),
            ("ETag", hashlib.sha1(content).hexdigest()),
        )

    def _set(self, request, repo, name):
        self.settings.append((name, json.loads(request.body)))
        return {"stage": "BUILDING"} if name == "hardware" else {}

    def _runtime(self, request, repo):
        return {"stage": "RUNNING"} | dict(self.settings).get("volumes", {})

    def bucket(self, name):
        return self.folder / "buckets" / name

    def buckets(self):
        return list(self.bucket(USER).glob("*"))

    def _create_bucket(self, request, repo):
        assert json.loads(request.body) == {"visibility": "private"}
        self.bucket(repo := repo.replace("me/", f"{USER}/")).mkdir(parents=True, exist_ok=True)
        return {"url": f"{self.url}/buckets/{repo}"}

    def _bucket_info(self, request, repo):
        return {
            "id": repo,
            "private": True,
            "createdAt": "2026-01-01T00:00:00Z",
            "size": 0,
            "totalFiles": 0,
        }

    def _xet_token(self, request):
        store = self._next_store(keeping="xet-read" in request.path)
        ends = int(time.time()) + 3600
        headers = {
            "X-Xet-Cas-Url": store,
            "X-Xet-Access-Token": "x",
            "X-Xet-Token-Expiration": str(ends),
        }
        return (
            200,
            json.dumps({"casUrl": store, "accessToken": "x", "exp": ends}).encode(),
            *headers.items(),
        )

    def _next_store(self, *, keeping=True):
        """Whoever has used a store keeps it locked, so the next user gets a copy."""
        earlier, self._store = self._store, Path(mkdtemp(dir=self.folder))
        if keeping:
            shutil.copytree(earlier, self._store, dirs_exist_ok=True)
        return f"local://{self._store}"

    def _xet(self, **options):
        store = self._next_store(**options)
        return {"endpoint": store, "token": "x", "token_expiry_unix_secs": 2**32}

    def _add_files(self, request, repo):
        with XetSession().new_file_download_group(**self._xet()) as group:
            for line in map(json.loads, request.body.splitlines()):
                (target := self.bucket(repo) / line["path"]).parent.mkdir(
                    parents=True, exist_ok=True
                )
                target.write_bytes(b"")
                if set(line["xetHash"]) != {"0"}:
                    group.start_download_file(XetFileInfo(line["xetHash"], None), str(target))
        return {}

    def _paths_info(self, request, repo):
        (name,) = json.loads(request.body)["paths"]
        if not (path := self.bucket(repo) / name).exists():
            return []
        with XetSession().new_upload_commit(**self._xet(keeping=False)) as commit:
            upload = commit.start_upload_file(str(path))
        stored = upload.result().xet_info
        return [{"type": "file", "path": name, "size": stored.file_size, "xetHash": stored.hash}]

    def _bucket_file(self, request, repo):
        route = f"{self.url}/api/buckets/{repo}/xet-read-token"
        return 200, b"", ("X-Xet-Hash", "0" * 64), ("X-Xet-Refresh-Route", route)

    def _hardware(self, request):
        return [
            {"name": name, "prettyName": title, "cpu": "2", "ram": "16 GB", "accelerator": gpu}
            | {"unitCostMicroUSD": cost, "unitCostUSD": cost / 1e6, "unitLabel": "minute"}
            for name, title, cost, gpu in _HARDWARE
        ]

    def _run(self, request):
        """A fresh disk, with the bucket's folder for its mount, and no index to install from."""
        spec = json.loads(request.body)
        (disk := self.folder / "disk").exists() and shutil.rmtree(disk)
        disk.mkdir()
        (volume,) = spec["volumes"]
        mount = str(self.bucket(volume["source"]))
        command = [mount if part == volume["mountPath"] else part for part in spec["command"]]
        environment = {"HOME": str(disk), "TMPDIR": str(disk), "PIP_NO_INDEX": "1"}
        environment |= {"HF_HUB_OFFLINE": "1", "OMP_NUM_THREADS": "1", **spec["environment"]}
        environment["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.defpath])
        log = self.folder / f"{len(self.jobs)}.log"
        with log.open("wb") as file:
            process = subprocess.Popen(
                command, cwd=disk, env=environment, stdout=file, stderr=file, start_new_session=True
            )
        self.jobs.append(SimpleNamespace(spec=spec, process=process, log=log, ended=None))
        return self._job(request, str(len(self.jobs) - 1))

    def _job(self, request, job):
        record = self.jobs[int(job)]
        stage = {None: "RUNNING", 0: "COMPLETED"}.get(record.process.poll(), "ERROR")
        owner = {"id": "1", "name": USER, "type": "user"}
        return {"id": job, "owner": owner, "status": record.ended or {"stage": stage}}

    def _logs(self, request, job):
        *lines, _ = self.jobs[int(job)].log.read_text().split("\n")
        events = ({"data": line, "timestamp": "2026-01-01T00:00:00Z"} for line in lines)
        return 200, "".join(f"data: {json.dumps(event)}\n\n" for event in events).encode()

    def end(self, job, stage, message=None):
        record = self.jobs[int(job)]
        record.ended = {"stage": stage, "message": message}
        with suppress(ProcessLookupError):
            os.killpg(record.process.pid, signal.SIGKILL)
        record.process.wait()


@contextmanager
def running_hub(folder):
    folder.mkdir(exist_ok=True)
    hub = Hub(folder)
    with serving(hub.answer) as server:
        hub.url, hub.requests = server.url, server.requests
        try:
            yield hub
        finally:
            for number in range(len(hub.jobs)):
                hub.end(number, "DELETED")
