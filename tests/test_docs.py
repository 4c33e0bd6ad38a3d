"""The manual's commands run, its recipes load, and its links lead somewhere."""

import re
import runpy
import shlex
import shutil
import tomllib
from pathlib import Path

import click
import pytest
from msgspec.inspect import DataclassType, StructType, type_info

import racekit
from racekit.cli import main
from racekit_common.settings import to_record
from rig import Body
from rig.formats.files import encode_model
from rig.human import HUMAN
from tests.support.campaign import make_campaign
from tests.support.dotnet import add_empty_assemblies, put_compiler
from tests.support.races import model_bytes
from tests.support.weapons import club

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
TASKS = ("first-race", "character", "faction", "monster", "check-a-mod", "kit")
EDIT = re.compile(r"# (Add to|Change in) (\S+)\n")


def blocks(page, *languages):
    found = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    return [text for language, text in found if language in languages]


def commands(*texts):
    """What follows `racekit` on each line, up to a remark set off by several spaces."""
    lines = (line for text in texts for line in text.splitlines() if line.startswith("racekit "))
    return [shlex.split(re.split(r"\s{2,}", line)[0].replace("\\", "/"))[1:] for line in lines]


@pytest.fixture
def workshop(tmp_path, monkeypatch):
    """The files that the pages name, beside a made-up game."""
    monkeypatch.setenv("BANNERLORD_GAME_DIR", str(add_empty_assemblies(make_campaign(tmp_path / "game"))))
    put_compiler(tmp_path / "compiler", monkeypatch)
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples", "examples", ignore=shutil.ignore_patterns("build", ".racekit"))
    for name in ("ogre.fbx", "troll.fbx"):
        Path(name).write_bytes(model_bytes("unreal5", ".fbx"))
    for name in ("aria.vrm", "orc.glb"):
        Path(name).write_bytes(model_bytes())
    Path("club.glb").write_bytes(encode_model(Body(HUMAN, (club(),)), ".glb"))
    return tmp_path


def edit_recipe(verb, file, text):
    """As a reader would: paste it at the end, or over the table that it starts with."""
    recipe = Path(file).read_text("utf-8")
    if verb == "Change in":
        table = re.search(rf"^{re.escape(text.split()[0])}.*?(?=^\[|\Z)", recipe, re.DOTALL | re.MULTILINE)[0]
    Path(file).write_text(recipe.replace(table, text) if verb == "Change in" else recipe + text, "utf-8")


def follow(run, page):
    """Run each `console` block, and make each edit. Returns all that was printed."""
    printed = ""
    for text in blocks(page, "console", "toml"):
        if edit := EDIT.match(text):
            edit_recipe(*edit.groups(), text[edit.end() :])
            racekit.load_recipe(edit[2])
        for words in commands(text):
            result = run(*words)
            assert result.exit_code == 0, (words, result.output)
            printed += result.output
    return printed


@pytest.mark.parametrize(
    ("page", "file", "words"),
    [
        ("first-race", "ogre/build/ogre/ModuleData/troops.xml", "ogre_imperial_recruit"),
        ("character", "game/Modules/aria/ModuleData/hero_strings.xml", "goats"),
        ("faction", "game/Modules/orc/ModuleData/clans.xml", "Ironfang"),
        ("monster", "game/Modules/troll/ModuleData/parties.xslt", "troll_brute"),
        ("kit", "troll_reframed.fbx", "l_foretwist1"),
    ],
)
def test_a_task_gives_what_it_promises(run, workshop, page, file, words):
    follow(run, ROOT / "docs" / f"{page}.md")
    assert words.encode() in Path(file).read_bytes()


