"""Races and their ten skins."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from audit import numbers
from audit.loaded import repeats
from audit.races import SKIN_MESHES, AuditedRace, skin_name
from audit.report import Doubt, Faults, Flaw, suggestion
from audit.rule import CODE, GUIDE, MODDERS, NATIVE, TAOM, Scope, Topic
from race_xml import SKINS, Element, Origin
from racekit_common import listed
from tpactool import kinds


def skin_doubts(scope: Scope) -> Iterator[Doubt]:
    unseen = any(race.element is None for race in scope.races)
    return filter(None, [scope.gap(SKINS) if unseen else scope.breakage(SKINS)])


topic = Topic("skins", "Races and skins", skin_doubts)

_MATURITIES = ("adult", "teenager", "tween", "child", "toddler")
_GENDERS = {"0": "male", "1": "female"}


@topic.rule("error", "Characters get the wrong race, or none.", "Give the race an id with no semicolon.", CODE)
def race_id_invalid(scope: Scope) -> Faults:
    """A race has no id, or its id contains a semicolon. The game uses semicolons to separate race names."""
    document = scope.document(SKINS)
    for race in document.root.iterchildren("race"):
        name = race.get("id", "")
        if not name.strip() or ";" in name:
            cause = f'The race id "{name}" contains a semicolon.' if name.strip() else "A race has no id."
            yield Flaw(name, document.origin(race), cause)


@topic.rule("warning", "One hides the other, or their skins are mixed.", "Give one of the two another id.", CODE)
def race_duplicate(scope: Scope) -> Faults:
    """A race is defined twice: in the merged skins, or by two modules that do not depend on each other."""
    document = scope.document(SKINS)
    for first, again in repeats(document.root.iterchildren("race"), "id"):
        places = sorted(map(document.origin, (again, first)), key=scope.owns, reverse=True)
        cause = f'The race "{again.get("id")}" is also defined at {_where(places[1])}.'
        yield Flaw(again.attrib["id"], places[0], cause)
    for race in scope.races:
        for ours, theirs in rival_definitions(scope, race):
            yield Flaw(race.id, ours, f'The race "{race.id}" is also defined at {_where(theirs)}.')


def rival_definitions(scope: Scope, race: AuditedRace) -> Iterator[tuple[Origin, Origin]]:
    """The places where two unrelated modules each define the race, the audited one's first."""
    document = scope.document(SKINS)
    if race.element is None or len(set(document.modules(race.element))) < 2:
        return
    first, *later = document.origins(race.element)
    for place in later:
        module = scope.module(place.module)
        if module and first.module.lower() not in scope.needs(module) and _defines(scope, place, race.id):
            yield (place, first) if scope.owns(place) else (first, place)


def _where(origin: Origin) -> str:
    return f"line {origin.line} of {origin.module}'s {origin.file.name}"


def _defines(scope: Scope, place: Origin, race: str) -> bool:
    """Whether that file has a whole skin for the race, and not just a patch."""
    root = getattr(scope.read(place.file, place.module), "root", None)
    skins = [] if root is None else root.xpath("race[@id=$id]/skin[@skeleton and @body_meta_mesh]", id=race)
    return bool(skins)


@topic.rule(
    "error",
    "Every character with no race, including the player, gets the first race in the list.",
    "Add races after Native's, and load the module after Native.",
    GUIDE,
)
def race_renumbered(scope: Scope) -> Faults:
    """The human is not the first race in the list."""
    scope.native(SKINS)
    document = scope.document(SKINS)
    if "human" in scope.race_ids[1:] and scope.race_ids[0] != "human":
        first = next(document.root.iterchildren("race"))
        origin = scope.skin_place(first if scope.touched(document, first) else document.root)
        yield Flaw(scope.race_ids[0], origin, f'The race "{scope.race_ids[0]}" comes before the human.')


@topic.rule(
    "warning",
    "The game crashes on a face of that sex, and the face editor lets any player pick one.",
    "Copy the missing skins from Native's human, and give them the race's skeleton and meshes.",
    MODDERS,
)
def skin_missing(scope: Scope) -> Faults:
    """A race does not have all ten skins: one for each gender at each of five ages.

    This is an error if the race has no skin at all, or if one of its characters needs a missing adult skin. Children
    appear only in campaigns. A missing child's skin is a note, unless the race has heroes or townspeople.
    """
    for race in scope.races:
        if race.element is None:
            fault = Flaw(
                race.id,
                race.origin,
                f'The Monster "{race.id}" looks like a race\'s, but no skins file has a race of that id.',
                f'{suggestion(race.id, scope.race_ids)}Add <race id="{race.id}"> to a file listed as soln_skins.',
                effect="No character can have the race.",
                same=True,
            )
            if not race.characters and not scope.foreign_races:  # Otherwise troop-race-unknown names the cause.
                yield from scope.unknown(SKINS, race.id, fault)
            continue
        present = {(skin.get("mesh_maturity_type"), skin.get("gender")) for skin in race.skins}
        maturities = _MATURITIES if scope.has_campaign else _MATURITIES[:1]
        absent = [pair for pair in product(maturities, _GENDERS) if pair not in present]
        if not absent:
            continue
        if not scope.made(scope.document(SKINS), race.element) or (_is_patch(race.skins) and scope.absence()):
            yield from filter(None, [scope.absence()])
            continue
        names = tuple(f"{maturity} {_GENDERS[gender]}" for maturity, gender in absent)
        seen = (troop for troop in race.characters if troop.can_appear)
        needy = [troop.id for troop in seen if ("adult", str(int(troop.says("is_female")))) in absent]
        cause = f"Race {race.id} has no skin for {listed(names)}."
        fault = Flaw(race.id, scope.skin_place(race.element), cause, details=names, same=names, across_files=True)
        if needy or not race.skins:
            who = f"{needy[0]}, who needs one" if needy else "one of the race"
            yield replace(fault, severity="error", effect=f"The game crashes when it draws {who}.", same=None)
        elif absent[0][0] == "adult":
            effect = f"The game crashes on a {_GENDERS[absent[0][1]]} face of the race, which any player can pick."
            yield replace(fault, effect=effect)
        else:
            effect = "What the game draws for the race's children is not known."
            yield replace(fault, severity=None if race.townsperson else "note", effect=effect)


