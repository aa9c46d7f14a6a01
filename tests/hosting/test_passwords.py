import io
import shutil

import httpx
import pytest
from gradio_client import Client
from playwright.sync_api import expect

from bioner_core.curation.workspace import Workspace
from bioner_ui.users import Users
from tests.web.driving import Server, press

PASSWORD = "correct horse ✓"


def test_listening_beyond_this_computer_needs_logins_or_public_mode(bioner):
    # No such interface exists, so nothing could listen even if the check failed.
    status, _, errors = bioner("serve", "--host", "nowhere.invalid")
    assert (status, "bioner users add" in errors) == (1, True)


def test_users_are_added_and_removed_and_no_password_is_stored(bioner, private_home, monkeypatch):
    for typed, expected in (("short\n", 1), (f"{PASSWORD}\r\n", 0)):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        assert bioner("users", "add", "ada")[0] == expected
    assert (bioner("users")[1], Users().is_password("ada", PASSWORD)) == ("ada\n", True)
    assert "horse" not in (private_home / "users.json").read_text()
    session = Users().new_session("ada")
    assert (Users().of_session(session), Users().of_session(session[:-2])) == ("ada", "")
    Users().set_password("ada", PASSWORD)
    assert Users().of_session(session) == ""
    assert [bioner("users", "remove", "ada")[0] for _ in range(2)] == [0, 1]


@pytest.mark.slow
def test_a_team_signs_in_and_its_projects_outlast_a_wiped_disk(page, private_home, tmp_path):
    Users().set_password("ada", PASSWORD)
    with Server(private_home, BIONER_SNAPSHOTS=str(tmp_path / "bucket")) as server:
        for path in ("config", "gradio_api/info", "gradio_api/mcp/schema", "bioner/downloads/1"):
            assert httpx.get(f"{server.url}/{path}").status_code == 401
        assert httpx.get(f"{server.url}/gradio_api/mcp/schema", auth=("ada", PASSWORD)).is_success
        client = Client(server.url, auth=("ada", PASSWORD), verbose=False, analytics_enabled=False)
        assert client.predict("Gout flared.", api_name="/tag")["mentions"]
        with pytest.raises(ValueError, match="Invalid credentials"):
            Client(server.url, auth=("ada", "wrong"), verbose=False, analytics_enabled=False)

        page.goto(server.url)
        for password, shown in (("wrong", "password is wrong"), (PASSWORD, "Signed in as ada")):
            page.get_by_label("Name").fill("ada")
            page.get_by_label("Password").fill(password)
            press(page, "Sign in")
            expect(page.locator("body")).to_contain_text(shown)
        page.locator("#tag-viewer mark").first.wait_for()
        page.get_by_role("tab", name="Curate").click()
        press(page, "Try it on examples")
        page.locator("#curate .marked-text mark").first.wait_for()
        page.goto("about:blank")

        server.process.terminate()
        server.process.wait()
        shutil.rmtree(private_home)
        server.start()
        assert [project.name for project in Workspace().projects()] == ["Examples"]
        page.goto(server.url)
        expect(page.locator("#account")).to_contain_text("Last snapshot: ")
        expect(page.locator("#account")).not_to_contain_text("none yet")
        page.locator("#tag-viewer mark").first.wait_for()
        press(page, "Sign out")
        page.get_by_label("Password").wait_for()

        guess = {"username": "ada", "password": "wrong"}
        assert 429 in (httpx.post(f"{server.url}/login", data=guess).status_code for _ in range(30))
        # With its last user gone, the server is closed, and not open to all.
        Users().remove("ada")
        assert httpx.get(f"{server.url}/config").status_code == 401
