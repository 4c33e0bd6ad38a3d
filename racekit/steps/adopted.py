"""The build's step for `[adopt]`: another module's race, as the `Race` that the later steps work on."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal

import msgspec

from audit import Monster, Scope, named_modules, scopes_together
from morphs import placeholder
from race_xml import (
    BODY_PROPERTIES,
    HUMAN_SKELETON,
    ITEMS,
    MONSTER_SUFFIXES,
    ROSTERS,
    TROOPS,
    VOICES,
    Adoption,
    BodyKind,
    Game,
    Meshes,
    Parts,
    RaceSpec,
    SkinBody,
    WholeBody,
    monster_fields,
    sort_modules,
)
from racekit.inputs.adopted import Adopted, TheirModule, read_their_module, refuse_inside, slots_of
from racekit.inputs.model import SourceModel
from racekit.race import BuildContext, Race, WrittenBody
from racekit.recipe import ClipsRecipe, Recipe
from racekit.steps.adopted_sets import SetFamily
from racekit.steps.clips import bad_footing, build_clips, with_built_clips
from racekit_common import RacekitError, listed, note_input
from reframe import Reframed, Size, as_it_is, has_human_order, sole_and_crown, turned_bones
from rig import Body, Material, Model, OwnBones, Skeleton
from rig.human import HUMAN, HUMAN_SCALE, leg_length
from tpactool import MeshPart, body_items, kinds

_GET_IT = "Use the module as players get it, with its packages and the modules that it needs, and name the game."
_SKINS = 10  # five ages of each sex


def adopted_in(recipes: Iterable[Recipe], game: Game | None, folder: Path | None = None) -> dict[str, Adopted]:
    """The races that these recipes add to, by the recipes' ids. `folder` is where the add-on is built."""
    homes, races = dict[str, TheirModule](), {}
    for recipe in recipes:
        if recipe.adopt is None:
            continue
        if (name := recipe.adopt.module) not in homes:
            homes[name] = read_their_module(name, game)
            for path in homes[name].files:
                note_input(path)
        races[recipe.id] = adopted = homes[name].race(recipe.race, "race under [adopt]")
        if adopted.id != recipe.race:
            raise RacekitError(f'{homes[name].module.id} spells the race "{adopted.id}".', "Write it so under [adopt].")
        if folder:
            _check_place(adopted, folder)
    return races


def with_their_modules(game: Game | None, adopted: Iterable[Adopted]) -> Game | None:
    """So that a recipe can name their troops, items and cultures."""
    mods = {module.id: module for each in adopted for module in each.home.mods}
    return replace(game, mods=tuple(sort_modules([*mods.values()]))) if game and mods else game


def _check_place(adopted: Adopted, folder: Path) -> None:
    """The add-on's folder, here and in the game, must not be theirs."""
    theirs = adopted.home.module
    refuse_inside(folder, theirs, "Move the recipe's folder out of that module.")
    names = {name.lower() for module in adopted.home.mods for name in (module.id, module.folder.name)}
    if folder.name.lower() in names:
        raise RacekitError(
            f"The add-on would be the module {folder.name}, and the module that it adds to has that name.",
            f'Write id = "{adopted.id.lower()}_addon" in the recipe, and race = "{adopted.id}" under [adopt].',
        )


def scope_of(folder: Path, game: Game | None, adopted: Iterable[Adopted]) -> Scope:
    """A built module with all that loads with it. The modules that it adds to need not be installed."""
    scope = scopes_together(game, named_modules([folder], game), (), ())[0]
    mods = [module for each in adopted for module in each.home.scope.order]
    order = {module.id.lower(): module for module in (*scope.order, *mods)}
    ranked = sorted(order.values(), key=lambda module: not module.official)
    return Scope(scope.game, sort_modules(ranked), scope.audited) if mods else scope


def adopted_for(recipe: Recipe, adopted: Adopted) -> Race:
    has_styles = bool(recipe.looks.hair or recipe.looks.beards)
    race = adopted_race(adopted, replace(recipe.spec(), scale=recipe.scale), has_styles)
    if has_styles:
        require_body(race, "no hair can be fitted to it")
        if all(body.layout == "whole" for body in race.bodies):
            raise RacekitError(
                f"{adopted.id} is one mesh, head and all, and only a body in parts can wear hair or beards.",
                "Take hair and beards out of [looks].",
            )
    if race.spec.refits_worn and race.lacks_body:
        lack = f"The troops' armour was not refitted, since the body of {adopted.id} is not at hand."
        race = replace(race.plus(notes=[lack]), missing=(lack,))
    return race