def _is_patch(skins: list[Element]) -> bool:
    return bool(skins) and not any(skin.get("skeleton") for skin in skins)


@topic.rule(
    "warning",
    "It is not known which of the two the game uses.",
    "Remove one, or change its gender or maturity.",
    NATIVE,
)
def skin_duplicate(scope: Scope) -> Faults:
    """A race has two skins with the same gender and maturity.

    A troop can't choose a skin. For two bodies, make two races.
    """
    for race in scope.races:
        for first, again in repeats(race.skins, "gender", "mesh_maturity_type"):
            cause = f"The skins {skin_name(first)} and {skin_name(again)} of {race.id} have one gender and maturity."
            yield Flaw(f"{race.id}/{skin_name(again)}", scope.skin_place(again), cause, same=race.id)


@topic.rule("warning", "The game may fail to build such a character.", "Correct the value.", NATIVE)
def skin_value_invalid(scope: Scope) -> Faults:
    """A skin's gender, maturity, `min_scale` or skeleton is missing, or has a value that the game does not know."""
    for race, skin in scope.own_skins:
        if _is_patch([skin]) and not skin.get("body_meta_mesh") and (doubt := scope.absence()):
            yield doubt
            continue
        checks = {
            "gender": (skin.get("gender") in _GENDERS, "0 or 1"),
            "mesh_maturity_type": (skin.get("mesh_maturity_type") in _MATURITIES, f"one of {listed(_MATURITIES, 5)}"),
            "min_scale": ((numbers.decimal(skin.get("min_scale")) or 0) > 0, "a number above 0, with a decimal point"),
            "skeleton": (bool(skin.get("skeleton")), "a skeleton's name"),
        }
        for name, (sound, wanted) in checks.items():
            if not sound:
                has = f'has {name}="{skin.get(name)}"' if name in skin.attrib else f"has no {name}"
                subject, cause = f"{race.id}/{skin_name(skin)}", f"The skin {skin_name(skin)} of {race.id} {has}."
                yield Flaw(subject, scope.skin_place(skin, name), cause, f"Make it {wanted}.", same=(race.id, name))


@topic.rule(
    "warning",
    "The game uses the set's skeleton, so the body is probably distorted.",
    "Name the same skeleton in the skin and in the action set.",
    CODE,
)
def skin_skeleton_mismatch(scope: Scope) -> Faults:
    """An adult skin and the action set of the race's Monster name different skeletons."""
    for race in scope.races:
        drawn = race.combat_set
        for skin in race.skins if drawn and drawn.skeleton else ():
            if (
                drawn
                and skin.get("mesh_maturity_type") == "adult"
                and skin.get("skeleton", "") not in ("", drawn.skeleton)
            ):
                cause = (
                    f"The skin {skin_name(skin)} of {race.id} is on {skin.get('skeleton')}, "
                    f"but its action set {drawn.id} is on {drawn.skeleton}."
                )
                origin = scope.skin_place(skin, "skeleton")
                subject = f"{race.id}/{skin_name(skin)}"
                yield Flaw(subject, origin if scope.owns(origin) else race.origin, cause, same=race.id)
        if race.skins and not drawn:
            yield from filter(None, [scope.absence()])


@topic.rule(
    "error",
    "The game crashes when it draws such a character.",
    "Correct the name, or ship the package that contains the mesh.",
    TAOM,
    "Body mesh name fetched",
)
def skin_mesh_missing(scope: Scope) -> Faults:
    """A skin names a body, hair, beard or eyebrow mesh that is not in any loaded package."""
    for race, skin in scope.drawn_skins:
        uses = [(skin, slot) for slot in SKIN_MESHES]
        for entry in skin.iter("hair_mesh", "beard_mesh", "eyebrow_mesh"):
            uses += [(entry, name) for name in entry.attrib if name == "name" or name.startswith("cover_type")]
        for element, attribute in uses:
            name = element.get(attribute)
            if name and not scope.assets.exists(kinds.METAMESH, name):
                cause = f'Race {race.id} uses the mesh "{name}", which is in no package.'
                same = (race.id, str(element.tag))
                flaw = Flaw(name, scope.skin_place(element, attribute), cause, same=same)
                yield scope.assets.absent(kinds.METAMESH, name, flaw)
