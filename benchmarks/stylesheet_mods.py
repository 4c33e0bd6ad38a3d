"""Mods with stylesheets as modders write them: a template that copies everything, and a few that change something."""

from pathlib import Path

from tests.support.game import make_module

_SHEET = """<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
<xsl:output omit-xml-declaration="yes" indent="yes"/>
<xsl:template match="@*|node()"><xsl:copy><xsl:apply-templates select="@*|node()"/></xsl:copy></xsl:template>
{}
</xsl:stylesheet>"""
_COPY = '<xsl:copy><xsl:apply-templates select="@*|node()"/>{}</xsl:copy>'


def _on(pattern: str, body: str = "") -> str:
    return f'<xsl:template match="{pattern}">{body}</xsl:template>'


def _set(name: str, value: object) -> str:
    return f'<xsl:attribute name="{name}">{value}</xsl:attribute>'


def _templates(number: int) -> dict[str, str]:
    """By file. Every mod changes Monsters and troops, and one of three things that take longer."""
    race = f"""<race id="folk_{number}"><xsl:copy-of select="race[@id='human']/*"/></race>"""
    head = "race[@id='human']/skin[@name='man']/@min_scale"
    action = f'<action type="act_cheer_1" animation="cheer_{number % 4 + 1}"/>'
    slow = (
        {"skins": _on("skins", _COPY.format(race))},
        {"skins": _on(head, _set("min_scale", 1 + number / 1000))},
        {"action_sets": _on("action_set[@id='as_human_warrior']", _COPY.format(action))},
    )
    monster = f'<Monster id="folk_{number}" base_monster="human"/>' if number % 3 == 0 else ""
    return slow[number % 3] | {
        "monsters": _on("Monsters", _COPY.format(monster))
        + _on("Monster[@id='horse']/@weight", _set("weight", number)),
        "troops": _on("NPCCharacter[@id='imperial_recruit']/@level", _set("level", number + 1))
        + _on("NPCCharacter[@id='looter']/skills/skill[1]"),
    }


def add_mods(game: Path, count: int) -> None:
    roots = {"skins": "skins", "action_sets": "action_sets", "monsters": "Monsters", "troops": "NPCCharacters"}
    for number in range(count):
        files = {}
        for stem, templates in _templates(number).items():
            files[f"ModuleData/{stem}.xml"] = f"<{roots[stem]}/>"
            files[f"ModuleData/{stem}.xslt"] = _SHEET.format(templates)
        make_module(game / "Modules" / f"mod_{number}", files, depends=("Native", "SandBoxCore"))
