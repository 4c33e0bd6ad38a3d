"""What an add-on's XML needs to know of an adopted race, and what it adds to that."""

from contextlib import suppress
from dataclasses import replace

from audit import Monster
from morphs import placeholder
from race_xml import BODY_PROPERTIES, ITEMS, MONSTER_SUFFIXES, ROSTERS, TROOPS, VOICES, Adoption, monster_fields
from racekit.inputs.adopted import Adopted
from racekit.race import BuildContext, Race
from racekit.steps.adopted_sets import SetFamily
from racekit_common import RacekitError, listed
from rig import Material
from rig.human import HUMAN
from tpactool import MeshPart, body_items

_SKINS = 10  # five ages of each sex
_PARTS = {"Flags": "Flags", **{name: f"Capsules/{name}" for name in monster_fields.CAPSULES}}


def adoption_of(adopted: Adopted) -> Adoption:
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
    ids += [entry.name for entry in adopted.index.entries if entry.path in home.packages]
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
        "actions of newer games": len(family.filled),
    }
    gaps = listed((f"{count} {name}" for name, count in counts.items() if count), len(counts))
    notes = [f"A campaign needs more than {adoption.module} has, so the add-on adds {gaps}."] * bool(gaps)
    notes += family.notes() if spec.action_clips or spec.clip_swaps else []
    items = []
    if spec.hidden_mesh and spec.every_troop:
        skeleton = adopted.skeleton or HUMAN
        speck = placeholder(skeleton, skeleton.names[0], Material("hidden"))
        items = body_items(context.module, {spec.hidden_mesh: [MeshPart(speck)]}, len(skeleton), prefix=spec.stem)
    return race.plus(items, notes, replace(spec, adoption=adoption))
