import json
from types import SimpleNamespace

import psutil
import pytest
import vdf

from race_xml.game import find_game, open_game
from race_xml.launcher import enabled_ids, refuse_while_running, running_programs
from race_xml.stores import Computer, find_installs, this_computer
from racekit_common.errors import RacekitError
from tests.support.game import make_module

NAME = "Mount & Blade II Bannerlord"
STEAM_KEY = r"HKEY_CURRENT_USER\Software\Valve\Steam"


def install(folder, version="v1.3.4"):
    make_module(folder / "Modules" / "Native", depends=(), version=version)
    return folder


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


@pytest.fixture
def registry():
    return {}


@pytest.fixture
def computer(tmp_path, registry):
    drives = (tmp_path / "C", tmp_path / "D")
    return Computer(tmp_path / "home", tmp_path / "ProgramData", drives, lambda *key: registry.get(key))


def found(computer):
    game = find_game(computer=computer)
    return game and (game.found_by, game.folder)


@pytest.mark.parametrize(
    ("store", "path"),
    [
        ("Steam", f"C/Program Files (x86)/Steam/steamapps/common/{NAME}"),
        ("Steam", f"home/.steam/steam/steamapps/common/{NAME}"),
        ("Steam", f"home/.local/share/Steam/steamapps/common/{NAME}"),
        ("Steam", f"home/.var/app/com.valvesoftware.Steam/.local/share/Steam/steamapps/common/{NAME}"),
        ("Steam", f"home/snap/steam/common/.local/share/Steam/steamapps/common/{NAME}"),
        ("GOG", f"D/GOG Games/{NAME}"),
        ("GOG", f"C/Program Files (x86)/GOG Galaxy/Games/{NAME}"),
        ("Epic", "C/Program Files/Epic Games/Anything"),
        ("Game Pass", "D/XboxGames/Mount & Blade II- Bannerlord/Content"),
        ("Game Pass", "C/XboxGames/0A1B2C3D-0000/Content"),
    ],
)
def test_each_usual_folder_is_found(computer, tmp_path, store, path):
    assert found(computer) is None
    folder = install(tmp_path / path)
    assert found(computer) == (store, folder)


@pytest.mark.parametrize("old_form", [False, True])
def test_steams_libraries_and_workshop(computer, tmp_path, registry, old_form):
    registry[STEAM_KEY, "SteamPath"] = str(tmp_path / "Steam")
    library = tmp_path / "Spiele & Müll"
    libraries = {
        "LibraryFolders": {"TimeNextStatsReport": "1", "1": str(library) if old_form else {"path": str(library)}}
    }
    write(tmp_path / "Steam/steamapps/libraryfolders.vdf", vdf.dumps(libraries))
    write(library / "steamapps/appmanifest_261550.acf", vdf.dumps({"AppState": {"installdir": "MB2"}}))
    install(tmp_path / "Steam/steamapps/common" / NAME)
    folder = install(library / "steamapps/common/MB2")
    make_module(folder / "Modules/Twice")
    make_module(library / "steamapps/workshop/content/261550/11", id="twice")
    make_module(library / "steamapps/workshop/content/261550/12", id="Subscribed")
    assert found(computer) == ("Steam", folder)
    game = find_game(computer=computer)
    assert ([module.id for module in game.modules], len(game.all_modules)) == (["Native", "Twice", "Subscribed"], 4)


def test_the_records_of_gog_epic_and_heroic(computer, tmp_path, registry):
    gog, epic, heroic_gog, heroic_epic, other = (str(install(tmp_path / name)) for name in "abcde")
    registry[r"HKEY_LOCAL_MACHINE\SOFTWARE\WOW6432Node\GOG.com\Games\1802539526", "path"] = gog
    manifests = tmp_path / "ProgramData/Epic/EpicGamesLauncher/Data/Manifests"
    write(manifests / "1.item", json.dumps({"AppName": "Other", "InstallLocation": other}))
    write(manifests / "2.item", json.dumps({"AppName": "Chickadee", "InstallLocation": epic}))
    heroic = tmp_path / "home/.config/heroic"
    rows = [{"appName": "1564781494", "install_path": path} for path in (gog, heroic_gog)]
    write(heroic / "gog_store/installed.json", json.dumps({"installed": rows}))
    write(heroic / "legendaryConfig/legendary/installed.json", json.dumps({"Chickadee": {"install_path": heroic_epic}}))
    assert [(each.store, each.folder.name) for each in find_installs(computer)] == [
        ("GOG", "a"), ("Epic", "b"), ("Heroic", "c"), ("Heroic", "d"),
    ]  # fmt: skip


