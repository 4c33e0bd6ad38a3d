"""A race's five Monsters, cloned from the human's."""

from collections.abc import Mapping

from race_xml.files import Element
from race_xml.ids import MONSTER_SUFFIXES
from race_xml.monster_fields import DECIMALS, MonsterValues, monster_values
from race_xml.spec import RaceSpec
from race_xml.xslt import Additions, Computed, apply, changed_copy, copy_the_rest, descend, require, rounded, template

_HUMAN = "/*/Monster[@id='human'][1]"


def clone_monsters(race: RaceSpec) -> Additions:
    values = monster_values(race.measures, race.monster)
    mode = race.id
    root = changed_copy({"id": race.id, **_sets(f"as_{race.id}"), **values.attributes}, apply(mode))
    return Additions(
        [
            step
            for source in (f"Monster[@id='human{suffix}'][1]" for suffix in MONSTER_SUFFIXES)
            for step in (require(source, source.replace("[1]", "")), apply(mode, source))
        ],
        [template("Monster[@id='human']", mode, root), *variant_templates(race.id, f"as_{race.id}", values, mode)],
    )


def variant_templates(race: str, prefix: str, values: MonsterValues, mode: str) -> list[Element]:
    """They make the race's child or townsperson of the human's. `prefix` begins the ids of its sets."""
    ids = {name: renamed(name, "human", race) for name in ("id", "base_monster")}
    human = {name: f"{_HUMAN}/@{name}" for name in values.attributes}
    return [
        copy_the_rest(mode),
        template("Monster", mode, changed_copy({**ids, **_sets(prefix), **in_proportion(values, human)}, apply(mode))),
        descend("Capsules", mode),
        *(template(name, mode, changed_copy(parts)) for name, parts in values.capsules.items()),
        flags_template(values, mode),
    ]


def _sets(prefix: str) -> dict[str, Computed]:
    return {name: renamed(name, "as_human", prefix) for name in ("action_set", "female_action_set")}


def renamed(attribute: str, old: str, new: str) -> Computed:
    """The attribute with another beginning."""
    return Computed(f"concat('{new}', substring-after(@{attribute}, '{old}'))", f"starts-with(@{attribute}, '{old}')")


def in_proportion(values: MonsterValues, before: Mapping[str, str]) -> dict[str, Computed]:
    """Where a variant has a figure of its own, it stands to the new one as it stood to that in `before`, an XPath."""
    scaled = {}
    for name, value in values.attributes.items():
        old = before.get(name, "0")
        amount, when = f"@{name} * {value} div {old}", f"@{name} and {old} > 0"
        if name in DECIMALS:
            scaled[name] = Computed(rounded(amount), when)
        elif name in ("weight", "hit_points"):
            scaled[name] = Computed(rounded(f"{amount} + ({amount} < 0.5)", 0), when)  # Never 0.
    return scaled


def flags_template(values: MonsterValues, mode: str) -> Element:
    """A variant's <Flags> replaces the root's whole, so it gets the changes too. What it gave up stays given up."""
    changes = {
        name: Computed(f"'{value}'", f"@{name} or not({_HUMAN}/Flags/@{name})") for name, value in values.flags.items()
    }
    return template("Flags", mode, changed_copy(changes))
