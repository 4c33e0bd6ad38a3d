"""The meshes that skins name."""

from collections.abc import Iterator
from itertools import combinations
from typing import TYPE_CHECKING

from audit.assets import label
from audit.characters import Character
from audit.report import Doubt, Faults, Flaw
from audit.rule import CODE, EFSDK, MODDERS, TAOM, Scope, Topic
from audit.rules.skins import skin_doubts
from race_xml import ITEMS, ROSTERS, Element, item_of
from racekit_common import listed
from tpactool import kinds

if TYPE_CHECKING:
    from audit.decoded.meshes import DecodedPart, MeshAsset


def mesh_doubts(scope: Scope) -> Iterator[Doubt]:
    yield from scope.assets.doubts(kinds.METAMESH, scope.assets.reach.meshes, kinds.MATERIAL, kinds.TEXTURE)
    if not scope.assets.meshes:
        yield from skin_doubts(scope)


topic = Topic("assets", "Meshes", mesh_doubts)


def part_fault(scope: Scope, mesh: "MeshAsset", part: "DecodedPart", fault: str) -> Flaw:
    cause = f"In the mesh {part.record.name}, {fault}."
    return Flaw(part.record.name, scope.assets.origin(mesh.item), cause, same=mesh)


@topic.rule("error", "The mesh explodes, or the game crashes, at spawn.", "Import the mesh again.", MODDERS)
def mesh_data_mismatch(scope: Scope) -> Faults:
    """A mesh's data is damaged.

    Its record, edit data and vertex stream do not match, or an index is out of range, or a value is not a finite
    number.
    """
    for mesh in scope.assets.meshes.values():
        yield from (part_fault(scope, mesh, part, part.data_fault) for part in mesh.parts if part.data_fault)


@topic.rule(
    "error",
    "The body grows spikes or does not move, and a face crashes the game.",
    "Weight every vertex to the race's skeleton, with at most four bones that add up to 1.",
    MODDERS,
)
def skin_weights_bad(scope: Scope) -> Faults:
    """A mesh has no weights, has weights that do not add up to 1, or is weighted to a bone that does not exist."""
    for look in scope.assets.reach.looks:
        for mesh in filter(None, map(scope.assets.meshes.get, dict.fromkeys(look.meshes.values()))):
            bones = scope.assets.bone_names(look.skeleton)
            count = None if isinstance(bones, Doubt) else len(bones)
            yield from (part_fault(scope, mesh, part, why) for part in mesh.parts if (why := part.weight_fault(count)))
            if isinstance(bones, Doubt):
                yield bones
    for source in scope.assets.edited_sources(kinds.METAMESH):
        if loose := source.unweighted():
            yield source.fault(f"{loose:,} of its vertices have no weight")


@topic.rule(
    "warning",
    "Parts float or tear when it moves.",
    "Export it in the skeleton's rest pose, in metres and facing the same way.",
    TAOM,
)
def mesh_off_skeleton(scope: Scope) -> Faults:
    """A mesh is far from at least a quarter of the bones that move it.

    It probably has other units, other axes or another rig.
    """
    for look in scope.assets.reach.looks:
        for name in (name for name in look.body if name in scope.assets.meshes):
            from rig import stray_bones

            body, item = scope.assets.body(look, name), scope.assets.meshes[name].item
            stray, used = stray_bones(body) if body else ([], 0)
            if stray and 4 * len(stray) >= used:
                cause = (
                    f"{label(item)} lies far from {len(stray)} of its {used} bones on {look.skeleton}: {listed(stray)}."
                )
                yield Flaw(name, scope.assets.origin(item), cause, details=tuple(stray))
        if scope.assets.meshes and isinstance(bones := scope.assets.bone_names(look.skeleton), Doubt):
            yield bones


@topic.rule(
    "warning",
    "A gap opens at the neck, wrists or ankles as it moves.",
    "Give the edge the same weights on both sides, and keep it still in every morph frame.",
    MODDERS,
)
def seam_open(scope: Scope) -> Faults:
    """Where two parts of a body meet, their points have different weights, or a morph frame moves them."""
    for look in scope.assets.reach.looks:
        parts = [mesh for mesh in map(scope.assets.meshes.get, look.body) if mesh and not mesh.is_placeholder]
        for first, second in combinations(parts, 2):
            from audit.decoded.fit import seam_fault

            if fault := seam_fault(first, second):
                cause = f"Where {first.item.name} meets {second.item.name}, {fault}."
                yield Flaw(second.item.name, scope.assets.origin(second.item), cause)


@topic.rule("error", "The game crashes when it builds the face.", "Put a mesh in it. One triangle is enough.", EFSDK)
def face_mesh_empty(scope: Scope) -> Faults:
    """The metamesh in a skin's face slot contains no mesh."""
    for look in scope.assets.reach.looks:
        face = scope.assets.meshes.get(look.meshes.get("face_meta_mesh", ""))
        if face and not face.parts:
            yield scope.assets.flaw(face.item, "is a face, and is empty")


@topic.rule("warning", "The mesh explodes.", "Turn its cloth off, or save it again in the Kit's cloth editor.", MODDERS)
def cloth_without_data(scope: Scope) -> Faults:
    """A mesh is marked as simulated cloth, but has no cloth data."""
    for mesh in scope.assets.meshes.values():
        for part in mesh.cloth_without_data():
            yield part_fault(scope, mesh, part, "cloth simulation is on, with no cloth data")


def _worn(scope: Scope, troop: Character) -> Iterator[tuple[Element, str]]:
    """The id of each piece of armour in its rosters, with the troop's own element that brings it."""
    for part in troop.equipment:
        shared = scope.items(ROSTERS, troop.game_type).get(part.get("id", "")) if part.tag == "EquipmentSet" else None
        for row in (part if shared is None else shared).iter("equipment", "Equipment"):
            if row.get("slot") in ("Head", "Body", "Leg", "Gloves", "Cape"):
                yield row if shared is None else part, item_of(row)


@topic.rule(
    "warning",
    "The whole body disappears, including the head.",
    "Take that item out of every roster, civilian ones too.",
    CODE,
)
def armour_hides_race(scope: Scope) -> Faults:
    """A race's whole body is one mesh, and one of its troops wears an item with `covers_body` or a `body_mesh_type`."""
    for race in scope.races:
        looks = [look for look in scope.assets.reach.looks if look.race == race.id]
        for troop in race.characters if all(look.is_whole_body for look in looks) else ():
            for element, name in _worn(scope, troop) if troop.own else ():
                item = scope.items(ITEMS, troop.game_type).get(name)
                if item is None:
                    yield from filter(None, [scope.gap(ITEMS, troop.game_type)])
                elif any(map(_hides, item.iter("Armor"))):
                    cause = f'{troop.id} wears "{name}", which hides the body mesh.'
                    origin = scope.place(troop.document, element)
                    # One of the game's own characters may have got only the race from the module.
                    origin = origin if scope.owns(origin) else scope.place(troop.document, troop.element)
                    yield Flaw(troop.id, origin, cause, same=race.id)


def _hides(armour: Element) -> bool:
    return armour.get("covers_body", "").lower() == "true" or armour.get("body_mesh_type") in ("shoulders", "upperbody")
