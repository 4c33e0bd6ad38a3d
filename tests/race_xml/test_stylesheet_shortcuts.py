"""A stylesheet that writes marks must give what lxml gives for the stylesheet as it was written."""

import random

import pytest
from lxml import etree

from race_xml import stylesheets
from race_xml.documents import MONSTERS, load_document, may_set
from race_xml.files import parse_xml, read_xml
from race_xml.modules import read_module
from tests.support.game import make_module
from tests.support.xml import sheet

MONSTERS_XML = """<Monsters xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"><!-- people -->
<Monster id="human" weight="80"><Flags CanJump="true"/></Monster>
<Monster id="horse" weight="400"><Capsules> </Capsules></Monster>
<Monster id="a|b"><Flags/></Monster>
<Monster id="cow" xsi:nil="false"><Flags CanJump="false"/></Monster></Monsters>"""
COPY = '<xsl:copy><xsl:apply-templates select="@*|node()"/>{}</xsl:copy>'


def on(pattern, body="", more=""):
    return f'<xsl:template match="{pattern}" {more}>{body}</xsl:template>'


def at_root(body, *others):
    return sheet(on("/*", f"<xsl:copy>{body}</xsl:copy>"), *others)


# Each with whether some item of MONSTERS_XML goes uncopied.
SHEETS = {
    "only copies": (sheet(), True),
    "removes": (sheet(on("Monster[@id='horse'] | Monster[@id='a|b']")), True),
    "removes by place": (sheet(on("Monster[2]")), True),
    "removes comments": (sheet(on("comment()")), True),
    "removes all": (sheet(on("Monster")), False),
    "sets": (sheet(on("Monster[@id='human']/@weight", '<xsl:attribute name="weight">5</xsl:attribute>')), True),
    "sets deep": (sheet(on("@CanJump", '<xsl:attribute name="CanJump">no</xsl:attribute>')), True),
    "adds inside": (sheet(on("/Monsters/Monster[@id='cow']", COPY.format("<Horns/>"))), True),
    "adds at the end": (sheet(on("Monsters", COPY.format('<Monster id="n{count(*)}"/>'))), True),
    "clones": (sheet(on("*[@id='human']", '<xsl:copy-of select="."/><Monster id="c{../*[last()]/@id}"/>')), True),
    "copies twice": (sheet(on("*[@id='cow']", '<xsl:copy-of select="."/><xsl:copy-of select="."/>')), False),
    "strips": (sheet('<xsl:strip-space elements="*"/>'), True),
    "strips and drops": (sheet('<xsl:strip-space elements="*"/>', on("/*", '<xsl:copy-of select="."/>')), False),
    "changes the root": (at_root('<xsl:attribute name="a">1</xsl:attribute><xsl:copy-of select="node()"/>'), True),
    "keeps elements": (at_root('<xsl:copy-of select="@*|*"/><Monster id="e{count(node())}"/>'), True),
    "writes text": (at_root('one<xsl:copy-of select="*"/>two<xsl:copy-of select="comment()"/>'), True),
    "sorts": (at_root('<xsl:apply-templates select="*"><xsl:sort select="@id"/></xsl:apply-templates>'), True),
    "has a mode": (at_root('<xsl:apply-templates mode="m"/>', on("*", '<xsl:copy-of select="."/>', 'mode="m"')), True),
    "nests": (at_root('<Monster id="all"><xsl:apply-templates/></Monster>'), False),
    "has a key": (sheet('<xsl:key name="k" match="Monster" use="@id"/>', on("key('k', 'cow')")), False),
    "reads its own output": (
        at_root(
            '<xsl:variable name="v"><xsl:call-template name="t"/></xsl:variable>'
            '<xsl:copy-of xmlns:e="http://exslt.org/common" select="e:node-set($v)/*[@weight]"/>',
            '<xsl:template name="t"><xsl:apply-templates/><xsl:copy-of select="*"/></xsl:template>',
        ),
        False,
    ),
    "is no identity": (sheet().replace('select="@*|node()"/>', 'select="@*|node()"/><x/>'), False),
}


def mod(folder, stylesheet=None, xml="<Monsters/>"):
    files = {"ModuleData/monsters.xml": xml} | ({"ModuleData/monsters.xslt": stylesheet} if stylesheet else {})
    return read_module(make_module(folder, files))


def by_lxml(stylesheet, root):
    return parse_xml(etree.tostring(etree.XSLT(etree.XML(stylesheet))(root).getroot()), keep_blanks=True)


def content(root):
    return [(node.tag, node.items(), node.text, node.tail, len(node)) for node in root.iter()]


@pytest.fixture(scope="module")
def mods(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mods")
    made = {name: mod(folder / name.replace(" ", "_"), text) for name, (text, _) in SHEETS.items()}
    return mod(folder / "base", xml=MONSTERS_XML), made


@pytest.mark.parametrize("name", SHEETS)
def test_only_what_is_copied_unchanged_is_kept(mods, name):
    base, made = mods
    root = load_document(None, [base], MONSTERS).root
    output = stylesheets.apply_stylesheet(read_xml(made[name].entries[-1].stylesheet), root, set())
    assert any(child.getparent() is root and child.get("id") for child, _ in output.children) == SHEETS[name][1]
    merged = load_document(None, [base, made[name]], MONSTERS)
    assert content(merged.root) == content(by_lxml(SHEETS[name][0], root))
    assert [problem.kind for problem in merged.problems] == ["xslt-no-effect"] * (name == "only copies")


def test_any_sequence_gives_the_same_document_and_the_same_places(mods, tmp_path, monkeypatch):
    base, made = mods
    patch = mod(tmp_path / "patch", xml='<Monsters><Monster id="cow" weight="9"/><Monster id="new"/></Monsters>')
    chance = random.Random(1)
    # After a stylesheet that repeats an id, a mark knows which of the two was copied, and a comparison can only guess.
    choices = [each for name, each in made.items() if name not in ("copies twice", "reads its own output")]
    orders = [[base, *chance.sample([*choices, patch, patch], 6)] for _ in range(40)]

    def loaded(modules):
        document = load_document(None, modules, MONSTERS)
        return content(document.root), document.problems, [document.origins(e) for e in document.root.iter("*")]

    with_marks = list(map(loaded, orders))
    update = stylesheets._Worker.update
    monkeypatch.setattr(stylesheets, "shortcut_of", lambda text: None)
    monkeypatch.setattr(
        stylesheets._Worker, "update", lambda self, root, _: self.children.clear() or update(self, root, set())
    )
    assert with_marks == list(map(loaded, orders))


def test_it_is_known_which_modules_may_set_an_attribute(mods, tmp_path):
    base, made = mods
    document = load_document(None, [base], MONSTERS)
    modules = {
        **{name: made[name] for name in ("only copies", "adds at the end", "adds inside", "sets", "removes")},
        "file": mod(tmp_path / "file", xml='<Monsters><Monster id="new" weight="1"/></Monsters>'),
        "patch": mod(tmp_path / "patch", xml='<Monsters><Monster id="cow" weight="1"/></Monsters>'),
        "broken": mod(tmp_path / "broken", "<xsl"),
    }
    setting = [name for name, module in modules.items() if may_set(document, module, MONSTERS, "Campaign", "weight")]
    assert setting == ["sets", "patch", "broken"]
