"""A build owns what it writes, and the installed module is the truth about its races."""

import os
import re
import shutil
from pathlib import Path

import pytest

import racekit
from racekit.module.edits import Edit
from racekit.module.order import races_in
from racekit.module.record import read_record
from tests.support.game import make_game, make_module
from tests.support.races import snapshot, write_race
from tests.support.system import link

SHARED = '[output]\nmodule = "horde"'
MONSTERS = "ModuleData/monsters.xml"


@pytest.fixture
def game(tmp_path):
    return make_game(tmp_path / "game")


@pytest.fixture
def orc(tmp_path):
    return write_race(tmp_path / "races", "orc", "[monster]\nhit_points = 120")


def change(file, old, new):
    assert old in file.read_bytes()
    file.write_bytes(file.read_bytes().replace(old, new, 1))
    return file.read_bytes()


def install(race, game, **options):
    batch = racekit.install_races([race], game=game, **options)
    assert batch.ok, batch
    return batch.changes[0]


def refusal(race, game, **options):
    before = snapshot(game)
    (failure,) = racekit.install_races([race], game=game, **options).failures
    assert snapshot(game) == before
    return f"{failure.cause}\n{failure.remedy}"


def test_an_edit_in_the_build_stops_the_next_one_and_is_shown_with_its_key(run, game, orc):
    module = racekit.build_race(orc, game=game).module
    change(module / MONSTERS, b'hit_points="120"', b'hit_points="150"')
    assert "Kept what you" in run("build", orc, "--game", game).output  # nothing else has changed
    write_race(orc.parent, "orc", "[monster]\nhit_points = 200")
    before = snapshot(orc / "build")
    result = run("build", orc, "--game", game)
    assert result.exit_code == 2 and snapshot(orc / "build") == before
    assert MONSTERS in result.stderr and 'hit_points is "150", and racekit wrote "120"' in result.stderr
    assert "[monster] hit_points = 150" in result.stderr


def test_an_edit_that_the_recipe_now_has_is_no_conflict(game, orc):
    install(orc, game)
    change(game / "Modules/orc" / MONSTERS, b'hit_points="120"', b"hit_points='150'")
    write_race(orc.parent, "orc", "scale = 1.2\n[monster]\nhit_points = 150")
    assert b"hit_points='150'" in (install(orc, game).backup / MONSTERS).read_bytes()


def test_the_keys_that_a_conflict_names_resolve_it(game, orc):
    make_module(game / "Modules/Arms")
    module = install(orc, game).folder
    change(module / "SubModule.xml", b"v1.0.0", b"v1.2.0")
    change(module / "SubModule.xml", b"<DependedModules>", b'<DependedModules><DependedModule Id="Arms"/>')
    change(module / "ModuleData/skins.xml", b'min_scale="1.07"', b'min_scale="1.11"')
    write_race(orc.parent, "orc")
    tables = {}
    for table, key in re.findall(r"In the recipe: (\[.*?\]) (.*)", refusal(orc, game)):
        tables[table] = f"{tables.get(table, table)}\n{key}"
    write_race(orc.parent, "orc", "\n".join(tables.values()))
    assert install(orc, game).backup and b"v1.2.0" in (module / "SubModule.xml").read_bytes()


def test_a_raised_version_never_stays_beside_newer_files(run, game, orc):
    manifest = racekit.build_race(orc, game=game).module / "SubModule.xml"
    edited = change(manifest, b"v1.0.0", b"v1.2.0")
    write_race(orc.parent, "orc", "scale = 1.3")
    result = run("build", orc, "--zip", "--game", game)
    assert '[output] version = "v1.2.0"' in result.stderr and not (orc / "build/orc.zip").exists()
    notes = install(orc, game, force=True).notes
    assert b"v1.0.0" in (game / "Modules/orc/SubModule.xml").read_bytes()
    backup = Path(next(note for note in notes if "is kept in" in note).partition("is kept in ")[2])
    assert (backup / "SubModule.xml").read_bytes() == edited and (backup / MONSTERS).exists()


