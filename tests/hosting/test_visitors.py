import inspect
import json
import re
import time
import warnings
from threading import Event, Thread

import httpx
import pytest
from gradio.routes import App
from gradio_client import Client
from gradio_client.exceptions import AppError

from bioner_core.curation.workspace import Workspace
from bioner_core.linking.bundled import bundled_vocabularies
from bioner_ui.web.curate import tab as curate
from bioner_ui.web.hardness import tab as hardness
from bioner_ui.web.hosting.fair_use import BusyError, Lanes, Rate
from bioner_ui.web.hosting.mode import Hosting
from bioner_ui.web.server import build_app
from bioner_ui.web.train import tab as train
from bioner_ui.web.zero_shot import tab as zero_shot
from tests.hosting.clients import Browser
from tests.jobs.helpers import wait_for
from tests.linking.samples import stored
from tests.local_server import serving
from tests.web.driving import Server

pytestmark = pytest.mark.slow

SECRET = "Zorbamycin eased gout."
LABELLED = json.dumps({"text": SECRET, "mentions": [{"start": 0, "end": 10, "type": "Chemical"}]})
TABS = {"curate": curate, "zero-shot": zero_shot, "hardness": hardness, "train": train}
OWNERS_ONLY = {
    *("adapt", "recipe_form", "check", "list_hardware", "quote", "start", "improve", "watch"),
    *("act", "download_job", "export_model", "import_model", "push_model", "delete_model"),
    *("adopt", "go_back", "add_vocabulary"),
}


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    limits = {
        "BIONER_MAX_PUBLIC_REQUEST_CHARS": "3000",
        "BIONER_MAX_PUBLIC_WORKSPACE_BYTES": "900000",
    }
    with Server(tmp_path_factory.mktemp("demo"), "--public", **limits) as running:
        yield running


@pytest.fixture
def ada(demo):
    return Browser(demo)


@pytest.fixture
def eve(demo):
    return Browser(demo)


def valid_arguments(function, ids):
    """A value of the right shape for each argument that it needs, or that can hold an id."""
    rule = {"text": "gout", "type": 1, "status": "accepted"}
    known = ids | {
        "name": "Mine", "guideline": "", "model": "zero-shot", "types": [], "format": "jsonl",
        "unfinished": True, "chosen": {}, "document": 1, "mentions": [], "rule": rule, "batch": "1",
        "index": 0, "changed": {"name": "A"}, "keep": True, "seen": {}, "revision": 0, "names": [],
        "gold_type": "Chemical", "places": [], "shown": None, "compared": [],
        "job_id": 1, "action": "delete", "repository": "a/b", "public": True, "launch": {},
        "type": 1, "first": [], "wanted": {}, "import_name": "1", "role": "curator",
        "invitation": 9, "member": "nobody", "sharing": {"curators": ["nobody"]}, "takers": [],
        "work": {"member": "nobody", "uploads": ["none"]}, "plan": {}, "behind": {}, "end": 1,
        "merge": False,
    }  # fmt: skip
    known["start"] = "few-shot" if function in hardness.CALLS else 0
    known["format"] = "json" if function.__name__ == "export_types" else "jsonl"
    parameters = list(inspect.signature(function).parameters.values())[1:]
    return {
        parameter.name: known[parameter.name]
        for parameter in parameters
        if parameter.default is parameter.empty or parameter.name in ids
    }


