"""A Monster's numbers, flags and capsules, which the game misreads without a word."""

from collections.abc import Iterator

from audit import numbers
from audit.monsters import ATTRIBUTES, OBSOLETE, Monster, flags_of, list_entry
from audit.report import Faults, Flaw
from audit.rule import CODE, Scope, Topic
from race_xml import MONSTERS, Element, monster_fields as fields
from racekit_common import listed, nearest

topic = Topic("monsters", "A Monster's values", lambda scope: filter(None, [scope.breakage(MONSTERS)]))

_FIGHTING_FLAGS = ("IsHumanoid", "CanAttack", "CanDefend", "CanWieldWeapon")


def _values(scope: Scope, *names: str) -> Iterator[tuple[Monster, Element, str, str]]:
    """These attributes, where a Monster or one of its capsules gives them a value."""
    for monster in scope.own_monsters:
        for element in (monster.element, *monster.element.iterfind("Capsules/*")):
            yield from ((monster, element, name, value) for name in names if (value := element.get(name)))


def _fault(scope: Scope, monster: Monster, element: Element, name: str, why: str, fix: str, effect: str = "") -> Flaw:
    origin = scope.place(scope.monsters.document, element, name)
    cause = f'The Monster {monster.id} has {name}="{element.get(name)}", {why}.'
    return Flaw(monster.id, origin, cause, fix, effect=effect, same=(name, element.get(name)))


@topic.rule(
    "error",
    "The game stops reading there: this Monster and all later ones are lost, other mods' too.",
    "Correct the value.",
    CODE,
)
def monster_value_throws(scope: Scope) -> Faults:
    """A bone count or index is not a whole number from -128 to 127, or a vector has only one or two numbers."""
    for monster, element, name, value in _values(scope, *fields.SIGNED_BYTES):
        if numbers.integer(value) not in range(-128, 128):
            yield _fault(scope, monster, element, name, "which is no small whole number", "Write one from -128 to 127.")
    for monster, element, name, value in _values(scope, *fields.VECTORS, "pos1", "pos2"):
        if len(numbers.vector(value) or ()) in (1, 2):
            yield _fault(scope, monster, element, name, "which is too short", "Write three numbers: x, y, z.")


@topic.rule(
    "error",
    "The game silently keeps the base's value or its default, such as 1 hit point or no speed.",
    "Write a plain number, with a point for decimals.",
    CODE,
)
def monster_value_ignored(scope: Scope) -> Faults:
    """A Monster's value is not a number, has decimals where the game needs a whole number, or uses a decimal comma."""
    for monster, element, name, value in _values(scope, *fields.INTEGERS):
        if numbers.integer(value) is None:
            number = numbers.decimal(value.replace(",", "."))
            fix = "Write a whole number." if number is None else f'Write "{round(number)}".'
            yield _fault(scope, monster, element, name, "which is not a whole number", fix)
    for monster, element, name, value in _values(scope, *fields.DECIMALS, "radius"):
        if "," in value and (read := numbers.decimal(value.replace(",", ""))) is not None:
            fix, effect = f'Write "{value.replace(",", ".")}".', f"The game reads it as {read:g}."
            yield _fault(scope, monster, element, name, "with a decimal comma", fix, effect)
        elif numbers.decimal(value) is None:
            yield _fault(scope, monster, element, name, "which is not a number", "")
    for monster, element, name, value in _values(scope, *fields.VECTORS, "pos1", "pos2"):
        if len(numbers.vector(value) or ()) not in (1, 2, 3):
            fix = "Write three numbers with commas between them and points for decimals."
            yield _fault(scope, monster, element, name, "which is not three numbers", fix)


@topic.rule("remark", "It has no effect.", "Remove it, unless the mod's own code reads it.", CODE)
def monster_name_unknown(scope: Scope) -> Faults:
    """A Monster has an attribute, flag or capsule that the game does not read.

    If the name looks like a typing mistake, this is a warning.
    """
    for monster in scope.own_monsters:
        element = monster.element
        names: list[tuple[Element, str, tuple[str, ...]]]
        names = [(element, name, ATTRIBUTES) for name in element.attrib if not list_entry(name)]
        names += [(flags, name, fields.FLAGS) for flags in element.iterfind("Flags") for name in flags.attrib]
        names += [(part, str(part.tag), fields.CAPSULES) for part in element.iterfind("Capsules/*")]
        names += [(part, str(part.tag), ("Capsules", "Flags")) for part in element.iterfind("*")]
        for holder, name, known in names:
            if name in known or name.startswith(("{", "_")) or name in scope.native_monster_names:
                continue
            stem, _, number = name.rpartition("_")
            numbered = [f"{entry}_{number}" for entry in fields.BONE_LISTS] if stem and number.isdigit() else []
            near = None if name in OBSOLETE else nearest(name, [*known, *numbered], 0.85)
            verb = "no longer reads" if name in OBSOLETE else "does not read"
            yield Flaw(
                monster.id,
                scope.place(scope.monsters.document, holder, name),
                f'The Monster {monster.id} has "{name}", which the game {verb}.',
                f'Did you mean "{near}"?' if near else "",
                "warning" if near else None,
                same=name,
            )


@topic.rule(
    "warning",
    "A <Flags> element replaces all inherited flags, so it can't fight.",
    'Repeat the base\'s flags. To turn one off on purpose, write it as "false".',
    CODE,
)
def monster_flags_reset(scope: Scope) -> Faults:
    """A Monster has a base, and its own `<Flags>` leaves out IsHumanoid, CanAttack, CanDefend or CanWieldWeapon."""
    for monster in scope.own_monsters:
        flags = monster.element.find("Flags")
        if flags is None or not monster.element.get("base_monster"):
            continue
        if not monster.base:
            yield from filter(None, [scope.gap(MONSTERS)])
            continue
        lost = [name for name in _FIGHTING_FLAGS if name in monster.base.flags and name not in flags.attrib]
        if lost and "IsHumanoid" in monster.base.flags:
            origin = scope.place(scope.monsters.document, flags)
            yield Flaw(monster.id, origin, f"The flags of {monster.id} leave out {listed(lost)}.", same=(*lost,))


@topic.rule("warning", 'Any value except "false" turns a flag on.', 'Write "true" or "false".', CODE)
def monster_flag_value(scope: Scope) -> Faults:
    """A Monster's flag has a value other than `true` or `false`."""
    for monster in scope.own_monsters:
        for flags in monster.element.iterfind("Flags"):
            for name in sorted(flags_of(flags) & set(fields.FLAGS)):
                if flags.attrib[name].lower() != "true":
                    yield _fault(scope, monster, flags, name, "which counts as on", "")


@topic.rule(
    "warning",
    "The game takes about 1 cm for it, not the base's value, so the body collides wrongly.",
    "Give the capsule its radius, pos1 and pos2.",
    CODE,
)
def monster_capsule_partial(scope: Scope) -> Faults:
    """A Monster's capsule has no radius, or one of its two ends is missing."""
    for monster in scope.own_monsters:
        for capsule in monster.element.iterfind("Capsules/*"):
            lacks = [name for name in fields.CAPSULE_PARTS if not capsule.get(name)]
            if lacks and capsule.tag in fields.CAPSULES:
                cause = f"The {capsule.tag!s} of {monster.id} has no {listed(lacks)}."
                yield Flaw(monster.id, scope.place(scope.monsters.document, capsule), cause)
