"""Refuse specs that would give a broken module. One bad value loses every later troop or item."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from race_xml.catalogue import ARMOUR_TYPES, BODY_PARTS, SLOTS, Catalogue
from race_xml.documents import ACTION_TYPES, MONSTERS, load_official
from race_xml.game import Game
from race_xml.ids import MAX_CLIP_NAME, MONSTER_SUFFIXES, check_id, check_object_id, check_text
from race_xml.spec import NewItem, NewTroop, Parts, RaceItem, RaceSpec, Selection, TroopSpec, WholeBody
from racekit_common import RacekitError, did_you_mean

MOST_RACES = 50  # In one module. Each adds up to 0.7 MB to skins.xml, and racekit reads files of up to 50 MB.
SCALE_LIMITS = (0.05, 20.0)
GROUPS = ("Infantry", "Ranged", "Cavalry", "HorseArcher", "Skirmisher", "HeavyInfantry", "LightCavalry", "HeavyCavalry")
_SKILLS = (
    "OneHanded", "TwoHanded", "Polearm", "Bow", "Crossbow", "Throwing", "Riding", "Athletics", "Crafting", "Scouting",
    "Tactics", "Roguery", "Charm", "Leadership", "Trade", "Steward", "Medicine", "Engineering", "Mariner", "Boatswain",
    "Shipmaster",
)  # fmt: skip
_ARMOUR_VALUES = ("head_armor", "body_armor", "arm_armor", "leg_armor", "stealth_factor")
MATERIALS = ("None", "Cloth", "Leather", "Chainmail", "Plate")
# Those that have fighters in the game or an expansion.
_CULTURES = (
    "empire", "sturgia", "aserai", "vlandia", "battania", "khuzait", "nord", "neutral_culture", "looters",
    "sea_raiders", "mountain_bandits", "forest_bandits", "desert_bandits", "steppe_bandits", "southern_pirates",
)  # fmt: skip


def check_race_count(count: int) -> None:
    if count > MOST_RACES:
        raise RacekitError(
            f"One module would contain {count} races, and the limit is {MOST_RACES}.",
            "Give some of them another module under [output].",
        )


def check_selections(race: RaceSpec, catalogue: Catalogue | None) -> None:
    """Each culture must choose somebody. With no game, it must be one of the game's."""
    for culture in (name for spec in race.troops if not isinstance(spec, NewTroop) for name in spec.select.cultures):
        if not (catalogue.select(Selection(cultures=(culture,))) if catalogue else culture in _CULTURES):
            raise RacekitError(
                f'[[troops]] of {race.id} names the culture "{culture}", which has no fighters in the game.',
                did_you_mean(culture, set(_CULTURES) - {culture}) + "Name another, or list troops in ids or trees.",
            )


def check_races(races: Sequence[RaceSpec], game: Game | None) -> None:
    check_race_count(len(races))
    owners = {monster.get("id"): "the game" for monster in load_official(game, MONSTERS)} if game else {}
    for race in races:
        _check_race(race)
        # The sets of a race "orc_female" would be named like the women's sets of "orc".
        names = [race.id + suffix for suffix in (*MONSTER_SUFFIXES, "_female")]
        for name in names:
            if name in owners:
                raise RacekitError(
                    f'The race "{race.id}" needs the id "{name}", which {owners[name]} has too.',
                    "Give the race another id.",
                )
        owners |= dict.fromkeys(names, f'the race "{race.id}"')
    if game and any(race.action_clips for race in races):
        _check_actions(races, game)


def _check_race(race: RaceSpec) -> None:
    if race.adoption:
        check_object_id(race.id, "a race")
    else:
        check_id(race.id)
    check_text(race.name, f"The name of {race.id}")
    low, high = SCALE_LIMITS
    if race.scale is not None and not low <= race.scale <= high:
        raise RacekitError(
            f"The scale cannot be {race.scale:g}.",
            f"Give a number from {low:g} to {high:g}. The human's is 1.07, and modders report 0.65 to 2 working.",
        )
    if race.sets not in ("inherit", "standalone"):
        raise RacekitError(f'sets cannot be "{race.sets}".', 'Use "inherit" or "standalone".')
    for name in _asset_names(race):
        if not re.fullmatch(r"[^\x00-\x1f'\"]+", name):
            raise RacekitError(f"{name!r} cannot name an asset of {race.id}.", "Use letters, digits and _.")
    for clip in (*race.action_clips.values(), *race.clip_swaps.values()):
        if len(clip.encode()) > MAX_CLIP_NAME:
            raise RacekitError(f'The clip name "{clip}" is too long.', f"The game allows {MAX_CLIP_NAME} bytes.")


def _asset_names(race: RaceSpec) -> Iterator[str]:
    names = [race.skeleton, *race.action_clips, *race.action_clips.values(), *race.clip_swaps.values()]
    for body in (each.meshes for each in race.bodies if not race.adoption):
        if isinstance(body, WholeBody):
            names += [body.mesh, body.placeholder]
        elif isinstance(body, Parts):
            names += [body.body, body.head, body.hands, body.feet, body.shoulders, body.upperbody]
            names += [body.face_material, body.mouth_material]
    return (name for name in names if name is not None)


