import pytest

from race_xml import stylesheets
from race_xml.documents import ACTION_SETS, MONSTERS, SKINS, TROOPS, load_document, load_native
from race_xml.game import open_game
from race_xml.modules import read_module
from racekit_common.errors import RacekitError
from tests.support.game import make_game, make_module
from tests.support.real_data import DATA, needs_data
from tests.support.xml import by_id, flat, load, sheet

SCHEMA = """<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema"><xs:element name="Monsters">
<xs:complexType><xs:sequence><xs:element name="Monster"><xs:complexType><xs:all>
<xs:element name="Flags"><xs:annotation><xs:appinfo><appSpecificNote>AlwaysPreferMerge</appSpecificNote></xs:appinfo>
</xs:annotation></xs:element><xs:element name="Capsules"/>
</xs:all></xs:complexType></xs:element></xs:sequence></xs:complexType>
<xs:unique name="u"><xs:selector xpath="Monster"/><xs:field xpath="@id"/></xs:unique></xs:element></xs:schema>"""
HEAVY_HUMAN = '<Monsters>\n<Monster id="human"\nweight="90"><Flags CanJump="true"/></Monster></Monsters>'


def module(tmp_path, name, file, text):
    return make_module(tmp_path / name, {f"ModuleData/{file}": text})


def place(origin):
    return origin.module, origin.file.name, origin.line


def kinds(document):
    return [problem.kind for problem in document.problems]


def test_a_keyed_merge_changes_the_first_and_remembers_who_did(game, tmp_path):
    document = load(game, [module(tmp_path, "m", "monsters.xml", HEAVY_HUMAN)], MONSTERS)
    (human,) = document.root.findall("Monster[@id='human']")
    assert (human.get("weight"), human.get("hit_points"), len(human.find("Flags").attrib)) == ("90", "100", 13)
    assert place(document.origin(human, "weight")) == ("m", "monsters.xml", 3)
    assert place(document.origin(human, "hit_points")) == ("Native", "monsters.xml", 2)
    assert document.modules(human) == [origin.module for origin in document.origins(human)] == ["Native", "m"]


def test_an_old_game_appends(tmp_path):
    game = open_game(make_game(tmp_path / "game", "v1.2.12"))
    document = load(game, [module(tmp_path, "m", "monsters.xml", HEAVY_HUMAN)], MONSTERS)
    assert [monster.get("weight") for monster in document.root.findall("Monster[@id='human']")] == ["80", "90"]


def test_two_new_children_of_one_key_are_both_appended(game, tmp_path):
    folder = module(tmp_path, "m", "skins.xml", '<skins><race id="orc"/><race id="orc"/></skins>')
    assert [race.get("id") for race in load(game, [folder], SKINS).root] == ["human", "orc", "orc"]


@pytest.mark.parametrize(("race", "problems"), [("human", []), ("orc", ["replace-hits-sibling"])])
def test_replacing_hits_the_first_sibling_whatever_its_key(game, tmp_path, race, problems):
    folder = module(tmp_path, "m", "skins.xml", f'<skins><race id="{race}" _replaceWhileMerging="true"/></skins>')
    document = load(game, [folder], SKINS)
    assert ([(r.get("id"), len(r)) for r in document.root], kinds(document)) == ([(race, 0)], problems)


def test_the_installs_schemas_decide(tmp_path):
    folder = make_game(tmp_path / "game")
    (folder / "XmlSchemas").mkdir()
    (folder / "XmlSchemas" / "Monsters.xsd").write_text(SCHEMA)
    game = open_game(folder)
    stray = module(tmp_path, "stray", "monsters.xml", "<Monsters>\n<Beast/></Monsters>")
    assert not load(game, [stray], MONSTERS).problems
    document = load(game, [stray, module(tmp_path, "m", "monsters.xml", HEAVY_HUMAN)], MONSTERS)
    assert [(p.kind, *place(p.origin)) for p in document.problems] == [("merge-throws", "stray", "monsters.xml", 2)]
    assert [flags.get("CanJump") for flags in document.root.findall("Monster[@id='human']/Flags")] == ["true"]
    no_schema = module(tmp_path, "s", "skins.xml", '<skins><race id="human"/></skins>')
    assert len(load(game, [no_schema], SKINS).root) == 2