def test_no_call_reaches_another_visitors_projects_types_or_uploads(ada, eve):
    project = ada.call("create_project", name="Private")["result"]
    assert ada.call("add_documents", project_id=project, text=SECRET)["ok"]
    type_set = ada.call("list_sets", tab="zero-shot")["result"]["sets"][0][0]
    (upload,) = ada.upload("gold.jsonl", LABELLED).json()
    own_project = eve.call("list_projects")["result"]["projects"][0]["id"]
    own_set = eve.call("list_sets", tab="zero-shot")["result"]["sets"][0][0]
    visitor_arguments = {
        "project_id": own_project,
        "set_id": own_set,
        "source": {"project_id": own_project},
    }
    sources = [{"project_id": project}, {"uploads": [upload]}]
    hers = [
        ("project_id", project), ("set_id", type_set), ("copy_of", type_set), ("upload", upload),
        ("uploads", [upload]), *(("source", source) for source in sources),
        *(("request", {"source": source}) for source in sources),
    ]  # fmt: skip
    visitor_arguments |= {"edits": [], "upload": upload, "request": {}, "text": "Gout."}
    tried = set()
    for tab, module in TABS.items():
        for function in module.CALLS:
            name, parameters = function.__name__, inspect.signature(function).parameters
            for key, value in (pair for pair in hers if pair[0] in parameters):
                answer = eve.call(
                    name, tab=tab, **valid_arguments(function, visitor_arguments | {key: value})
                )
                refusal = answer.get("error") or answer["result"]["refusal"]["message"]
                assert re.search("no longer (exists|there)|does not allow", refusal), (name, key)
                tried.add(name)
    assert len(tried) > 35
    shown = ada.call("open_document", project_id=project, chosen={})["result"]
    assert shown["text"] == SECRET
    assert ada.call("gold_types", tab="zero-shot", source=sources[1], names=[])["ok"]


def test_a_visitor_tags_with_their_own_sets_and_no_others(demo, ada, eve):
    def offered(visitor):
        menus = visitor.run("list_menus", [""])[-1]["output"]["data"]
        return [set_id for _, set_id in menus[-1]["choices"] if set_id]

    workspaces = set(demo.home.glob("cache/visitors/*"))
    assert offered(ada) == []
    assert set(demo.home.glob("cache/visitors/*")) == workspaces
    ((set_id, name),) = ada.call("list_sets", tab="zero-shot")["result"]["sets"]
    assert (offered(ada), offered(eve)) == ([set_id], [])
    assert name in ada.tag("Gout.", "zero-shot", set_id=set_id)["message"]
    assert "Sign or symptom" in ada.types
    assert "no longer exists" in eve.tag("Gout.", "zero-shot", set_id=set_id)["error"]


def test_every_action_of_an_owners_is_refused(eve):
    ids = {"project_id": eve.call("list_projects")["result"]["projects"][0]["id"]}
    ids |= {"upload": eve.upload("model.zip", b"").json()[0], "request": {}}
    open_to_all = {"overview", "download_recipe", "recorded_job", "list_models"}
    assert {call.__name__ for call in train.CALLS} - OWNERS_ONLY == open_to_all
    for tab, module in TABS.items():
        for function in (call for call in module.CALLS if call.__name__ in OWNERS_ONLY):
            answer = eve.call(function.__name__, tab=tab, **valid_arguments(function, ids))
            assert "does not allow" in answer["error"], function
    fetching = {"run_id": "x", "step": 1, "place": 0, "fetch": True}
    assert "does not allow" in eve.call("open_episode", tab="hardness", **fetching)["error"]


def test_a_vocabulary_from_an_owners_file_is_not_offered(demo, eve, tmp_path):
    stored(tmp_path, "private", home=demo.home)
    ids = {"project_id": eve.call("create_project", name="Linked")["result"]}
    seen = eve.call("open_project", **ids)["result"]
    wanted = seen | {"vocabularies": {1: "private"}}
    assert eve.call("save_settings", **ids, seen=seen, wanted=wanted)["ok"]
    offered = eve.call("list_vocabularies")["result"]["stored"]
    assert [vocabulary["name"] for vocabulary in offered] == list(bundled_vocabularies())
    assert (
        "no vocabulary"
        in eve.call("search_concepts", **ids, type=1, text="gout", first=[])["error"]
    )


def test_a_visitors_sample_project_has_the_bundled_vocabularies(ada):
    projects = ada.call("list_projects")["result"]["projects"]
    (sample,) = (project for project in projects if "team" not in project["name"].lower())
    opened = ada.call("open_project", project_id=sample["id"])["result"]
    assert set(opened["vocabularies"].values()) == set(bundled_vocabularies())


def test_a_visitor_gets_ids_and_may_use_only_their_own_terms_within_the_limit(ada, eve):
    (upload,) = ada.upload("mine.csv", "term,type\nward,Place\n").json()
    assert "the terms in mine.csv" in ada.tag("Gout on the ward.", terms=upload)["message"]
    view = ada.run("show", [None, ada.types, 0, None, 1])[-1]["output"]["data"][2]
    gout, ward = view["documents"][0]["mentions"][0]
    assert (gout["concepts"][0]["id"], ward["type"]) == ("MESH:D006073", "Place")
    assert "no longer there" in eve.tag("Gout.", terms=upload)["error"]
    (upload,) = ada.upload("long.csv", "term,type\n" + "ward,Place\n" * 300).json()
    assert "terms file is over the limit of 3,000" in ada.tag("Gout.", terms=upload)["error"]