def test_an_edit_in_the_game_stops_an_update_and_force_keeps_all_of_the_old_module(game, orc):
    module = install(orc, game).folder
    (module / "notes.txt").write_text("mine")
    (module / ".git/refs").mkdir(parents=True)
    change(module / "ModuleData/skins.xml", b'min_scale="1.07"', b'min_scale="1.11"')
    write_race(orc.parent, "orc", "[monster]\nhit_points = 200")
    assert "[attributes.skins.man] min_scale = 1.11" in refusal(orc, game)
    assert "skins.xml" in refusal(orc, game, dry_run=True)
    before = {name: data for name, data in snapshot(module).items() if not name.startswith(".git")}
    forced = install(orc, game, force=True)
    assert snapshot(forced.backup) == before and not forced.backup.is_relative_to(game)
    assert forced.kept == (".git/refs", "notes.txt") and (module / ".git/refs").is_dir()
    assert b"1.11" not in (module / "ModuleData/skins.xml").read_bytes()


def test_an_edit_is_shown_without_the_cache_too(game, orc):
    change(install(orc, game).folder / MONSTERS, b'hit_points="120"', b'hit_points="150"')
    shutil.rmtree(orc / ".racekit")
    write_race(orc.parent, "orc", "[monster]\nhit_points = 200")
    assert 'hit_points is "150", and racekit wrote "120"' in refusal(orc, game)  # the old build had it
    shutil.rmtree(orc / ".racekit")
    assert 'hit_points is "150", and racekit would write "200"' in refusal(orc, game)


@pytest.mark.parametrize(
    ("edited", "words"),
    [
        (b'<a><b id="x"/><b id="y"/><!--why--></a>', 'comment "why" was added'),
        (b'<a><b id="y"/></a>', 'b "x" was removed'),
        (b'<a><b id="y"/><b id="x"/></a>', "another order"),
        (b'<a><b id="x"/><b id="y"/><DependedModule Id="Arms"/></a>', '[output] depends = ["Arms"]'),
        (b'<a><b id="x"/><b id="y"/>', "+<a>"),
    ],
)
def test_every_kind_of_edit_is_a_conflict_and_is_shown(edited, words):
    original = b'<a><b id="x"/><b id="y"/></a>'
    edit = Edit("a.xml", edited, original, original)
    assert not edit.is_in_new and words in "\n".join(edit.lines())


def test_a_users_file_whose_name_racekit_comes_to_need_is_a_conflict(game, orc):
    module = install(orc, game).folder
    (module / "assetpackages").mkdir()
    (module / "assetpackages/ORC.tpac").write_text("mine")
    write_race(orc.parent, "orc", body=True)
    assert "assetpackages/ORC.tpac is yours" in refusal(orc, game)


def test_the_audit_reads_the_files_that_the_user_added_in_the_game(game, orc):
    module = install(orc, game).folder
    (module / "ModuleData/skins.xslt").write_text("<broken")
    write_race(orc.parent, "orc", "scale = 1.2")
    before = snapshot(game)
    (refused,) = racekit.install_races([orc], game=game).changes
    assert refused.action == "refused" and snapshot(game) == before
    assert module / "ModuleData/skins.xslt" in [finding.path for finding in refused.findings]


def test_the_last_copy_of_a_file_from_the_build_gets_a_backup(game, orc):
    (racekit.build_race(orc, game=game).module / "readme.txt").write_text("mine")
    assert (install(orc, game).folder / "readme.txt").exists()
    shutil.rmtree(orc / "build")
    assert (install(orc, game).backup / "readme.txt").read_text() == "mine"


def test_uninstall_leaves_no_half_module_and_loses_no_edit(run, game, orc):
    module = install(orc, game).folder
    (module / "notes.txt").write_text("mine")
    edited = change(module / "SubModule.xml", b"v1.0.0", b"v2.0.0")
    before = snapshot(game)
    result = run("uninstall", "orc", "--game", game)
    assert result.exit_code == 2 and 'version = "v2.0.0"' in result.stderr and snapshot(game) == before
    (removed,) = racekit.uninstall_races("orc", game=game, force=True).changes
    assert (removed.backup / "SubModule.xml").read_bytes() == edited
    assert sorted(snapshot(module)) == ["notes.txt", "racekit.json"]
    assert install(orc, game).kept == ("notes.txt",)