def test_damaged_records_and_an_early_access_install_are_passed_over(computer, tmp_path):
    write(tmp_path / "home/.steam/steam/steamapps/libraryfolders.vdf", '"libraryfolders" { "0" {')
    write(tmp_path / "ProgramData/Epic/EpicGamesLauncher/Data/Manifests/1.item", "[1,")
    install(tmp_path / "home/.steam/steam/steamapps/common" / NAME, "e1.5.9")
    folder = install(tmp_path / "C/XboxGames/x/Content")
    assert found(computer) == ("Game Pass", folder)


def test_the_tests_never_search_the_developers_computer():
    assert this_computer() is None


@pytest.mark.parametrize(
    "documents",
    [
        "home/Documents",
        "OneDrive/Dokumente",
        "steamapps/compatdata/261550/pfx/drive_c/users/steamuser/Documents",
        "prefix/drive_c/users/me/Documents",
    ],
)
def test_the_launchers_list_is_read(computer, tmp_path, registry, documents):
    key = r"HKEY_CURRENT_USER\Software\Microsoft\Windows\CurrentVersion\Explorer\Shell Folders"
    registry[key, "Personal"] = str(tmp_path / "OneDrive/Dokumente")
    settings = json.dumps({"Chickadee": {"winePrefix": str(tmp_path / "prefix")}})
    write(tmp_path / "home/.config/heroic/GamesConfig/Chickadee.json", settings)
    game = open_game(install(tmp_path / "steamapps/common" / NAME))
    assert enabled_ids(game, computer) is None
    rows = "".join(
        f"<UserModData><Id>{name}</Id><IsSelected>{ticked}</IsSelected></UserModData>"
        for name, ticked in (("Native", "true"), ("Off", "false"), ("Mine", "true"))
    )
    path = tmp_path / documents / "Mount and Blade II Bannerlord/Configs/LauncherData.xml"
    write(path, f"<UserData><SingleplayerData><ModDatas>{rows}</ModDatas></SingleplayerData></UserData>")
    assert enabled_ids(game, computer) == ["Native", "Mine"]
    write(path, "")
    assert enabled_ids(game, computer) is None


@pytest.mark.parametrize(
    ("name", "command", "expected"),
    [
        ("Bannerlord.exe", None, ["the game"]),
        ("Bannerlord.Nati", r"Z:\game\bin\Win64_Shipping_Client\Bannerlord.Native.exe", ["the game"]),
        ("TaleWorlds.MountAndBlade.Launcher.exe", None, ["the launcher"]),
        ("Bannerlord.BLSE.LauncherEx.exe", None, ["the launcher"]),
        ("Bannerlord.exe", r"C:\game\bin\Win64_Shipping_wEditor\Bannerlord.exe", ["the Modding Kit"]),
        ("Launcher.exe", r"C:\Other\Launcher.exe", []),
        ("notepad.exe", r"C:\Bannerlord\notepad.exe", []),
    ],
)
def test_running_programs(monkeypatch, name, command, expected):
    def refuse():
        raise OSError(22, "The parameter is incorrect")

    process = SimpleNamespace(name=lambda: name, exe=refuse, cmdline=(lambda: [command]) if command else refuse)
    monkeypatch.setattr(psutil, "process_iter", lambda: [SimpleNamespace(name=refuse), process])
    assert running_programs() == expected
    if expected:
        with pytest.raises(RacekitError, match=expected[0]):
            refuse_while_running()