def test_file_addresses_sessions_and_events_are_their_visitors_own(demo, ada, eve):
    (upload,) = ada.upload("notes.txt", SECRET).json()
    (uploaded,) = eve.upload("notes.txt", "Mine.").json()
    project = ada.call("list_projects")["result"]["projects"][0]["id"]
    backup = ada.call("back_up_project", project_id=project)["result"]
    for address in (f"/gradio_api/file={upload}", f"/{backup}"):
        statuses = [
            client.get(address).status_code
            for client in (ada.http, eve.http, httpx.Client(base_url=demo.url))
        ]
        assert statuses[0] == 200
        assert set(statuses[1:]) <= {403, 404}
    climbing = (
        uploaded.rsplit("/", 3)[0]
        + f"/{uploaded.split('/')[-3]}/%2E%2E/"
        + upload.split("/", upload.count("/") - 2)[-1]
    )
    assert eve.http.get(f"/gradio_api/file={climbing}").status_code == 403
    file = [{"path": upload, "meta": {"_type": "gradio.FileData"}}]
    assert "Tagged 1 document" in ada.tag("", files=file)["message"]
    assert eve.join("tag_input", [None, "", file, ["default"], *[""] * 6]).status_code == 403
    event = ada.join("tag", [SECRET, "default", None]).json()["event_id"]
    ids = {"session_hash": eve.session, "event_id": event, "fn_index": 0}
    refused = [
        eve.join("show", [None, [], 0, None, 1], session=ada.session),
        eve.http.get("/gradio_api/queue/data", params={"session_hash": ada.session}),
        eve.http.get(f"/gradio_api/heartbeat/{ada.session}"),
        eve.http.get(f"/gradio_api/call/tag/{event}"),
        eve.http.post("/gradio_api/cancel", json=ids),
    ]
    assert [response.status_code for response in refused] == [403] * 5


def test_every_route_of_gradios_is_closed_but_those_that_the_page_and_the_api_need(eve):
    needed = re.compile(
        r"/(gradio_api/)?(|config|theme.css|favicon.ico|manifest.json|robots.txt|pwa_icon.*|log(in|out)"
        r"|(static|assets|svelte)/.*|info|openapi.json|app_id|user|startup-events|upload(_progress)?"
        r"|queue/(join|data)|component_server|cancel|reset|heartbeat/.*|call/.*/{event_id})/?"
    )
    with warnings.catch_warnings(action="ignore"):
        paths = App.create_app(build_app(Hosting())).openapi()["paths"]
    others = [
        (method, path) for path in paths for method in paths[path] if not needed.fullmatch(path)
    ]
    assert len(others) > 30
    for method, path in others:
        assert eve.http.request(method, re.sub(r"{.*?}", "x", path)).status_code == 403, path


def test_the_server_calls_no_address_and_reads_no_path_that_a_visitor_names(
    demo, eve, tiny_model, tmp_path
):
    with serving(lambda request: (200, b"{}")) as elsewhere:
        file = {"path": elsewhere.url, "meta": {"_type": "gradio.FileData"}}
        assert eve.http.get(f"/gradio_api/file={elsewhere.url}").status_code == 403
        assert eve.join("tag", ["gout", "default", [file]]).status_code == 403
        drafting = {"name": "A", "examples": "b", "writer": f"m@{elsewhere.url}"}
        assert "does not allow" in eve.call("draft", tab="zero-shot", **drafting)["error"]
        for model in (f"m@{elsewhere.url}", str(tiny_model), "hf:a/b"):
            assert "bundled models only" in eve.tag("Gout.", model)["error"]
        assert elsewhere.requests == []
    with Workspace(tmp_path).create("Crafted") as crafted:
        crafted.settings.selector = str(tiny_model)
    (backup,) = eve.upload("a.bioner", crafted.path.read_bytes()).json()
    project = eve.call("restore_project", upload=backup)["result"]["id"]
    assert (
        "bundled models only"
        in eve.call("add_documents", project_id=project, text="Gout.")["error"]
    )


