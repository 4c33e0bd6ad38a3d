"""The names that players see: patterns for copies, and the keys by which names are translated."""

import re
from collections.abc import Iterable, Mapping

from race_xml.files import Element
from race_xml.spec import RaceSpec, TroopChanges
from race_xml.xslt import Computed, node, quoted, xsl

TROOP_KEY, ITEM_KEY = "rk_troop_", "rk_item_"  # The id follows. Keys are global, and the game's are random letters.
RACE_AND_NAME = "{race} {name}"
STRINGS_FILE = "Languages/strings.xml"

_KEYED = re.compile(r"\{=([^}]*)\}(.*)", re.DOTALL)
_OLD_NAME = "substring(@name, 1 + starts-with(@name, '{=') * (string-length(substring-before(@name, '}')) + 1))"


def shown(name: str) -> str:
    """A name for the game's text engine, which takes what stands in braces for a variable."""
    key = name[: name.find("}") + 1] if name.startswith("{=") else ""
    return key + name[len(key) :].replace("{", "(").replace("}", ")")


def unkeyed(name: str) -> str:
    return found[2] if (found := _KEYED.match(name)) else name


def keyed(name: str, key: str) -> str:
    """A key that the user wrote stays."""
    return shown(name) if _KEYED.match(name) else f"{{={key}}}{shown(name)}"


def _around_name(race: RaceSpec, pattern: str) -> list[str]:
    return [shown(part.replace("{race}", unkeyed(race.display_name))) for part in pattern.split("{name}")]


def new_name(race: RaceSpec, changes: TroopChanges, old: str) -> str:
    for word, other in changes.rename_words.items():
        old = old.replace(word, shown(other), 1)
    return re.sub(" +", " ", old).strip(" ").join(_around_name(race, changes.rename or RACE_AND_NAME))


def name_after(race: RaceSpec, key: str, pattern: str = RACE_AND_NAME, old: str = _OLD_NAME) -> Computed:
    """The name by a pattern, under the key that an XPath gives. With its old key it would show the old name."""
    parts = f", {old}, ".join(map(quoted, _around_name(race, pattern)))
    return Computed(f"concat('{{=', {key}, '}}', {parts})")


def troop_name(race: RaceSpec, changes: TroopChanges, id_prefix: str) -> tuple[list[Element], Computed]:
    """`new_name` in XSLT: the variables that it needs, and the name."""
    variables = [xsl("variable", name="name0", select=_OLD_NAME)]
    for step, (word, other) in enumerate(changes.rename_words.items()):
        name, old = f"$name{step}", quoted(word)
        has = f"contains({name}, {old})"
        parts = [
            f"substring-before({name}, {old})",
            f"substring({quoted(shown(other))}, 1, {2 * len(other)} * {has})",  # .NET counts some letters twice
            f"substring-after({name}, {old})",
            f"substring({name}, 1, string-length({name}) * not({has}))",
        ]
        variables.append(xsl("variable", name=f"name{step + 1}", select=f"concat({', '.join(parts)})"))
    key, last = f"'{TROOP_KEY}{id_prefix}', @id", f"normalize-space($name{len(changes.rename_words)})"
    return variables, name_after(race, key, changes.rename or RACE_AND_NAME, last)


def own_texts(rows: Iterable[Element]) -> dict[str, str]:
    """By key, the texts that racekit gave one. Those that were copied from the game are translated already."""
    texts: dict[str, str] = {}
    for element in (row for row in rows if "id" in row.attrib):
        own = element.attrib["id"].replace(".", "_")
        for found in filter(None, map(_KEYED.match, element.values())):
            texts |= {found[1]: found[2]} if own in found[1] else {}
    return texts


def strings_file(texts: Mapping[str, str]) -> Element:
    """For translators to copy. English is read from the names themselves."""
    strings = (node("string", id=key, text=texts[key]) for key in sorted(texts))
    return node("base", node("tags", node("tag", language="English")), node("strings", *strings), type="string")