def adopted_race(adopted: Adopted, spec: RaceSpec, with_natives: bool = False) -> Race:
    """`spec` has what a recipe asks for. The result's also has what their XML says.

    A race that shows only Native's meshes has no bodies, as a new one has none, unless it is `with_natives`.
    """
    spec = replace(spec, id=adopted.id, adoption=_adoption(adopted))
    agent_scale = (spec.scale or adopted.min_scale) / HUMAN_SCALE
    is_native = (
        not with_natives
        and adopted.skeleton_name == HUMAN_SKELETON
        and all(adopted.native_meshes.issuperset(adopted.parts(kind)) for kind in adopted.shown)
    )
    bodies, own_bones = [], None
    for kind in () if is_native else adopted.shown:
        if _is_at_hand(adopted, kind) and (body := adopted.body(kind)):
            written, bones = _written(adopted, kind, body, agent_scale)
            bodies.append(written)
            own_bones = own_bones or bones
        elif kind == "man":
            break
    present = [body.kind for body in bodies] or adopted.shown
    shown = tuple(SkinBody(kind, _meshes(adopted, kind, spec)) for kind in present)
    skeleton = None if adopted.skeleton_name in ("", HUMAN_SKELETON) else adopted.skeleton_name
    if skeleton and not shown:
        shown = (SkinBody("man", Parts("", "", "", "")),)
    spec = replace(spec, scale=spec.scale or adopted.min_scale, skeleton=skeleton, bodies=() if is_native else shown)
    race = Race(spec, tuple(bodies), adopted=adopted, own_bones=own_bones)
    return race.plus(notes=[adopted.absence(), *_unsuitable(race, adopted)])


def require_body(race: Race, purpose: str) -> None:
    """For what can't be made without the body. `purpose` goes on from "so"."""
    adopted = race.adopted
    if adopted and race.lacks_body:
        cause = adopted.absence() or f"None of {listed(adopted.parts('man'))} is here with weights for its skeleton."
        raise RacekitError(
            f"The body of {adopted.id} is not at hand, so {purpose}. {cause}",
            _GET_IT,
        )


def _is_at_hand(adopted: Adopted, kind: BodyKind) -> bool:
    """An install with no packages lacks Native's head, and the rest of a body can still be fitted."""
    return adopted.native_meshes.issuperset(adopted.absent_parts(kind))


def as_humanoid(adopted: Adopted, body: Body) -> tuple[Reframed, OwnBones | None]:
    try:
        return as_it_is(body)
    except RacekitError as error:
        raise RacekitError(
            f"The skeleton {adopted.skeleton_name} of {adopted.id} is not a humanoid's. {error.cause}",
            "racekit fits armour and clips only to a body with a spine, a head, two arms and two legs.",
        ) from error


def _written(adopted: Adopted, kind: BodyKind, body: Body, agent_scale: float) -> tuple[WrittenBody, OwnBones | None]:
    reframed, own_bones = as_humanoid(adopted, body)
    sole, crown = sole_and_crown(reframed.body)
    leg_ratio = agent_scale * leg_length(reframed.body.skeleton) / leg_length(HUMAN)
    size = Size(agent_scale * (crown - sole), leg_ratio, agent_scale)
    source = SourceModel(Model(reframed.source), reframed.humanoid)
    layout: Literal["whole", "parts"] = "whole" if adopted.is_whole(kind) else "parts"
    return WrittenBody(kind, source, reframed, size, reframed.body, layout, from_package=True), own_bones


def _meshes(adopted: Adopted, kind: BodyKind, spec: RaceSpec) -> Meshes:
    body, feet, hands, head = slots_of(adopted.shown[kind])
    if adopted.is_whole(kind):
        return WholeBody(adopted.parts(kind)[0], spec.new_name("hidden"))
    return Parts(body, head, hands, feet)


