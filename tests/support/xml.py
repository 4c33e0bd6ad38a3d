"""Loading made-up and generated modules, and comparing documents."""

from race_xml.documents import load_document
from race_xml.game import load_order
from race_xml.generate import generate_module
from race_xml.modules import read_module
from tests.support.game import make_module


def load(game, folders, xml_id, game_type="Campaign"):
    """The document with the game's own modules and then these."""
    modules = load_order(game, [*game.official_modules, *map(read_module, folders)])
    return load_document(game, modules, xml_id, game_type)


def generate(folder, races, game, form=None):
    """Write the races' module into a folder named after its id, and return the folder and the result."""
    module = generate_module(races[0].id, races, game, form)
    return make_module(folder / races[0].id, module.files), module


def flat(root):
    """All that the game reads of an element, in order."""
    return [(element.tag, element.items(), len(element.findall("*"))) for element in root.iter("*")]


def by_id(root):
    return {element.get("id"): element for element in root.findall("*")}


def sheet(*templates):
    """A stylesheet that copies what its templates do not match. They begin on line 3."""
    return "\n".join(
        [
            '<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">',
            '<xsl:template match="@*|node()"><xsl:copy><xsl:apply-templates select="@*|node()"/></xsl:copy>'
            "</xsl:template>",
            *templates,
            "</xsl:stylesheet>",
        ]
    )
