"""The DLL that a build delivers, run under Mono in a stand-in for the game."""

import shutil
import subprocess
from dataclasses import dataclass

import pytest
from lxml import etree

import racekit
from race_xml.game import open_game
from racekit.runtime.compiler import command_line, compile_dll, find_compiler
from racekit.runtime.sources import RuntimeSettings, source_files
from tests.support.dotnet import ASSEMBLIES, CLIENT, compile_stand_in, needs_mono
from tests.support.game import make_game
from tests.support.races import write_race

pytestmark = needs_mono
PLAYER = "[campaign]\nplayer = true"
MENDED = "as_orc_facegen idle+smile scale:2 refreshes:1"
UNTOUCHED = "none idle+smile scale:2 refreshes:0"


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    folder = make_game(tmp_path_factory.mktemp("mono") / "Mount & Blade, II; é")
    compile_stand_in(folder / CLIENT)
    return folder


@pytest.fixture(scope="module")
def other_version(tmp_path_factory):
    return compile_stand_in(tmp_path_factory.mktemp("mono") / "other", "-define:OTHER_VERSION")


@pytest.fixture(scope="module")
def modules(game):
    """The step that loads each, as its SubModule.xml says. The second's id holds the first's."""
    steps = {}
    for id, text, body in (("orc", PLAYER, True), ("orc2", "[output]\nruntime = true", False)):
        built = racekit.build_race(write_race(game.parent, id, text, body), game=game)
        assert built.ok
        entry = etree.parse(built.module / "SubModule.xml").find("SubModules/SubModule")
        dll, entry_class = (entry.find(tag).get("value") for tag in ("DLLName", "SubModuleClassType"))
        steps[id] = f"Module|{built.module / CLIENT / dll}|{entry_class}"
    return steps


@dataclass
class Session:
    seen: list
    log: list

    @property
    def stopped(self):
        return [line.split("] stopped ")[1] for line in self.log if "] stopped " in line]


@pytest.fixture
def play(game, modules, tmp_path):
    def play(*steps, ticked=("orc",), races="human,orc,orc2,elf", folder=game / CLIENT):
        words = ["mono", folder / "Game.exe", f"Races|{races}", *(modules[id] for id in ticked), *steps]
        done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        lines = done.stdout.splitlines()
        return Session([line[2:] for line in lines if line[0] == "="], [line for line in lines if line[0] != "="])

    return play


def test_it_compiles_as_c_sharp_5_with_no_warning(game, tmp_path):
    sources = source_files(RuntimeSettings("My.Mod-2", ("orc", "elf"), (), None))
    for name, text in sources.items():
        (tmp_path / name).write_bytes(text)
    references = [shutil.copy(game / CLIENT / f"TaleWorlds.{name}.dll", tmp_path) for name in ASSEMBLIES]
    words = [*command_line(find_compiler(), "a.dll", sources, references), "-warnaserror+", "-warn:4"]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout + done.stderr) == (0, "")
    with pytest.raises(racekit.RacekitError, match="CS1644"):
        compile_dll("a.dll", {"a.cs": b"class A { int B => 1; }"}, open_game(game), find_compiler())


def test_a_game_whose_api_differs_fails_at_compile_time(other_version, tmp_path):
    game = make_game(tmp_path / "game")
    shutil.copytree(other_version, game / CLIENT)
    with pytest.raises(racekit.RacekitError, match=r"GetRaceNames.*a new campaign does not start as orc"):
        racekit.build_race(write_race(tmp_path, "orc", PLAYER), game=game)


def test_a_build_elsewhere_gives_the_same_dll(game, modules, tmp_path):
    again = racekit.build_race(write_race(tmp_path, "orc2", "[output]\nruntime = true"), game=game).module
    dll = f"{CLIENT}/orc2_racekit.dll"
    assert (again / dll).read_bytes() == (game.parent / "orc2/build/orc2" / dll).read_bytes()


def test_without_it_the_stand_in_has_every_fault(play):
    steps = "New", "Become|son|orc", "Save|a", "Load|a", "Heroes", "Party|human|orc", "Editor|barber|orc|man"
    seen = play(*steps, "Battle|cache", ticked=()).seen
    assert seen == ["human human human", "human", UNTOUCHED, "faces:cache"]


def test_only_a_new_campaign_starts_as_the_race(play):
    session = play("New", "Heroes", "Become|player|human", "Save|a", "Load|a", "Heroes", "CustomBattle")
    assert (session.seen, session.stopped) == (["orc human human", "human human human"], [])
    assert play("New", "Heroes", ticked=["orc2"]).seen == ["human human human"]


def test_races_come_back_after_the_list_has_changed(play):
    play("New", "Become|son|elf", "Become|father|orc2", "Save|a")
    session = play("Load|a", "Heroes", "New", "Heroes", races="human,dwarf,elf,orc2,orc")
    assert session.seen == ["orc elf orc2", "orc human human"]