def _adoption(adopted: Adopted) -> Adoption:
    home, scope, monster = adopted.home, adopted.home.scope, adopted.monster
    mods = {module.id for module in home.mods}

    def ids_of_mods(xml_id: str, key: str = "id") -> list[str]:
        if not any(entry.module in mods for entry in scope.entries(xml_id)):
            return []
        document = home.document(xml_id)
        return [row.attrib[key] for row in document.root.iterfind(f".//*[@{key}]" if key == "name" else "*[@id]")
                if not scope.is_official(document, row)]  # fmt: skip

    items = ids_of_mods(ITEMS)
    ids = [*items, *(id for xml_id in (TROOPS, BODY_PROPERTIES, ROSTERS) for id in ids_of_mods(xml_id))]
    folders = [module.folder for module in home.mods]
    packages = {
        path for path in {entry.path for entry in adopted.index.entries} if any(map(path.is_relative_to, folders))
    }
    ids += [entry.name for entry in adopted.index.entries if entry.path in packages]
    voices = {
        voice.attrib["name"]: skin.get("gender") == "1"
        for skin in reversed(adopted.skins)
        for voice in skin.iterfind("voice_types/voice_type[@name]")
    }
    defined = {row.get("name") for row in home.document(VOICES).root} if scope.game else voices.keys()
    parts = {name: monster.part(path) if monster else None for name, path in _PARTS.items()}
    return Adoption(
        module=home.module.id,
        scale=adopted.min_scale,
        skins=tuple(skin.get("name", "") for skin in adopted.skins),
        has_hair=any(skin.xpath("hair_meshes/*[@name != ''] | beard_meshes/*[@name != '']") for skin in adopted.skins),
        voices={name: is_hers for name, is_hers in sorted(voices.items()) if name in defined},
        monsters=SetFamily(adopted, False).monster_sets(changed=False),
        measures=_measures(monster, home.monsters.get("human")) if monster else {},
        parts={name: dict(part.items()) for name, part in parts.items() if part is not None},
        has_troops=any(each.race == adopted.id for each in scope.characters),
        items=tuple(items),
        taken=frozenset(map(str.lower, ids)),
    )


_PARTS = {"Flags": "Flags", **{name: f"Capsules/{name}" for name in monster_fields.CAPSULES}}


def _measures(monster: Monster, human: Monster | None) -> dict[str, object]:
    """Its figures that the game can read, and the human's flags that it gave up."""
    measures: dict[str, object] = dict.fromkeys(sorted(human.flags - monster.flags) if human else (), False)
    measures |= {name: monster.get(name) for name in (*monster_fields.DECIMALS, "weight", "hit_points")}
    readable = {}
    for name, value in measures.items():
        with suppress(RacekitError):
            monster_fields.monster_values({name: value})
            readable[name] = value
    return readable


def _unsuitable(race: Race, adopted: Adopted) -> Iterator[str]:
    scope, name, skeleton = adopted.home.scope, adopted.skeleton_name, adopted.skeleton
    if not scope.has_campaign and "MultiplayerGame" in scope.game_types:
        yield f"{adopted.home.module.id} is a multiplayer module. Troops and items are made for single player."
    if not adopted.monster:
        yield f'No Monster "{adopted.id}" loads, so the game can\'t spawn the race.'
    if skeleton and skeleton is not HUMAN:
        suits = "Armour and clips are made for it as it is."
        if not has_human_order(skeleton):
            yield f"{name} lacks the human's 28 bones in their order, so it can't play the human's clips. {suits}"
        elif turned := turned_bones(skeleton):
            yield f"{name} has other axes than the human's at {listed(turned)}, so the human's clips twist it. {suits}"
        elif len(skeleton) > len(HUMAN):
            yield f"{name} has {len(skeleton)} bones, and each clip that it plays must have as many. {suits}"
    for written in race.bodies:
        if absent := adopted.absent_parts(written.kind):
            yield f"The game's packages lack {listed(absent, 4)}, so the {written.kind} is measured without that."


def footing_note(race: Race) -> str | None:
    """What is wrong with the human's clips that it plays unchanged."""
    combat = race.adopted.combat_set if race.adopted else None
    if not (race.adopted and combat and race.man and race.spec.own_skeleton):
        return None
    human = race.adopted.home.sets.get("as_human_warrior")
    walks = [action for action in (human.own if human else ()) if action.startswith(("act_walk_", "act_run_"))]
    if not (human and any(combat.clip(action) == human.clip(action) for action in walks)):
        return None
    fault = (
        "It plays the human's clips, which do not suit its skeleton." if race.own_bones else bad_footing(race.man.body)
    )
    return fault and f"{fault} Add a [clips] table to convert them."