def test_a_file_that_is_held_open_does_not_fail_an_uninstall_that_worked(game, orc, monkeypatch):
    before, unlink = snapshot(game), os.unlink

    def held(path, **keywords):
        if Path(path).name == "skins.xml":
            raise PermissionError(13, "It is being used by another process", path)
        unlink(path, **keywords)

    install(orc, game)
    with monkeypatch.context() as patch:
        patch.setattr(os, "unlink", held)
        assert racekit.uninstall_races("orc", game=game).ok and not (game / "Modules/orc").exists()
        install(orc, game)
    assert racekit.uninstall_races("orc", game=game).ok and snapshot(game) == before


def test_a_module_that_is_really_held_open_is_removed_or_stays_whole(game, orc):
    module = install(orc, game).folder
    before = snapshot(module)
    with (module / MONSTERS).open("rb"):
        is_removed = racekit.uninstall_races("orc", game=game).ok
    assert not module.exists() if is_removed else snapshot(module) == before


def test_a_linked_folder_in_a_module_installs_and_outlives_updates(game, orc, tmp_path):
    (tmp_path / "art").mkdir()
    (tmp_path / "art/banner.txt").write_text("mine")
    built = racekit.build_race(orc, game=game).module
    link(built / "GUI", tmp_path / "art")
    link(built / "loop", built)
    module = install(orc, game).folder
    link(module / "Sounds", tmp_path / "art")
    write_race(orc.parent, "orc", "scale = 1.2")
    install(orc, game)
    assert (module / "GUI/banner.txt").read_text() == "mine" and (module / "Sounds").is_symlink()
    assert racekit.uninstall_races("orc", game=game).ok and (tmp_path / "art/banner.txt").exists()


def test_races_keep_their_places_in_the_game_when_the_build_is_deleted(game, tmp_path):
    zed = write_race(tmp_path, "zed", SHARED)
    install(zed, game)
    install(write_race(tmp_path, "abe", SHARED), game)
    shutil.rmtree(tmp_path / "build")
    assert racekit.build_race(zed).races[0].id == "abe"  # with no game, it can't know
    assert races_in(install(zed, game).folder) == ("zed", "abe")
    shutil.rmtree(tmp_path / "build")
    assert [race.id for race in racekit.build_race(zed, game=game).races] == ["zed", "abe"]
    (game / "Modules/horde/racekit.json").unlink()  # as if it came from the zip
    shutil.rmtree(tmp_path / "build")
    assert races_in(install(zed, game, force=True).folder) == ("zed", "abe")


def test_a_race_leaves_only_when_it_is_named(run, game, tmp_path):
    abe, bo, cy = (write_race(tmp_path, id, SHARED) for id in ("abe", "bo", "cy"))
    module = install(abe, game).folder
    shutil.rmtree(bo)
    for force in (False, True):
        message = refusal(abe, game, force=force)
        assert "--drop bo" in message and "moves cy up" in message
    assert "--drop bo" in run("build", abe, "--game", game, "--zip").stderr
    assert "still makes" in run("install", abe, "--game", game, "--drop", "cy").stderr
    write_race(tmp_path, "dee", SHARED)
    assert run("install", cy, "--game", game, "--drop", "bo").exit_code == 0
    assert races_in(module) == ("abe", "dee", "cy")


def test_a_build_that_is_linked_into_the_game_drops_no_race(game, tmp_path):
    abe, bo = (write_race(tmp_path, id, SHARED) for id in ("abe", "bo"))
    link(game / "Modules/horde", racekit.build_race(abe, game=game).module)
    shutil.rmtree(bo)
    with pytest.raises(racekit.RacekitError, match="--drop bo"):
        racekit.build_race(abe)
    assert races_in(install(abe, game, drop="bo").folder) == ("abe",)


@pytest.mark.parametrize(
    "content",
    [f'id = "bo"\n{SHARED}'.encode("utf-16"), b'id = "bo', b'id = "bo"\n[ouput]\nmodule = "horde"', b"\0" * 40],
    ids=["UTF-16", "cut short", "misspelt", "zeroed"],
)
def test_a_sibling_that_cannot_be_read_stops_the_command(run, tmp_path, content):
    abe = write_race(tmp_path, "abe", SHARED)
    (write_race(tmp_path, "bo") / "race.toml").write_bytes(content)
    result = run("build", abe)
    assert result.exit_code == 2 and str(Path("bo", "race.toml")) in result.stderr and not (tmp_path / "build").exists()