def _check_actions(races: Sequence[RaceSpec], game: Game) -> None:
    declared = {action.get("name", "") for action in load_official(game, ACTION_TYPES)}
    for action in sorted({action for race in races for action in race.action_clips} - declared):
        raise RacekitError(
            f'Bannerlord {game.version} has no action "{action}".',
            did_you_mean(action, declared) + "The actions are listed in Native's action_types.xml.",
        )


def check_troop(spec: TroopSpec, catalogue: Catalogue | None) -> None:
    check_choices("A troop's armour", [spec.armour], ("auto", "fitted", "invisible", "none"))
    if not isinstance(spec, NewTroop):
        names = (*spec.select.ids, *spec.select.trees, *spec.select.cultures)
        if not names:
            raise RacekitError("A copy or switch of troops names none.", "Give a troop's id, a tree or a culture.")
        for name in names:
            check_object_id(name, "a troop or a culture")
        return
    for troop_id in (spec.id, spec.like, *spec.upgrades):
        check_object_id(troop_id, "a troop")
    check_text(spec.name, f"The name of {spec.id}")
    check_choices(f"The group of {spec.id}", filter(None, [spec.group]), GROUPS)
    _whole_numbers(spec.id, [("level", 1 if spec.level is None else spec.level)])
    check_skills(spec.id, spec.skills)
    if spec.culture is not None:
        check_object_id(spec.culture, "a culture")
        if catalogue:
            catalogue.check_culture(spec.culture)
    for outfit in spec.outfits:
        check_outfit(spec.id, outfit, catalogue)


def check_skills(owner: str, skills: Mapping[str, int]) -> None:
    check_choices(f"A skill of {owner}", skills, _SKILLS)
    _whole_numbers(owner, skills.items())


def check_outfit(owner: str, outfit: Mapping[str, str], catalogue: Catalogue | None) -> None:
    check_choices(f"A slot of {owner}", outfit, SLOTS)
    for slot, item in outfit.items():
        check_object_id(item, "an item")
        if catalogue and item in catalogue.armour and slot != (right := catalogue.armour[item].slot):
            raise RacekitError(f'{owner} cannot wear "{item}" in the slot {slot}.', f"Put it in {right}.")


def check_item(race: RaceSpec, item: RaceItem | NewItem, catalogue: Catalogue | None) -> None:
    check_text(item.mesh or "", "An item's mesh name")
    if isinstance(item, RaceItem):
        check_object_id(item.source, "an item")
        if item.invisible and not race.hidden_mesh:
            raise RacekitError(f"Invisible armour needs a body of its own, which {race.id} lacks.", "Add a [body].")
        if catalogue:
            catalogue.item(item.source)
        return
    check_object_id(item.id, "an item")
    check_text(item.name, f"The name of {item.id}")
    check_choices(f"The slot of {item.id}", [item.slot], ARMOUR_TYPES)
    check_choices(f"An armour value of {item.id}", item.armour, _ARMOUR_VALUES)
    check_choices(f"A part that {item.id} covers", item.covers, BODY_PARTS)
    check_choices(f"The material of {item.id}", filter(None, [item.material]), MATERIALS)
    _whole_numbers(item.id, item.armour.items())
    if item.like is not None:
        check_object_id(item.like, "an item")
        if catalogue and item.slot != (slot := catalogue.item(item.like).slot):
            raise RacekitError(f'{item.id} is for {item.slot}, and "{item.like}" for {slot}.', "Change slot or like.")
    if not 0 <= (item.weight or 0) <= 10_000:
        raise RacekitError(f"The weight of {item.id} cannot be {item.weight}.", "Give it in kilograms, as in 2.5.")


def check_new_ids(kind: str, ids: Iterable[str], of_the_game: Collection[str]) -> None:
    seen = set()
    for new_id in ids:
        if new_id in seen or new_id in of_the_game:
            cause = (
                f'Two of the {kind}s would have the id "{new_id}".'
                if new_id in seen
                else f'The game already has the {kind} "{new_id}".'
            )
            raise RacekitError(cause, f"Give each {kind} its own id. If the recipe has one twice, delete one.")
        seen.add(new_id)


def check_choices(subject: str, words: Iterable[str], choices: Collection[str]) -> None:
    for word in words:
        if word not in choices:
            remedy = did_you_mean(word, choices) + f"Use one of: {', '.join(choices)}."
            raise RacekitError(f'{subject} cannot be "{word}".', remedy)


def _whole_numbers(owner: str, values: Iterable[tuple[str, int]]) -> None:
    for name, value in values:
        if type(value) is not int or not 0 <= value <= 10_000:
            raise RacekitError(f"The {name} of {owner} cannot be {value}.", "Give a whole number from 0 to 10,000.")
