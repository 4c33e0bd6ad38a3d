import pytest

from race_xml.game import find_game, load_order, open_game
from race_xml.modules import read_module
from racekit_common.errors import RacekitError
from tests.support.game import make_game, make_module
from tests.support.real_data import DATA, needs_data


def manifest(*parts, version="v1.0.0"):
    return f'<Module><Name value="M"/><Id value="m"/><Version value="{version}"/>{"".join(parts)}</Module>'


def test_entries_resolve_as_the_game_resolves_them(tmp_path):
    rows = "".join(f'<XmlNode><XmlName id="Monsters" path="{path}"/></XmlNode>' for path in ("BEASTS", "one", "gone"))
    names = ["Beasts/b.xml", "Beasts/A.xml", "Beasts/b.xslt", "Beasts/notes.txt", "one.xsl", "one.xslt", "S/Skins.xml"]
    files = {f"ModuleData/{name}": "<a/>" for name in names} | {
        "SubModule.xml": manifest(f"<Xmls>{rows}</Xmls>"),
        "ModuleData/project.mbproj": '<base><Module id="soln_skins" name="x.xml"/>'
        r'<file id="soln_skins" name="moduledata\s\skins.xml"/></base>',
    }
    module = read_module(make_module(tmp_path / "folder", files))
    found = [(e.module, e.file and e.file.name, e.stylesheet and e.stylesheet.name) for e in module.entries]
    assert found == [
        ("m", "Skins.xml", None), ("m", "A.xml", None), ("m", "b.xml", "b.xslt"), ("m", None, "one.xsl"),
        ("m", None, None),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("path", "text", "kind"),
    [
        ("SubModule.xml", "<Module>", "submodule-invalid"),
        ("SubModule.xml", manifest(version="1.0.0"), "submodule-invalid"),
        ("SubModule.xml", manifest(version="v1.0"), "submodule-invalid"),
        ("SubModule.xml", manifest().replace("Module", "Mod"), "submodule-invalid"),
        ("SubModule.xml", manifest().replace('<Name value="M"/>', ""), "submodule-invalid"),
        ("SubModule.xml", manifest("<DependedModules><DependedModule/></DependedModules>"), "submodule-invalid"),
        ("SubModule.xml", manifest('<Xmls><XmlNode><XmlName id="Items"/></XmlNode></Xmls>'), "submodule-invalid"),
        ("ModuleData/project.mbproj", "<project/>", "mbproj-invalid"),
        ("ModuleData/project.mbproj", '<base><file id="soln_skins"/></base>', "mbproj-invalid"),
    ],
)
def test_a_broken_list_is_recorded(tmp_path, path, text, kind):
    module = read_module(make_module(tmp_path / "m", {path: text}))
    assert [problem.kind for problem in module.problems] == [kind]
    assert module.loadable == (kind == "mbproj-invalid")


def test_a_folder_that_is_no_module_is_refused(tmp_path):
    with pytest.raises(RacekitError, match=r"no SubModule\.xml"):
        read_module(tmp_path)


def test_modules_follow_what_they_need(tmp_path):
    game = open_game(make_game(tmp_path / "game"))
    make_module(game.modules_folder / "LibraryFolder", id="Library", depends=["SandBoxCore"])
    make_module(game.modules_folder / "a")
    first = manifest('<ModulesToLoadAfterThis><Module Id="a"/></ModulesToLoadAfterThis>')
    given = [
        read_module(make_module(tmp_path / "a", depends=["Library", "Absent", "b"])),
        read_module(make_module(tmp_path / "b", depends=["a"])),
        read_module(make_module(tmp_path / "m", {"SubModule.xml": first})),
    ]
    order = load_order(game, given)
    assert [module.id for module in order] == ["Native", "SandBoxCore", "Library", "b", "m", "a"]
    assert order[-1].folder == tmp_path / "a"


def test_the_option_beats_the_variable_and_pasted_quotes_are_ignored(game, tmp_path, monkeypatch):
    assert find_game() is None
    monkeypatch.setenv("BANNERLORD_GAME_DIR", f'"{game.folder}"')
    assert (find_game().folder, str(find_game().version)) == (game.folder, "v1.3.4")
    assert find_game(make_game(tmp_path)).folder == tmp_path
    monkeypatch.setenv("BANNERLORD_GAME_DIR", str(tmp_path / "absent"))
    with pytest.raises(RacekitError, match=r"no such folder(.|\n)*BANNERLORD_GAME_DIR"):
        find_game()


def test_a_folder_inside_the_game_gets_the_right_one_suggested(game):
    with pytest.raises(RacekitError) as caught:
        open_game(game.modules_folder)
    assert f'Did you mean "{game.folder}"?' in caught.value.remedy


@pytest.mark.parametrize(("version", "words"), [("e1.8.0", "early-access(.|\n)*Update"), ("new", "verify")])
def test_an_unusable_install_is_refused(tmp_path, version, words):
    with pytest.raises(RacekitError, match=words):
        open_game(make_game(tmp_path, version))


@needs_data
def test_the_real_early_access_install_is_refused():
    with pytest.raises(RacekitError, match=r"e1\.5\.9"):
        open_game(DATA / "game" / "e1.5.9")
