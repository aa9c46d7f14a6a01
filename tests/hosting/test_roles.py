"""Every route of a team's server, tried with every role and by a member of another project."""

import inspect
import shutil
from uuid import uuid4

import httpx
import pytest

from bioner_core.curation.team import invitations
from bioner_core.curation.team.members import add_member
from bioner_core.curation.workspace import Workspace
from bioner_ui.users import Users
from bioner_ui.web.declarations import TABS
from tests import ncbi
from tests.curation.helpers import add
from tests.curation.team import annotate, share
from tests.hosting.clients import Browser
from tests.local_server import serving
from tests.web.driving import Server

pytestmark = pytest.mark.slow

PASSWORD = "correct horse battery"
SECRET_ID = "SECRET:1"
# `stranger` manages another project. Each may do all that those before them may.
PEOPLE = ["stranger", "bob", "rita", "maya", "root"]
LEAST_ROLE = {
    "stranger": """describe overview open_run try_model list_projects list_vocabularies advance
        search_pubmed open_episode results to_sentences colour_of watch recorded_job
        download_recipe list_models list_sets open_set create_set change_set delete_set add_types
        change_type restore_set import_types export_types draft list_sources
        list_tokens make_token revoke_token""",
    "bob": """open_project guidelines activity summary inconsistencies queue_page open_document
        suggest_links save preview_everywhere apply_everywhere revert_everywhere last_mend
        suggest_concepts search_concepts id_conflicts open_findings download_findings list_pairs
        list_concepts show_evidence show_heat_map show_network show_years""",
    "rita": "agreement disagreements settle_alike add_comment answer_change",
    "maya": """save_settings delete_project back_up_project add_documents tag_again stop_tagging
        export save_terms stop_adding remove_document team_overview invite withdraw_invitation
        set_role remove_member share_out hand_on change_rules import_work download_texts
        list_releases make_release release_card download_release delete_release
        score send_to_curate check_examples send preview gold_types check improve adopt go_back""",
    "root": """create_project create_sample_team restore_project add_vocabulary adapt act
        download_job recipe_form list_hardware quote start export_model import_model push_model
        delete_model keep_as_project""",
}
NEEDED = {call: person for person, calls in LEAST_ROLE.items() for call in calls.split()}
ELEMENT_IDS = {"ZeroShot": "zero-shot", "PubMed": "curate"}


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    """A server with a project in which `ada` has finished the document that `bob` has too."""
    with pytest.MonkeyPatch.context() as patch, serving(ncbi.answer) as pubmed:
        patch.setenv("BIONER_HOME", str(home := tmp_path_factory.mktemp("team")))
        for name in PEOPLE:
            Users().set_password(name, PASSWORD, administrator=name == "root")
        with Workspace().create("Other", model="") as other:
            add_member(other, "stranger", "manager")
        with Workspace().create("Gout", model="") as project:
            add(project, "Aspirin eased gout.")
            share(project, "ada", "bob")
            add_member(project, "maya", "manager")
        annotate(project, "ada", 1, ("gout", "Disease"), concept_ids=[SECRET_ID])
        sessions = {name: f"bioner-user={Users().new_session(name)}" for name in PEOPLE}
        with Server(home, HF_HUB_OFFLINE="1", BIONER_EUTILS_URL=pubmed.url) as server:
            server.config = httpx.get(f"{server.url}/config", auth=("root", PASSWORD)).json()
            server.project = project
            server.people = {name: Browser(server, cookie=sessions[name]) for name in PEOPLE}
            yield server


def arguments_for(function, project_id, own):
    """Values that pass validation. Past the check of rights, most lead quickly to some error."""
    source = {"project_id": project_id}
    known = own | {
        "project_id": project_id, "source": source, "request": {"source": source},
        "launch": source, "name": "none", "model": "default", "format": "json", "unfinished": True,
        "chosen": {}, "document": 1, "mentions": [], "edits": [], "batch": "1", "type": 1,
        "rule": {"text": "flu", "type": 1, "status": "accepted"}, "text": "", "first": [],
        "seen": {}, "wanted": {}, "import_name": "1", "token": "", "query": "", "run_id": "none",
        "step": 1, "place": 0, "places": [], "start": 0, "end": 1, "shown": None, "compared": [],
        "job_id": 1, "action": "delete", "recipe": "none", "repository": "a/b", "public": False,
        "changed": {}, "revision": -1, "types": [], "index": 9, "keep": True, "examples": "",
        "names": [], "gold_type": "Disease", "behind": {}, "merge": False, "role": "curator",
        "invitation": 9, "member": "nobody", "sharing": {"curators": ["nobody"]}, "takers": [],
        "work": {"member": "nobody", "uploads": [own["upload"]]}, "plan": {},
        "label": "Script", "token_id": "none",
    }  # fmt: skip
    if function in TABS["Explore"]:
        explored = {"kind": "project", "name": project_id}
        known |= {"source": explored, "filters": {}, "order": "name", "subject": {"concept": "1"}}
    known |= {
        "list_pairs": {"order": "shared"},
        "adapt": {"start": "few-shot"},
        "export": {"format": "jsonl"},
        "download_texts": {"format": "jsonl"},
        "add_documents": {"text": "Aspirin eased gout."},
        "remove_document": {"document": 9},
        "tag_again": {"model": "zero-shot"},
    }.get(function.__name__, {})
    wanted_too = ("project_id", "text")
    return {
        parameter.name: known[parameter.name]
        for parameter in list(inspect.signature(function).parameters.values())[1:]
        if parameter.default is parameter.empty or parameter.name in wanted_too
    }


