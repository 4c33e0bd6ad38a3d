"""A race's five Monsters, cloned from the human's."""

from race_xml.files import Element
from race_xml.ids import MONSTER_SUFFIXES
from race_xml.monster_fields import DECIMALS, MonsterValues, monster_values
from race_xml.spec import RaceSpec
from race_xml.xslt import Additions, Computed, apply, changed_copy, copy_the_rest, descend, require, rounded, template

_HUMAN = "/*/Monster[@id='human'][1]"


def clone_monsters(race: RaceSpec) -> Additions:
    values = monster_values(race.measures, race.monster)
    mode = race.id
    sets = {name: renamed(name, "as_human", f"as_{race.id}") for name in ("action_set", "female_action_set")}
    ids = {name: renamed(name, "human", race.id) for name in ("id", "base_monster")}
    root = changed_copy({"id": race.id, **sets, **values.attributes}, apply(mode))
    variant = changed_copy({**ids, **sets, **_in_proportion(values)}, apply(mode))
    return Additions(
        [
            step
            for source in (f"Monster[@id='human{suffix}'][1]" for suffix in MONSTER_SUFFIXES)
            for step in (require(source, source.replace("[1]", "")), apply(mode, source))
        ],
        [
            copy_the_rest(mode),
            template("Monster[@id='human']", mode, root),
            template("Monster", mode, variant),
            descend("Capsules", mode),
            *(template(name, mode, changed_copy(parts)) for name, parts in values.capsules.items()),
            _flags(values, mode),
        ],
    )


def renamed(attribute: str, old: str, new: str) -> Computed:
    """The attribute with another beginning."""
    return Computed(f"concat('{new}', substring-after(@{attribute}, '{old}'))", f"starts-with(@{attribute}, '{old}')")


def _in_proportion(values: MonsterValues) -> dict[str, Computed]:
    """Where a variant has a figure of its own, it stands to the race's as it stood to the human's."""
    scaled = {}
    for name, value in values.attributes.items():
        amount, when = f"@{name} * {value} div {_HUMAN}/@{name}", f"@{name} and {_HUMAN}/@{name} > 0"
        if name in DECIMALS:
            scaled[name] = Computed(rounded(amount), when)
        elif name in ("weight", "hit_points"):
            scaled[name] = Computed(rounded(f"{amount} + ({amount} < 0.5)", 0), when)  # Never 0.
    return scaled


def _flags(values: MonsterValues, mode: str) -> Element:
    """A variant's <Flags> replaces the root's whole, so it gets the changes too. What it gave up stays given up."""
    changes = {
        name: Computed(f"'{value}'", f"@{name} or not({_HUMAN}/Flags/@{name})") for name, value in values.flags.items()
    }
    return template("Flags", mode, changed_copy(changes))
