"""Refitted pieces as a package's assets, and as the items that show them."""

from collections.abc import Iterator, Sequence

from race_xml.spec import NewItem, RaceItem
from racekit.wardrobe.pieces import FEMALE_CUTS, MeshName
from racekit.wardrobe.settings import PieceRecipe
from racekit.wardrobe.tailor import Tailored
from racekit.wardrobe.wearer import Wearer
from rig.human import HUMAN
from rig.mesh import Mesh
from rig.words import listed
from tpactool import kinds
from tpactool.bodies import body_items
from tpactool.formats.metamesh import MetameshRecord
from tpactool.guids import NO_GUID
from tpactool.index import AssetIndex
from tpactool.items import Item
from tpactool.meshes import MeshPart

_USUAL_ARMOUR = {
    "Head": "head_armor",
    "Body": "body_armor",
    "Cape": "body_armor",
    "Leg": "leg_armor",
    "Gloves": "arm_armor",
}
_USUAL_POINTS = 10


def package_items(done: Sequence[Tailored], wearer: Wearer) -> list[Item]:
    """A model's meshes get materials, and LODs unless they have their own."""
    cuts = {each.name + suffix: cut for each in done for suffix, cut in each.cuts.items()}
    items = [cut for cut in cuts.values() if isinstance(cut, Item)]
    models = {name: [_part(mesh, wearer.index) for mesh in cut] for name, cut in cuts.items() if isinstance(cut, tuple)}
    for own_lods in (False, True):
        if group := {name: parts for name, parts in models.items() if any(part.lod for part in parts) == own_lods}:
            items += body_items(wearer.module, group, len(HUMAN), not own_lods, prefix=next(iter(group)))
    return items


def _part(mesh: Mesh, index: AssetIndex | None) -> MeshPart:
    """As in the Kit, a material that has no texture and the name of one of the game's is that one."""
    entry = index.find(kinds.MATERIAL, mesh.material.name) if index and not mesh.material.colour_map else None
    return MeshPart(mesh, entry.guid if entry else NO_GUID, MeshName.of(mesh.name).lod)


def spec_items(done: Tailored) -> Iterator[RaceItem | NewItem]:
    gendered = bool(done.cuts.keys() & {*FEMALE_CUTS, "_male"})
    yield from (RaceItem(item.id, done.name, gendered) for item in done.piece.items)
    if done.piece.file:
        recipe = done.piece.recipe or PieceRecipe(file="")
        slot = recipe.slot or done.slot
        values = recipe.armour_values() or {_USUAL_ARMOUR[slot]: _USUAL_POINTS}
        details = (recipe.name, values, recipe.covers, recipe.weight, recipe.material, gendered)
        yield NewItem(recipe.id or done.name, done.name, slot, *details)


def borrowed_materials_note(done: Sequence[Tailored], index: AssetIndex | None) -> list[str]:
    names = [
        each.name
        for each in done
        if each.piece.file
        and isinstance(cut := each.cuts[""], Item)
        and not all(index and index.by_guid(mesh.material) for mesh in MetameshRecord.of(cut).meshes)
    ]
    which = listed(names)
    return [f"The mod that {which} came from must be enabled too: the materials stay in its packages."] * bool(names)