def test_the_table_names_every_call():
    assert {call.__name__ for calls in TABS.values() for call in calls} == NEEDED.keys()


@pytest.mark.parametrize("person", PEOPLE)
def test_each_call_is_open_to_its_roles_and_no_others(team, person):
    browser, wrong = team.people[person], []
    own = {
        "set_id": browser.call("list_sets", tab="zero-shot")["result"]["sets"][0][0],
        "upload": browser.upload("empty.txt", b"").json()[0],
    }
    for tab, calls in TABS.items():
        for function in calls:
            name = function.__name__
            may = PEOPLE.index(person) >= PEOPLE.index(NEEDED[name])
            # These would load models and tag, which other tests cover.
            if may and name in ("create_sample_team", "tag_again", "send", "preview"):
                continue
            project_id = team.project.id
            if name in ("delete_project", "adopt", "go_back"):
                project_id = uuid4().hex
                shutil.copy(team.project.path, team.project.path.with_stem(project_id))
            values = arguments_for(function, project_id, own)
            answer = browser.call(name, tab=ELEMENT_IDS.get(tab, tab.lower()), **values)
            is_refused = answer.get("kind") in ("RoleError", "NoProjectError")
            is_sound = answer["ok"] or answer.get("kind", "fault") != "fault"
            has_leaked = person in ("stranger", "bob") and SECRET_ID in str(answer)
            if is_refused == may or not is_sound or has_leaked:
                wrong.append((tab, name, answer))
    assert wrong == []


@pytest.mark.parametrize("person", PEOPLE)
def test_only_reviewers_open_the_gold(team, person):
    answer = team.people[person].call("queue_page", project_id=f"{team.project.id}:gold", chosen={})
    assert answer["ok"] == (person not in ("stranger", "bob"))


def test_a_manager_names_no_recipe_file_or_model(team):
    maya, values = team.people["maya"], {"project_id": team.project.id}
    seen = maya.call("open_project", **values)["result"]
    for name, more in (
        ("check", {"tab": "train", "launch": values | {"changes": {"data": "users.json"}}}),
        ("adopt", {"tab": "train", "model": "somebody-elses", **values}),
        ("tag_again", {"model": "somebody-elses", **values}),
        ("save_settings", {"seen": seen, "wanted": seen | {"model": "somebody-elses"}, **values}),
        ("act", {"tab": "train", "job_id": 1, "action": "cancel"}),
    ):
        assert maya.call(name, **more)["kind"] == "RoleError", name


def test_a_members_uploads_downloads_and_types_are_their_own(team):
    bob, maya, root = (team.people[name] for name in ("bob", "maya", "root"))
    for other in (maya, root):
        (upload,) = other.upload("gold.txt", b"Gout.").json()
        download = other.call("back_up_project", project_id=team.project.id)["result"]
        assert other.http.get(download).is_success
        assert bob.http.get(download).status_code == 404
        assert bob.http.get(f"/gradio_api/file={upload}").status_code == 403
        assert bob.join("tag_input", [{"path": upload}]).status_code == 403
        assert other.call("create_set", tab="zero-shot", name="Private")["ok"]
    assert "Private" not in str(bob.call("list_sets", tab="zero-shot"))
    assert "Only an administrator" in bob.tag("Gout.", "somebody-elses")["error"]


def test_nothing_answers_someone_who_is_signed_out(team):
    for path in ("config", "gradio_api/info", "bioner/downloads/1", "gradio_api/mcp/schema"):
        assert httpx.get(f"{team.url}/{path}").status_code == 401
    assert team.call("list_projects") == {"detail": "Sign in first."}


def test_an_edit_is_not_saved_for_whoever_signs_in_next(team):
    bob = team.people["bob"]
    message = {
        "name": "save",
        "with": {"project_id": team.project.id, "edits": []},
        "person": "ada",
    }
    component = next(
        c["id"] for c in team.config["components"] if c["props"].get("elem_id") == "curate"
    )
    body = {
        "component_id": component,
        "fn_name": "call",
        "session_hash": bob.session,
        "data": message,
    }
    answer = bob.http.post("/gradio_api/component_server/", json=body).json()
    assert (answer["ok"], answer["retry"]) == (False, True)


def test_an_invitation_gives_nobody_an_account_or_a_name_that_is_taken(team):
    with Workspace(team.home).project(team.project.id) as project:
        link = f"{team.url}/{invitations.join_address(invitations.invite(project, 'curator'))}"

    def join(name, password=PASSWORD):
        return httpx.post(link, data={"username": name, "password": password}, timeout=60)

    # `ada` has no account here, but has work that a new one of that name would inherit.
    for name, password, problem in (
        ("root", "a wrong password", "is taken"),
        ("ROOT", PASSWORD, "is taken"),
        ("Ada", PASSWORD, "is taken"),
        ("owner", PASSWORD, "is taken"),
        ("<b>cy", PASSWORD, "A name takes"),
        ("cy", "short", "A password needs"),
    ):
        page = join(name, password).text
        assert (problem in page, "<b>" in page) == (True, False), name
    cy = Browser(team, cookie=join("cy").headers["set-cookie"])
    overview = cy.call("list_projects")["result"]
    assert (overview["is_administrator"], overview["projects"][0]["role"]) == (False, "curator")
    assert (join("dee").status_code, httpx.get(f"{link}0").status_code) == (404, 404)
