"""The manual's commands run, its recipes load, and its links lead somewhere."""

import re
import runpy
import shlex
import shutil
import tomllib
from pathlib import Path

import click
import pytest

import racekit
from racekit.cli import main
from racekit_common.settings import to_record
from tests.support.campaign import make_campaign
from tests.support.races import model_bytes

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, *languages):
    found = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    return [text for language, text in found if language in languages]


def commands(page, *languages):
    """What follows `racekit` on each line, up to a remark set off by several spaces."""
    lines = (line for text in blocks(page, *languages) for line in text.splitlines() if line.startswith("racekit "))
    return [shlex.split(re.split(r"\s{2,}", line)[0].replace("\\", "/"))[1:] for line in lines]


@pytest.fixture
def workshop(tmp_path, monkeypatch):
    monkeypatch.setenv("BANNERLORD_GAME_DIR", str(make_campaign(tmp_path / "game")))
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples", tmp_path / "examples", ignore=shutil.ignore_patterns("build", ".racekit"))
    (tmp_path / "ogre.fbx").write_bytes(model_bytes("unreal5", ".fbx"))
    return tmp_path


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page, "console")], ids=lambda page: page.name)
def test_a_walk_through_runs_from_top_to_bottom(run, workshop, page):
    for words in commands(page, "console"):
        result = run(*words)
        assert result.exit_code == 0, (words, result.output)


def parse(words):
    command, context = main, click.Context(main)
    while isinstance(command, click.Group):
        _, command, words = command.resolve_command(context, words)
    command.make_context("racekit", words)


@every_page
def test_every_other_command_shown_is_one_that_racekit_accepts(page):
    for words in commands(page, ""):
        parse(words)
    with pytest.raises(click.UsageError):
        parse(["tpac", "list", "--no-such-option"])


@every_page
def test_recipes_shown_have_only_real_keys(page):
    for table in map(tomllib.loads, blocks(page, "toml")):
        if "preset" not in table:
            model = {name: {"model": "a.glb"} | table[name] for name in ("body", "female") if name in table}
            assert to_record({"id": "shown"} | table | model, racekit.Recipe, page.name).id


@every_page
def test_links_lead_to_files_and_headings(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings], path


def test_the_pages_list_every_command_and_function():
    listed, api = ((ROOT / "docs" / name).read_text("utf-8") for name in ("commands.md", "python-api.md"))
    assert [name for name in main.list_commands(None) if f"`{name}" not in listed] == []
    assert [name for name in racekit.__all__ if name.islower() and f"`{name}" not in api] == []
    assert all(getattr(racekit, name) for name in racekit.__all__)


def test_the_api_page_runs(workshop, capsys):
    exec(blocks(ROOT / "docs" / "python-api.md", "python")[0], {})
    assert capsys.readouterr().out.split()[1] == "True"


def test_the_batch_example_installs_its_races(workshop, monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", ["batch_install.py", "game"])
    with pytest.raises(SystemExit, match="0"):
        runpy.run_path("examples/batch_install.py")
    assert capsys.readouterr().out.split() == ["halfling:", "installed", "giant:", "installed", "goblin:", "installed"]
    assert (workshop / "game" / "Modules" / "goblin" / "AssetPackages").is_dir()