def test_entries_of_other_game_types_are_left_out(game, tmp_path):
    folder = module(tmp_path, "m", "troops.xml", '<NPCCharacters><NPCCharacter id="mine"/></NPCCharacters>')
    manifest = folder / "SubModule.xml"
    only = '<IncludedGameTypes><GameType value="Campaign"/></IncludedGameTypes></XmlNode>'
    manifest.write_text(manifest.read_text().replace("</XmlNode>", only))
    assert ["mine" in by_id(load(game, [folder], TROOPS, t).root) for t in ("Campaign", "CustomGame")] == [True, False]


def test_sets_are_pooled_by_their_first_attribute(game, tmp_path):
    sets = "".join(f'\n<action_set base_set="as_horse" id="{n}"><action type="{n}"/></action_set>' for n in "ab")
    document = load(game, [module(tmp_path, "m", "action_sets.xml", f"<action_sets>{sets}</action_sets>")], ACTION_SETS)
    pooled = document.root[-1]
    assert (pooled.get("id"), kinds(document)) == ("a", ["set-folded"])
    assert [document.origin(action).line for action in pooled] == [2, 3]


def test_a_malformed_file_is_recorded_and_the_rest_loads(game, tmp_path):
    folders = [
        module(tmp_path, "bad", "monsters.xml", "<Monsters>"),
        module(tmp_path, "m", "monsters.xml", HEAVY_HUMAN),
    ]
    document = load(game, folders, MONSTERS)
    assert (kinds(document), document.root[0].get("weight")) == (["xml-malformed"], "90")


def test_a_malformed_file_of_the_game_is_bad_input(tmp_path):
    game = open_game(make_game(tmp_path))
    (game.native.folder / "ModuleData" / "skins.xml").write_text("<skins>")
    with pytest.raises(RacekitError, match="verify"):
        load_native(game, SKINS)


def test_a_stylesheet_runs_before_the_file_beside_it_and_lines_survive(game, tmp_path):
    stylesheet = sheet(
        """<xsl:template match="Monster[@id='human_child' or @id='mine']"/>""",
        """<xsl:template match="Monster[@id='human']/@weight"><xsl:attribute name="weight">5</xsl:attribute>""",
        """</xsl:template><xsl:template match="Monster[@id='horse']"><xsl:copy-of select="."/>""",
        """<Monster id="made"><Flags/></Monster></xsl:template>""",
    )
    files = {
        "ModuleData/monsters.xslt": stylesheet,
        "ModuleData/monsters.xml": '<Monsters><Monster id="mine"/></Monsters>',
    }
    document = load(game, [make_module(tmp_path / "m", files)], MONSTERS)
    monsters, before = by_id(document.root), load(game, [], MONSTERS)
    assert ("human_child" not in monsters, list(monsters)[-3:]) == (True, ["horse", "made", "mine"])
    assert monsters["human"].get("weight") == "5"
    assert place(document.origin(monsters["human"], "weight")) == ("m", "monsters.xslt", 4)
    assert place(document.origin(monsters["made"][0])) == ("m", "monsters.xslt", 6)
    assert document.origin(monsters["horse"][0]) == before.origin(by_id(before.root)["horse"][0])
    assert document.modules(monsters["horse"]) == ["Native"]


def test_a_stylesheets_newline_under_the_root_is_kept(game, tmp_path):
    text = sheet('<xsl:template match="Monster"><xsl:copy-of select="."/><xsl:text>&#10;</xsl:text></xsl:template>')
    assert load(game, [module(tmp_path, "m", "monsters.xslt", text)], MONSTERS).root[0].tail == "\n"


