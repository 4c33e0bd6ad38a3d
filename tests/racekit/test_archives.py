"""The zip holds what players need, and nothing else."""

import shutil
import zipfile
from pathlib import Path

import pytest

import racekit
from racekit.module.archive import files_for_players
from tests.support.races import write_race
from tests.support.system import link


@pytest.fixture
def orc(tmp_path):
    return write_race(tmp_path, "orc")


def names(orc):
    with zipfile.ZipFile(racekit.build_race(orc, archive=True).archive) as archive:
        return {name.removeprefix("orc/") for name in archive.namelist()}


def test_it_has_the_users_files_for_players_and_no_clutter(orc):
    ours, module = names(orc), orc / "build/orc"
    clutter = [".git/config", "GUI/.svn/x", "ModuleData/skins.xml.bak", "a.bak2", "b.BAK", "c.xml~", "Thumbs.db"]
    clutter += ["Backup/skins.xml", "ModuleData/skins - Copy.xml", "orc.blend1", ".env"]
    for name in [*clutter, "README.txt", "GUI/bakery.xml", "GUI/old_man.png"]:
        (module / name).parent.mkdir(exist_ok=True, parents=True)
        (module / name).write_text("<a/>")
    assert names(orc) - ours == {"README.txt", "GUI/bakery.xml", "GUI/old_man.png"}
    assert ".git" in racekit.build_race(orc, archive=True).notes[-1]


def test_it_follows_no_link_out_of_the_module(orc, tmp_path):
    ours, module = names(orc), orc / "build/orc"
    (tmp_path / "private").mkdir()
    for file in (tmp_path / "private/passport.png", module / ".env"):
        file.write_text("secret")
    link(module / "picture.png", tmp_path / "private/passport.png")
    link(module / "pictures", tmp_path / "private")
    link(module / "settings.txt", module / ".env")
    link(module / "dangling", tmp_path / "nothing")
    link(module / "manifest.txt", module / "SubModule.xml")
    assert names(orc) - ours == {"manifest.txt"}


def test_what_is_audited_is_what_it_would_hold(orc, tmp_path):
    manifest = racekit.build_race(orc).module / "SubModule.xml"
    row = b'<Xmls><XmlNode><XmlName id="Items" path="mine"/></XmlNode>'
    manifest.write_bytes(manifest.read_bytes().replace(b"<Xmls>", row))
    (tmp_path / "mine.xml").write_text("<Items/>")
    link(manifest.parent / "ModuleData/mine.xml", tmp_path / "mine.xml")
    whole, zipped = racekit.build_race(orc), racekit.build_race(orc, archive=True)
    assert whole.ok and len(zipped.audit.findings) > len(whole.audit.findings)
    assert all(finding.path.exists() for finding in zipped.audit.findings)


def test_that_of_a_shared_module_goes_when_the_module_is_renamed(tmp_path):
    archive = racekit.build_race(write_race(tmp_path, "orc", '[output]\nmodule = "horde"'), archive=True).archive
    racekit.build_race(write_race(tmp_path, "orc", '[output]\nmodule = "legion"'))
    assert not archive.exists()


@pytest.mark.parametrize("recipe", ['id = "orc"\nscale = 1.3', 'id = "uruk"'])
def test_a_stale_one_is_not_left_behind(orc, recipe):
    archive = racekit.build_race(orc, archive=True).archive
    shutil.rmtree(orc / ".racekit")
    assert racekit.build_race(orc).rebuilt and archive.exists()
    (orc / "race.toml").write_text(recipe)
    assert "out of date" in racekit.build_race(orc).notes[-1] and not archive.exists()


def test_a_stale_one_that_the_user_added_to_gets_a_backup(orc):
    archive = racekit.build_race(orc, archive=True).archive
    with zipfile.ZipFile(archive, "a") as opened:
        opened.writestr("readme.txt", "mine")
    mine = archive.read_bytes()
    write_race(orc.parent, "orc", "scale = 1.3")
    assert Path(racekit.build_race(orc).notes[-1].partition(" is kept as ")[2]).read_bytes() == mine


def test_it_leaves_out_work_files_and_copies_in_any_language(orc):
    ours, module = names(orc), orc / "build/orc"
    left = [
        "AssetSources/skin.png",
        "bought.FBX",
        "sculpt.obj",
        "GUI/banner.psd",
        "orc.blend",
        "race.toml",
        "build.log",
    ]
    left += ["ModuleData/skins - Kopie.xml", "ModuleData/skins — копия (2).xml", "notes - 副本.txt"]
    for name in [*left, "Changelog.txt", "GUI/banner.png"]:
        (module / name).parent.mkdir(exist_ok=True, parents=True)
        (module / name).write_text("<a/>")
    assert names(orc) - ours == {"Changelog.txt", "GUI/banner.png"}
    assert "bought.FBX" in racekit.build_race(orc, archive=True).notes[-1]
    assert all((module / name).exists() for name in left)


def test_sources_stay_where_the_game_reads_assets(tmp_path):
    for name in ("Assets/orc_geo.tpac", "AssetSources/orc.fbx", "orc.fbx"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert {*files_for_players(tmp_path)} == {"Assets/orc_geo.tpac", "AssetSources/orc.fbx"}