def test_checking_a_mod_shows_and_fixes_the_finding_on_its_page(run, workshop):
    page = ROOT / "docs" / "check-a-mod.md"
    shutil.copytree(racekit.build_race(racekit.Recipe("ogre", scale=1.9), parent="races").module, "MyTrolls")
    monsters = Path("MyTrolls/ModuleData/monsters.xml")
    good = monsters.read_text("utf-8")
    monsters.write_text(good.replace("ogre_settlement_slow", "ogre_settlement_slwo"), "utf-8")
    assert blocks(page, "text")[0].partition("  ")[2] in follow(run, page)
    assert monsters.read_text("utf-8") == good


OTHER_WALKS = [page for page in PAGES if page.stem not in TASKS and commands(*blocks(page, "console"))]


@pytest.mark.parametrize("page", OTHER_WALKS, ids=lambda page: page.name)
def test_other_walk_throughs_run_from_top_to_bottom(run, workshop, page):
    assert follow(run, page)


def test_the_horde_example_installs(run, workshop):
    for recipe in Path("examples/orc_horde").glob("*/race.toml"):  # Presets are slow, and have tests of their own.
        recipe.write_text(re.sub("model = .*", 'model = "../../../orc.glb"', recipe.read_text("utf-8")), "utf-8")
    assert run("install", "examples/orc_horde").exit_code == 0
    assert "rusty_knives" in Path("game/Modules/OrcHorde/ModuleData/clans.xml").read_text("utf-8")


def parse(words):
    command, context = main, click.Context(main)
    while isinstance(command, click.Group):
        _, command, words = command.resolve_command(context, words)
    command.make_context("racekit", words)


@every_page
def test_every_other_command_shown_is_one_that_racekit_accepts(page):
    for words in commands(*blocks(page, "")):
        parse(words)
    with pytest.raises(click.UsageError):
        parse(["tpac", "list", "--no-such-option"])


@every_page
def test_recipes_shown_have_only_real_keys(page):
    for table in (tomllib.loads(text) for text in blocks(page, "toml") if not EDIT.match(text)):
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


def test_the_contents_link_every_page():
    contents = (ROOT / "docs" / "README.md").read_text("utf-8")
    assert [page.name for page in PAGES if page.name != "README.md" and f"({page.name})" not in contents] == []


def record_keys(kind):
    if isinstance(kind, StructType | DataclassType):
        return {key for field in kind.fields for key in (field.name, *record_keys(field.type))}
    inner = getattr(kind, "types", None) or filter(None, [getattr(kind, "item_type", None)])
    return {key for each in inner for key in record_keys(each)}


def test_every_recipe_key_is_in_the_manual():
    text = "".join(page.read_text("utf-8") for page in PAGES if page.name != "audit-rules.md")
    shown = set(re.findall(r"\w+", " ".join(re.findall(r"`+([^`]+)`+", text))))
    keys = record_keys(type_info(racekit.Recipe))
    assert "civilian_outfit" in keys and keys - shown == set()


def test_the_pages_list_every_command_and_function():
    listed, api = ((ROOT / "docs" / name).read_text("utf-8") for name in ("commands.md", "python-api.md"))
    assert [name for name in main.list_commands(None) if f"`{name}" not in listed] == []
    assert [name for name in racekit.__all__ if name.islower() and f"`{name}" not in api] == []
    assert all(getattr(racekit, name) for name in racekit.__all__)


def test_the_api_page_runs(workshop, capsys):
    exec(blocks(ROOT / "docs" / "python-api.md", "python")[0], {})
    assert capsys.readouterr().out.split()[1] == "True"


def test_the_batch_example_installs_its_races(workshop, monkeypatch, capsys):
    script = Path("examples/batch_install.py")
    script.write_text(script.read_text().replace('BodyRecipe("goblin"', 'BodyRecipe("ogre.fbx"'))  # Presets are slow.
    monkeypatch.setattr("sys.argv", ["batch_install.py", "game"])
    with pytest.raises(SystemExit, match="0"):
        runpy.run_path(str(script))
    assert capsys.readouterr().out.split() == ["halfling:", "installed", "giant:", "installed", "goblin:", "installed"]
    assert (workshop / "game" / "Modules" / "goblin" / "AssetPackages").is_dir()