def test_the_first_entrys_stylesheet_is_never_applied(tmp_path):
    files = {
        "ModuleData/monsters.xslt": sheet('<xsl:template match="Monster"/>'),
        "ModuleData/monsters.xml": HEAVY_HUMAN,
    }
    document = load_document(None, [read_module(make_module(tmp_path / "m", files))], MONSTERS)
    assert (len(document.root), kinds(document)) == (1, ["xslt-skipped"])


def at_root(body):
    return sheet(f'<xsl:template match="/" name="t"><xsl:param name="s" select="\'x\'"/>{body}</xsl:template>')


@pytest.mark.parametrize(
    ("text", "kind", "words"),
    [
        (sheet(), "xslt-no-effect", "nothing"),
        ("<xsl:stylesheet", "xslt-fails", "well-formed"),
        (sheet('<xsl:template match="[["/>'), "xslt-fails", "fails"),
        (at_root('<xsl:message terminate="yes">no human</xsl:message>'), "xslt-fails", "no human"),
        (at_root(""), "xslt-drops-content", "no root"),
        (sheet('<xsl:include href="OTHER"/>'), "xslt-fails", "stand alone"),
        (at_root("<xsl:copy-of select=\"document('OTHER')\"/>"), "xslt-fails", "refused"),
        (at_root('<xsl:document href="OTHER"><a/></xsl:document><a/>'), "xslt-fails", "refused"),
        (at_root('<xsl:call-template name="t"/>'), "xslt-fails", "recursion"),
        (at_root(f'<a><xsl:value-of select="{"count(//*[" * 9}1{"])" * 9}"/></a>'), "xslt-fails", "had not ended"),
        (
            at_root(
                '<xsl:call-template name="t"><xsl:with-param name="s" select="concat($s,$s)"/></xsl:call-template>'
            ),
            "xslt-fails",
            "MB of memory",
        ),
    ],
)
def test_a_failing_stylesheet_is_recorded_and_the_next_one_runs(game, tmp_path, monkeypatch, text, kind, words):
    monkeypatch.setattr(stylesheets, "SECONDS", 0.2 if "ended" in words else 20)
    monkeypatch.setattr(stylesheets, "MEMORY_MB", 100)
    other = tmp_path / "other.xslt"
    other.write_text(sheet())
    folders = [
        module(tmp_path, "bad", "monsters.xslt", text.replace("OTHER", other.as_uri())),
        module(tmp_path, "good", "monsters.xslt", sheet("""<xsl:template match="Monster[@id='horse']"/>""")),
    ]
    document = load(game, folders, MONSTERS)
    (problem,) = document.problems
    assert (problem.kind, problem.origin.module, other.read_text()) == (kind, "bad", sheet())
    assert words in problem.message
    assert flat(document.root)[1:] == [row for monster in load_native(game, MONSTERS)[:5] for row in flat(monster)]


@needs_data
def test_a_real_mod_loads_with_its_lines(real_game):
    document = load(real_game, [DATA / "mods" / "Alliance"], ACTION_SETS)
    strays = document.root.findall("action")
    origin = document.origin(strays[0])
    assert (len(strays), origin.file.name) == (28, "action_sets_ent.xml")
    assert "<action" in origin.file.read_text("utf-8").split("\n")[origin.line - 1]
    assert len(load(real_game, [DATA / "mods" / "Alliance"], SKINS).root.findall("race")) == 10


def test_a_document_of_the_games_own_files_is_merged_again_only_when_one_changes(tmp_path):
    game = open_game(make_game(tmp_path))
    assert load_native(game, MONSTERS) is load_native(game, MONSTERS)
    (game.native.folder / "ModuleData" / "monsters.xml").write_text(HEAVY_HUMAN)
    assert load_native(game, MONSTERS)[0].get("weight") == "90"
