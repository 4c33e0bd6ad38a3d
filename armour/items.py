"""Refitted pieces as a package's assets, and as the items that show them."""

from collections.abc import Mapping, Sequence

from armour.materials import materials_of, with_materials
from armour.pieces import MeshName, RefittedPiece
from armour.wearer import Wearer
from racekit_common import listed
from rig import Mesh
from tpactool import NO_GUID, AssetIndex, Guid, Item, MeshPart, body_items, kinds
from tpactool.formats import MetameshRecord


def package_items(done: Sequence[RefittedPiece], wearer: Wearer, lent: Mapping[Mesh, Guid] | None = None) -> list[Item]:
    """A model's meshes get materials unless another mod has `lent` them one, and LODs unless they have their own."""
    variants = {each.name + suffix: variant for each in done for suffix, variant in each.variants.items()}
    items = [variant for variant in variants.values() if isinstance(variant, Item)]
    drawn = {MetameshRecord.of(item).cloth_mesh: item for item in items} if any(each.proxies for each in done) else {}
    # A proxy is never drawn, yet must name a material that exists.
    items += [
        with_materials(proxy, dict.fromkeys(materials_of(proxy), next(iter(materials_of(drawn[proxy.guid])))))
        for each in done
        for proxy in each.proxies
    ]
    models = {
        name: [_part(mesh, wearer.index, lent or {}) for mesh in variant]
        for name, variant in variants.items()
        if isinstance(variant, tuple)
    }
    for own_lods in (False, True):
        if group := {name: parts for name, parts in models.items() if any(part.lod for part in parts) == own_lods}:
            items += body_items(wearer.module, group, wearer.bone_count, not own_lods, prefix=next(iter(group)))
    return items


def _part(mesh: Mesh, index: AssetIndex | None, lent: Mapping[Mesh, Guid]) -> MeshPart:
    """As in the Kit, a material that has no texture and the name of one of the game's is that one."""
    entry = index.find(kinds.MATERIAL, mesh.material.name) if index and not mesh.material.colour_map else None
    return MeshPart(mesh, lent.get(mesh, entry.guid if entry else NO_GUID), MeshName.of(mesh.name).lod)


def borrowed_materials_note(done: Sequence[RefittedPiece], index: AssetIndex | None) -> list[str]:
    names = [
        each.name
        for each in done
        if each.piece.file
        and isinstance(variant := each.variants[""], Item)
        and not all(index and index.by_guid(mesh.material) for mesh in MetameshRecord.of(variant).meshes)
    ]
    which = listed(names)
    return [f"The mod that {which} came from must be enabled too: the materials stay in its packages."] * bool(names)
