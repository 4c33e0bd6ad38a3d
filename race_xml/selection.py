"""Choosing troops by id, upgrade tree or culture. It is done in XSLT, so that it also works with no game at hand."""

from race_xml.files import Element
from race_xml.spec import Selection
from race_xml.xslt import Additions, added_by, choose, node, one_of, stylesheet, xsl

_ALL = "/*/NPCCharacter"
_FIGHTERS = ("Soldier", "Mercenary", "CaravanGuard", "Bandit")


def declare_selection(name: str, selection: Selection) -> list[Element]:
    """Declare the variable `name`, which holds the chosen troops' ids, each between spaces."""
    cultures = one_of("@culture", (f"Culture.{culture}" for culture in selection.cultures))
    fighters = (
        f"{cultures} and {one_of('@occupation', _FIGHTERS)} and not(translate(@is_hero, 'TRUE', 'true') = 'true')"
    )
    roots = xsl("with-param", name="found", select=f"{_ALL}[{one_of('@id', selection.trees)}]")
    grown = xsl("call-template", xsl("with-param", name="found", select="$more"), name=name)
    targets = "$found/upgrade_targets/upgrade_target/@id"
    return [
        xsl(
            "variable",
            _list_ids(f"{_ALL}[{one_of('@id', selection.ids)} or ({fighters})]"),
            xsl("call-template", roots, name=name),
            name=name,
        ),
        xsl(
            "template",
            xsl("param", name="found"),
            xsl("variable", name="targets", select=targets),
            xsl("variable", name="more", select=f"$found | {_ALL}[concat('NPCCharacter.', @id) = $targets]"),
            choose("count($more) > count($found)", [grown], [_list_ids("$found")]),
            name=name,
        ),
    ]


def is_selected(name: str, troop_id: str = "@id") -> str:
    return f"contains(${name}, concat(' ', {troop_id}, ' '))"


def select_troops(troops: Element, selection: Selection) -> list[Element]:
    """The troops of a document that the stylesheets choose, in its order."""
    report = node("chosen", ids="{$chosen}")
    sheet = stylesheet([Additions([report], declare_selection("chosen", selection))])
    chosen = set(added_by(sheet, troops)[0].attrib["ids"].split())
    return [troop for troop in troops.iterchildren("NPCCharacter") if troop.get("id") in chosen]


def _list_ids(select: str) -> Element:
    return xsl("for-each", xsl("value-of", select="concat(' ', @id, ' ')"), select=select)
