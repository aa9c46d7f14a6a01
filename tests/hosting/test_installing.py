import json
import shutil
import subprocess
from pathlib import Path

import httpx
import pytest

from bioner_ui.space import stage
from tests.hosting.clients import Browser
from tests.hosting.installing import CHECKOUT, Environment, ServerElsewhere

pytestmark = pytest.mark.slow

PARTS = (
    "app.py",
    "assets",
    "bioner_core",
    "bioner_ui",
    "training",
    "LICENSE",
    "README.md",
    "pyproject.toml",
    "requirements.txt",
    ".gitignore",
)


def files_in(folder):
    return sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())


def as_git_url(folder):
    """Of the files as they are now, committed or not."""
    git = ["git", f"--git-dir={folder}", f"--work-tree={CHECKOUT}", "-c", "core.compression=0"]
    author = [
        "-c",
        "user.name=Test",
        "-c",
        "user.email=test@example.org",
        "-c",
        "commit.gpgsign=false",
    ]
    subprocess.run(["git", "init", "--quiet", "--bare", folder], check=True)
    subprocess.run([*git, "add", *PARTS], cwd=CHECKOUT, check=True)
    subprocess.run([*git, *author, "commit", "--quiet", "--message=Copy"], check=True)
    return f"git+{folder.as_uri()}"


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installation_serves_tags_and_deploys_offline(source, tmp_path, private_home):
    environment = Environment(tmp_path / "environment")
    if source == "wheel":
        environment.pip("wheel", "--no-deps", "--wheel-dir", tmp_path, CHECKOUT)
    package = next(tmp_path.glob("*.whl"), None) or as_git_url(tmp_path / "repository")
    environment.pip("install", "--no-deps", "--ignore-installed", "--no-compile", package)
    location = environment.run("python", "-c", "import bioner_core; print(bioner_core.__file__)")
    assert Path(location).is_relative_to(tmp_path)
    tagged = json.loads(environment.run("bioner", "tag", "--link", "--text", "Aspirin eased gout."))
    assert [mention["type"] for mention in tagged["mentions"]] == ["Chemical", "Disease"]
    assert tagged["mentions"][0]["concept_ids"] == ["MESH:D001241"]
    command = [environment.bin / "bioner", "serve", "--public"]
    with ServerElsewhere(private_home, command, folder=tmp_path) as server:
        assert "Tagged 1 document" in Browser(server).tag("Gout.")["message"]
        assert httpx.get(f"{server.url}/bioner/static/curate/main.js").is_success
    environment.run("bioner", "deploy", "--dry-run", "-o", tmp_path / "staged")
    stage(tmp_path / "from-checkout")
    assert files_in(tmp_path / "staged") == files_in(tmp_path / "from-checkout")
    shutil.rmtree(tmp_path)
