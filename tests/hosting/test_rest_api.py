import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect

from bioner_core.curation.team.members import add_member
from bioner_core.curation.workspace import Workspace
from bioner_ui.users import Users
from tests.hosting.clients import Browser
from tests.web.driving import Server, chromium, press

pytestmark = pytest.mark.slow

PASSWORD = "correct horse battery"
MANUAL = (Path(__file__).parents[2] / "docs/pipelines.md").read_text("utf-8")
HARM = "Cisplatin caused hearing loss."


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    """A public server with logins. `maya` manages the project Pilot, and `bob` curates there."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BIONER_HOME", str(home := tmp_path_factory.mktemp("api")))
        with Workspace().create("Pilot", model="") as project:
            for name, role in (("maya", "manager"), ("bob", "curator")):
                Users().set_password(name, PASSWORD, administrator=False)
                add_member(project, name, role)
        tokens = {name: Users().make_token(name, "Tests") for name in ("maya", "bob")}
        session = Users().new_session("bob")
    with Server(home, "--public", BIONER_MAX_PUBLIC_REQUEST_CHARS="200") as server:
        server.address, server.tokens, server.session = f"{server.url}/api/v1", tokens, session
        server.clients = {
            name: httpx.Client(base_url=server.address, headers=bearer(token), timeout=120)
            for name, token in (tokens | {"visitor": ""}).items()
        }
        yield server


def bearer(token):
    return {"authorization": f"Bearer {token}"} if token else {}


def test_the_manuals_curl_commands_run(api):
    commands = re.findall(r"^curl .+", MANUAL, re.MULTILINE)
    options = [
        "--fail-with-body",
        "--noproxy",
        "*",
        "-H",
        f"Authorization: Bearer {api.tokens['maya']}",
    ]
    health, tagged, linked, concepts, added, exported = (
        json.loads(
            subprocess.check_output([*shlex.split(line.replace("$API", api.address)), *options])
        )
        for line in commands
    )
    assert health["status"] == "ok"
    assert tagged["documents"][0]["relations"][0]["tail"] == "MESH:D034381"
    assert linked["documents"][0]["mentions"][0]["concept_ids"] == [concepts[0]["id"]]
    assert (added["added"], exported["id"]) == (1, "note-1")


def test_documents_pass_from_one_call_to_the_next(api):
    client = api.clients["visitor"]
    answer = client.post("/tag", json={"documents": [HARM, {"id": 7, "text": ""}]}).json()
    for step in ("/link", "/relate"):
        answer = client.post(step, json={"documents": answer["documents"]}).json()
    first, second = answer["documents"]
    assert (first["relations"][0]["head"], second["id"]) == ("MESH:D002945", "7")


@pytest.mark.parametrize(
    ("person", "path", "body", "status", "words"),
    [
        ("maya", "/tag", {}, 400, "either “text” or “documents”"),
        ("maya", "/tag", {"text": HARM, "links": True}, 422, "links"),
        ("maya", "/tag", {"text": HARM, "only": ["Drug"]}, 400, "no type “Drug”"),
        ("maya", "/tag", {"text": HARM, "model": "mine"}, 403, "administrator"),
        ("maya", "/relate", {"documents": [], "model": "default"}, 400, "does not find relations"),
        ("maya", "/link", {"documents": [{"text": "", "mentions": [{"start": 0, "end": 4, "type": "Gene"}]}]}, 400, "Document 1: The mention at 0-4"),
        ("maya", "/projects/Other/export", None, 404, "project"),
        ("maya", "/projects/Pilot/export?format=pdf", None, 400, "can be written"),
        ("maya", "/vocabularies/mesh/search?q=gout", None, 404, "default-diseases"),
        ("bob", "/projects/Pilot/export", None, 403, "manager"),
        ("bob", "/projects/Pilot/documents", {"documents": [HARM]}, 403, "manager"),
        ("visitor", "/tag", {"text": HARM * 10}, 413, "200"),
    ],
)  # fmt: skip
def test_a_refusal_has_its_status_and_says_why(api, person, path, body, status, words):
    answer = api.clients[person].request("GET" if body is None else "POST", path, json=body)
    assert (answer.status_code, words in answer.json()["detail"]) == (status, True), answer.text


def test_a_visitor_reaches_no_members_project(api):
    http = Browser(api).http
    assert "Pilot" not in http.get("/api/v1/projects").text
    assert http.get("/api/v1/projects/Pilot/export").status_code == 404


def test_only_its_owner_revokes_a_token_and_no_token_makes_another(api):
    bob = Browser(api, cookie=f"bioner-user={api.session}")
    token = bob.call("make_token", tab="account", label="Script")["result"]
    token_id = bob.call("list_tokens", tab="account")["result"][-1]["id"]
    assert token not in (api.home / "users.json").read_text()
    for headers in (bearer(token), bearer(api.tokens["maya"]), {}):
        answer = api.call(
            "make_token", tab="account", headers=headers, session=str(headers)[-20:], label="More"
        )
        assert answer["kind"] == "RoleError"
    users_projects = httpx.get(f"{api.address}/projects", headers=bearer(token)).json()
    assert [project["role"] for project in users_projects] == ["curator"]
    bob.call("revoke_token", tab="account", token_id=token_id)
    assert httpx.get(f"{api.address}/projects", headers=bearer(token)).status_code == 401


def test_a_token_is_its_owners_and_ends_with_their_password():
    for name in ("ada", "eve"):
        Users().set_password(name, PASSWORD)
    token = Users().make_token("ada", "Script")
    Users().revoke_token("eve", Users().tokens_of("ada")[0].id)
    assert Users().owner_of_token(token) == "ada"
    Users().set_password("ada", PASSWORD.upper())
    assert Users().owner_of_token(token) == ""


def test_a_token_is_made_and_revoked_in_the_page(api):
    with chromium() as browser:
        page = browser.new_page()
        page.request.post(f"{api.url}/login", form={"username": "maya", "password": PASSWORD})
        page.goto(api.url)
        press(page, "API tokens")
        page.get_by_label("What a new token is for").fill("<b>Nightly</b>")
        press(page, "Make a token")
        headers = bearer(page.get_by_label("Your new token").input_value())
        assert httpx.get(f"{api.address}/projects", headers=headers).json()[0]["name"] == "Pilot"
        press(page, "Revoke <b>Nightly</b>")
        expect(page.locator(".token-row strong")).to_have_text(["Tests"])
        assert httpx.get(f"{api.address}/projects", headers=headers).status_code == 401
        page.goto(f"{api.address}/docs")
        expect(page.locator("pre").first).to_contain_text(f'$TOKEN" {api.address}/tag --json')
        expect(page.locator("main")).to_contain_text(
            api.address.replace("api/v1", "gradio_api/mcp/")
        )


def test_schemathesis_finds_no_server_error(api, tmp_path):
    """As a member, who can name no model or server but those that are bundled."""
    (tmp_path / "schemathesis.toml").write_text(
        '[parameters]\n"path.project" = "Pilot"\n"path.vocabulary" = "default-diseases"\n'
    )
    command = [
        *(Path(sys.executable).with_name("schemathesis"), "run", f"{api.address}/openapi.json"),
        *("--url", api.address, "--header", f"Authorization: Bearer {api.tokens['maya']}"),
        *("--checks", "not_a_server_error,response_schema_conformance", "--seed", "1"),
        *("--max-examples", "50", "--suppress-health-check", "all"),
    ]
    environment = os.environ | {"NO_PROXY": "127.0.0.1"}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-4000:]
