"""The manual's links lead somewhere, and it covers every format, command and setting."""

import re
from dataclasses import fields
from pathlib import Path

import pytest

import bioner_core
from bioner_core.formats import FORMATS
from bioner_core.learning.recipe import Data, Recipe, bundled_recipes
from bioner_core.limits import Limits
from bioner_core.models.method_table import METHODS, method_part
from bioner_ui.cli import _COMMANDS

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("training/**/*.md")]
SOURCE_FOLDERS = ["", "bioner_core", "bioner_ui"]


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


def prose(page):
    return re.sub(r"```.*?```", "", read(page), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def without_a_row(names, page):
    """Those of the names that no table of the page has in its first column."""
    first_cells = " ".join(re.findall(r"^\| (.+?) \|", read(page), flags=re.MULTILINE))
    return [name for name in names if not re.search(rf"`{re.escape(name)}[`( ]", first_cells)]


def test_every_link_leads_to_a_file_and_heading():
    broken = []
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {file}#{anchor}")
    assert not broken


def test_every_page_is_listed_in_the_readme():
    pages = [page.relative_to(ROOT).as_posix() for page in ROOT.glob("docs/**/*.md")]
    assert [page for page in pages if f"({page})" not in read("README.md")] == []


def test_source_files_and_modules_that_the_manual_names_exist():
    missing = []
    for page in PAGES:
        files = re.findall(r"`(\w+/[\w/]+\.(?:py|js|toml))`", read(page))
        modules = re.findall(r"python -m ([\w.]+)", read(page))
        for path in files + [module.replace(".", "/") for module in modules]:
            places = [ROOT / folder / path for folder in SOURCE_FOLDERS]
            if not any(place.exists() or place.with_suffix(".py").exists() for place in places):
                missing.append(f"{page.name}: {path}")
    assert not missing


def test_pages_that_the_code_names_exist():
    sources = [*ROOT.glob("bioner_*/**/*.py"), *ROOT.glob("training/**/*.py")]
    named = {page for source in sources for page in re.findall(r"docs/[\w/-]+\.md", read(source))}
    assert named
    assert [page for page in named if not (ROOT / page).exists()] == []


def test_every_format_has_a_row():
    assert without_a_row(FORMATS, "docs/formats.md") == []


def test_every_command_python_name_and_limit_has_a_row():
    commands = [f"bioner {name}" for name in _COMMANDS]
    limits = [f"BIONER_MAX_{limit.name.upper()}" for limit in fields(Limits)]
    assert without_a_row(commands + limits, "docs/reference.md") == []
    reference = read("docs/reference.md")
    assert [name for name in bioner_core.__all__ if f"`{name}" not in reference] == []


def test_every_recipe_and_key_has_a_row():
    names = [*bundled_recipes(), *Recipe.model_fields, *Data.model_fields]
    assert without_a_row(names, "docs/recipes.md") == []


@pytest.mark.parametrize("method", METHODS)
def test_every_setting_has_a_row_on_its_methods_page(method):
    link = re.search(rf"\[[^\]]*`{method}`[^\]]*\]\((methods/.+?)\)", read("docs/recipes.md"))
    assert without_a_row(method_part(method, "settings").model_fields, f"docs/{link[1]}") == []