def test_size_and_quota(demo, eve, tmp_path):
    client = Client(demo.url, verbose=False, analytics_enabled=False)
    assert client.predict("Aspirin helped.", api_name="/tag")["mentions"]
    with pytest.raises(AppError, match="over the limit of 3,000"):
        client.predict("x" * 3001, api_name="/tag")
    assert eve.upload("big.txt", b"x" * 900_001).status_code == 413
    answers = [eve.call("create_project", name=f"Project {number}") for number in range(9)]
    assert (answers[0]["ok"], "is full" in answers[-1]["error"]) == (True, True)
    backup = eve.call("back_up_project", project_id=answers[0]["result"])["result"]
    (tmp_path / "backup").write_bytes(eve.http.get(backup).content)
    Workspace().restore(tmp_path / "backup")
    assert [project.name for project in Workspace().projects()] == ["Project 0"]
    assert eve.call("delete_project", project_id=answers[0]["result"])["ok"]
    assert eve.call("create_project", name="Again")["ok"]
    assert not (demo.home / "projects").exists()


def test_an_idle_workspace_goes_with_its_uploads_and_requests_are_rationed(tmp_path):
    limits = {"BIONER_MAX_PUBLIC_IDLE_SECONDS": "2", "BIONER_MAX_PUBLIC_MINUTE_REQUESTS": "4"}
    with Server(tmp_path, "--public", **limits) as demo:
        ada, eve = Browser(demo), Browser(demo)
        assert ada.call("create_project", name="Mine")["ok"]
        statuses = [ada.upload("notes.txt", SECRET).status_code for _ in range(5)]
        assert (statuses[0], statuses[-1], eve.upload("a.txt", "").status_code) == (200, 429, 200)
        wait_for(lambda: not [*tmp_path.glob("*/visitors/*")], 30)


def test_an_allowance_comes_back_with_time(monkeypatch):
    rate, now = Rate("Wait."), time.monotonic()
    monkeypatch.setattr(time, "monotonic", lambda: now)
    rate.spend("ada", 50, per_minute=20, burst=60)
    with pytest.raises(BusyError, match="again in 60 s"):
        rate.spend("ada", 30, per_minute=20, burst=60)
    now += 60
    rate.spend("ada", 30, per_minute=20, burst=60)


def test_light_work_does_not_wait_for_heavy_work():
    lanes, started, released, done = Lanes(), Event(), Event(), []

    def heavy():
        started.set()
        done.append(released.wait(30))

    threads = [Thread(target=lanes.run, args=("eve", 20, heavy)) for _ in range(2)]
    [thread.start() for thread in threads]
    wait_for(lambda: started.is_set() and lanes._running.total() == 2)
    assert (lanes.run("ada", 0.1, lambda: "tagged"), done) == ("tagged", [])
    with pytest.raises(BusyError, match="still running"):
        lanes.run("eve", 20, heavy)
    released.set()
    [thread.join() for thread in threads]
    assert done == [True, True]


def test_the_api_serves_as_mcp_tools_that_answer_in_json(demo):
    def ask(method, **params):
        body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        accepted = {"accept": "application/json, text/event-stream"}
        answer = httpx.post(f"{demo.url}/gradio_api/mcp/", json=body, headers=accepted, timeout=60)
        return json.loads(answer.text.partition("data: ")[2] or answer.text)["result"]

    assert [tool["name"] for tool in ask("tools/list")["tools"]] == [
        *("tag", "tag_many", "analyse", "link", "relate", "search_vocabulary"),
        *("list_projects", "add_to_project", "export_project"),
    ]
    (content,) = ask("tools/call", name="analyse", arguments={"text": "Aspirin caused asthma."})[
        "content"
    ]
    assert json.loads(content["text"])["documents"][0]["relations"][0]["head"] == "MESH:D001241"
    (content,) = ask("tools/call", name="tag_many", arguments={"texts": ["Gout flared."]})[
        "content"
    ]
    assert json.loads(content["text"])[0]["mentions"][0]["type"] == "Disease"
    refused = ask("tools/call", name="tag", arguments={"text": "Gout.", "model": "hf:a/b"})
    assert (refused["isError"], "bundled models only" in refused["content"][0]["text"]) == (
        True,
        True,
    )