def test_another_project_does_not_take_a_module_unasked(game, orc, tmp_path):
    install(write_race(tmp_path / "one", "abe", SHARED), game)
    assert "Another project" in refusal(write_race(tmp_path / "two", "bo", SHARED), game)
    install(orc, game)
    rival = write_race(tmp_path / "rivals", "orc", "scale = 2")
    assert "another project" in refusal(rival, game)
    assert install(rival, game, force=True).action == "installed"
    moved = rival.rename(tmp_path / "moved")
    (moved / "race.toml").write_text('id = "orc"')
    assert install(moved, game).action == "installed"


@pytest.mark.parametrize("form", ["plain", "xslt"])
def test_two_modules_with_one_race_are_refused(game, orc, tmp_path, form):
    rival = write_race(tmp_path / "rivals", "orc", f'[output]\nmodule = "rival"\nxml = "{form}"')
    assert not racekit.install_races([orc, rival], game=game, dry_run=True).ok
    install(rival, game)
    (refused,) = racekit.install_races([orc], game=game).changes
    assert refused.action == "refused" and not (game / "Modules/orc").exists()
    assert install(orc, game, force=True).action == "installed"


def test_a_renamed_race_replaces_its_old_module_when_asked(game, orc):
    install(orc, game)
    shutil.rmtree(orc / "build")
    (orc / "race.toml").write_text('id = "uruk"')
    with pytest.raises(racekit.RacekitError, match="not built yet"):
        racekit.audit_modules(orc, game=game)
    assert "--drop orc" in refusal(orc, game)
    batch = racekit.install_races([orc], game=game, drop=["orc"])
    assert [(each.module, each.action) for each in batch.changes] == [("uruk", "installed"), ("orc", "removed")]
    assert list(racekit.audit_modules(orc, game=game).modules) == ["uruk"] and not (game / "Modules/orc").exists()


def test_no_command_rebuilds_a_module_without_the_game_that_it_was_built_against(run, game, orc):
    module = racekit.build_race(orc, game=game).module
    before = snapshot(module)
    assert run("preview", orc).exit_code == 0 and snapshot(module) == before
    write_race(orc.parent, "orc", "scale = 1.2")
    assert racekit.build_race(orc).xml == "plain"
    shutil.rmtree(orc / ".racekit")
    before = snapshot(module)
    for command in ("preview", "build"):
        assert "--game" in run(command, orc).output and snapshot(module) == before
    assert racekit.build_race(orc, force=True).xml == "xslt"


def test_new_with_force_keeps_the_recipe_that_it_replaces(orc):
    recipe = (orc / "race.toml").read_bytes()
    note = racekit.new_race("orc", parent=orc.parent, force=True).notes[-1]
    assert Path(note.partition(" is kept as ")[2]).read_bytes() == recipe


class TestTheFirstRelease:
    """`first_release/horde` is as that release built it: zed first, then abe, with no game."""

    @pytest.fixture
    def module(self, game):
        return shutil.copytree(Path(__file__).parent / "first_release/horde", game / "Modules/horde")

    @pytest.fixture
    def abe(self, tmp_path):
        write_race(tmp_path, "zed", SHARED)
        return write_race(tmp_path, "abe", SHARED)

    def test_its_module_updates_in_its_order(self, game, module, abe):
        assert read_record(module).is_early
        (module / "notes.txt").write_text("mine")
        assert install(abe, game).kept == ("notes.txt",)
        assert races_in(module) == ("zed", "abe") and not list(module.rglob("*.xslt"))
        assert install(abe, game).action == "unchanged"

    def test_its_build_folder_updates_in_its_order(self, module, abe, tmp_path):
        shutil.move(module, tmp_path / "build/horde")
        assert [race.id for race in racekit.build_race(abe).races] == ["zed", "abe"]

    def test_an_edit_in_its_module_stops_an_update(self, game, module, abe):
        change(module / "SubModule.xml", b"v1.0.0", b"v1.1.0")
        assert 'version = "v1.1.0"' in refusal(abe, game)

    def test_its_module_uninstalls(self, game, module):
        assert racekit.uninstall_races("horde", game=game).ok and not module.exists()
