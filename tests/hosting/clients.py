"""A browser's requests, without the browser."""

import json
from uuid import uuid4

import httpx

from bioner_ui.web.tag.vocabularies import default_ids


class Browser:
    def __init__(self, server, *, cookie=None):
        self.server, self.session = server, uuid4().hex
        self.http = httpx.Client(base_url=server.url, timeout=120)
        cookie = cookie or self.http.get("/config").headers["set-cookie"]
        self.http.headers["cookie"] = cookie.partition(";")[0]

    def call(self, name, /, **values):
        return self.server.call(name, client=self.http, session=self.session, **values)

    def upload(self, name, content):
        return self.http.post("/gradio_api/upload", files={"files": (name, content)})

    def join(self, event, data, session=None):
        """Starts the first of Gradio's events whose function has this name."""
        events = self.server.config["dependencies"]
        index = next(dependency["id"] for dependency in events if dependency["api_name"] == event)
        body = {"fn_index": index, "data": data, "session_hash": session or self.session}
        return self.http.post("/gradio_api/queue/join", json=body)

    def run(self, event, data):
        """Every message of the event. The last says how it ended."""
        self.join(event, data).raise_for_status()
        messages, asked = [], {"session_hash": self.session}
        with self.http.stream("GET", "/gradio_api/queue/data", params=asked) as stream:
            for line in filter(None, stream.iter_lines()):
                messages.append(json.loads(line.removeprefix("data: ")))
                if messages[-1]["msg"] == "process_completed":
                    break
        return messages

    def tag(
        self, text, model="default", *, files=None, relations="", selector="", set_id="", terms=""
    ):
        """As the Tag button does. Gives the last status line, and keeps the types to show."""
        _, vocabularies = default_ids()
        given = [None, text, files, [model], relations, selector, vocabularies, set_id, "", terms]
        status, _, _, types, *_ = self.run("tag_input", [*given, ["abstract"]])[-1]["output"][
            "data"
        ]
        self.types = types.get("value")
        return status