def test_a_race_that_is_gone_is_passed_over_until_it_is_back(play):
    play("New", "Become|son|elf", "Become|father|elf", "Save|a")
    session = play("Load|a", "Heroes", "Become|father|orc", "Save|b", races="human,orc")
    assert (session.seen, session.stopped) == (["orc human human"], [])
    assert sum("no loaded module has the race elf" in line for line in session.log) == 1
    assert play("Load|b", "Heroes").seen == ["orc elf orc"]


def test_a_save_from_before_the_module_loads(play):
    play("New", "Save|a", ticked=())
    session = play("Load|a", "Heroes")
    assert (session.seen, session.stopped) == (["human human human"], [])


def test_previews_get_the_skeleton_of_the_race_that_they_show(play):
    session = play("Party|human|orc", "Party|orc|human", "Party|orc|elf", "Party|human|elf", "Party|human|unknown")
    assert (session.seen, session.stopped) == (["orc", "human", "elf", "human", "human"], [])


def test_the_editor_is_mended_once_after_each_rebuild(play):
    session = play("Editor|creation|orc|man", "Editor|barber|orc|woman", "Editor|barber|human|man")
    assert session.seen == [MENDED, MENDED.replace("orc", "orc_female"), UNTOUCHED]
    assert play("Editor|barber|orc2|man", ticked=["orc2"]).seen == [UNTOUCHED]  # on the human's skeleton


def test_the_face_cache_goes_and_other_mods_stay(play):
    assert play("Battle|cache", "Battle|cache mod", "Battle|").seen == ["faces:", "faces:mod", "faces:"]


def test_two_modules_work_side_by_side(play, tmp_path):
    steps = "New", "Become|son|orc2", "Save|a", "Party|human|orc2", "Editor|barber|orc|man", "Battle|cache mod"
    session = play(*steps, ticked=["orc", "orc2"])
    assert (session.seen, session.stopped) == (["orc2", MENDED, "faces:mod"], [])
    assert len({line.split()[0] for line in (tmp_path / "a").read_text().splitlines()}) == 2
    for ticked in (["orc2", "orc"], ["orc"], ["orc2"]):
        assert play("Load|a", "Heroes", ticked=ticked, races="human,orc2,orc").seen == ["orc orc2 human"]


def test_members_that_another_version_lacks_stop_features_and_not_the_game(play, other_version):
    steps = ["New", "Save|a", "Party|human|orc", "Editor|barber|orc|man", "Battle|cache"]
    session = play(*steps, *steps, folder=other_version)
    assert [line.split(":")[0] for line in session.stopped] == ["player", "saved races", "previews", "face editor"]
    assert all("MissingMethodException" in line for line in session.stopped)
    assert sum("face cache: this version has none" in line for line in session.log) == 1


def test_a_private_field_that_is_missing_is_named(play, game, other_version, tmp_path):
    folder = shutil.copytree(other_version, tmp_path / "bin")
    shutil.copy(game / CLIENT / "TaleWorlds.Core.dll", folder)
    session = play("Party|human|orc", "Editor|barber|orc|man", "New", "Save|a", "Load|a", "Heroes", folder=folder)
    assert (session.seen[0], session.seen[-1]) == ("human", "orc human human")
    previews, editor = session.stopped
    assert "_isVisualsDirty" in previews
    assert "_nextVisualToShow" in editor


@pytest.mark.parametrize(
    ("feature", "broken", "step"),
    [
        ("player", "names", "New"),
        ("saved races", "names", "Load|a"),
        ("saved races", "names", "Save|b"),
        ("save data", "store", "Save|b"),
        ("previews", "names", "Party|human|orc"),
        ("face editor", "sets", "Editor|barber|orc|man"),
        ("face cache", "", "Battle|no mission"),
    ],
)
def test_an_exception_is_logged_once_and_stops_one_feature(play, tmp_path, feature, broken, step):
    play("New", "Become|son|elf", "Save|a")
    uses = "New", "Heroes", "Load|a", "Heroes", "Party|human|orc", "Editor|barber|orc|man", "Battle|cache"
    session = play("Load|a", f"Break|{broken}", step, step, "Break|", *uses)
    assert [line.split(":")[0] for line in session.stopped] == [feature]
    working = {"player": "orc human human", "saved races": "orc elf human", "previews": "orc"}
    working |= {"face editor": MENDED, "face cache": "faces:"}
    failed = [name for (name, good), seen in zip(working.items(), session.seen[-5:], strict=True) if seen != good]
    assert failed == [feature.replace("save data", "saved races")]

    (tmp_path / "log.txt").write_text("\n".join(session.log))
    (finding,) = racekit.audit_log(tmp_path / "log.txt").findings
    assert (finding.module, finding.severity) == ("orc", "error")


def test_races_that_could_not_be_restored_stay_in_the_next_save(play):
    play("New", "Save|a")
    play("Break|names", "Load|a", "Save|b")
    assert play("Load|b", "Heroes").seen == ["orc human human"]


def test_a_log_that_throws_does_no_harm(play):
    assert play("Break|log", "New", "Heroes", "Party|human|orc").seen == ["orc human human", "orc"]