def with_adopted_clips(race: Race, settings: ClipsRecipe | None, context: BuildContext) -> Race:
    """How it moves is its author's choice, so nothing is converted without a [clips] table."""
    adopted, spec = race.adopted, race.spec
    assert adopted
    if settings is None:
        return race.plus(notes=[footing_note(race)])
    body, own_bones = (None, None) if adopted.skeleton_name == HUMAN_SKELETON else _skeleton_body(race)
    if own_bones and settings.human_set == "auto":
        settings = msgspec.structs.replace(settings, human_set="retarget")
    built = build_clips(
        settings,
        context.module,
        spec.stem.lower(),
        body=body,
        skeleton_guid=adopted.skeleton_entry.guid if adopted.skeleton_entry else kinds.HUMAN_SKELETON,
        game=context.game,
        index=context.assets,
        has_face=any(skin.find("deform_keys/*") is not None for skin in adopted.skins),
        progress=context.progress,
        own_bones=own_bones,
        played=frozenset(SetFamily(adopted, completed=True).clips),
        game_key=context.game_key,
    )
    return with_built_clips(race, built)


def _skeleton_body(race: Race) -> tuple[Body, OwnBones | None]:
    """The man or, if his meshes are not at hand, the bare skeleton."""
    adopted = race.adopted
    assert adopted
    if race.man:
        return race.man.body, race.own_bones
    reframed, own_bones = as_humanoid(adopted, Body(required_skeleton(adopted), ()))
    return reframed.body, own_bones


def required_skeleton(adopted: Adopted) -> Skeleton:
    if adopted.skeleton is None:
        raise RacekitError(
            f"The skeleton of {adopted.id} is not at hand, so no clips can be made. {adopted.absence()}", _GET_IT
        )
    return adopted.skeleton


def with_their_xml(race: Race, context: BuildContext) -> Race:
    """The last step for an adopted race: where its clips go, what a campaign needs, and the mesh of unseen items."""
    adopted, spec = race.adopted, race.spec
    if not (adopted and spec.adoption):
        return race
    if not adopted.monster and (spec.monster or spec.action_clips):
        raise RacekitError(
            f'No Monster "{adopted.id}" loads from {spec.adoption.module}, so [monster] and [clips] cannot change it.',
            "Run `racekit audit` on that module to see why.",
        )
    if not adopted.skins and (spec.skin_tones or spec.hair_colours or spec.voice or spec.scale != spec.adoption.scale):
        raise RacekitError(f"[looks], [voice] and scale change skins. {adopted.absence()}", "Install that module too.")
    completed = bool(spec.every_troop)  # Its people are then seen in towns, on the map and in the party screen.
    family = SetFamily(adopted, completed)
    sets = tuple(family.changes(spec.action_clips, spec.clip_swaps))
    lacking = [end for end in MONSTER_SUFFIXES[1:] if not adopted.home.monsters.get(adopted.id + end)]
    ages = {(skin.get("gender"), skin.get("mesh_maturity_type")) for skin in adopted.skins}
    adoption = replace(
        spec.adoption,
        monsters=family.monster_sets(changed=bool(sets)),
        prefix=family.prefix,
        sets=sets,
        lacks_skins=completed and 0 < len(ages) < _SKINS,
        lacks_monsters=tuple(lacking) if completed and adopted.monster else (),
    )
    counts = {
        "skins": (_SKINS - len(ages)) * adoption.lacks_skins,
        "Monsters": len(adoption.lacks_monsters),
        "action sets": len(family.added),
    }
    gaps = listed((f"{count} {name}" for name, count in counts.items() if count), 3)
    notes = [f"A campaign needs more than {adoption.module} has, so the add-on adds {gaps}."] * bool(gaps)
    notes += family.notes() if spec.action_clips or spec.clip_swaps else []
    items = []
    if spec.hidden_mesh and spec.every_troop:
        skeleton = adopted.skeleton or HUMAN
        speck = placeholder(skeleton, skeleton.names[0], Material("hidden"))
        items = body_items(context.module, {spec.hidden_mesh: [MeshPart(speck)]}, len(skeleton), prefix=spec.stem)
    return race.plus(items, notes, replace(spec, adoption=adoption))
