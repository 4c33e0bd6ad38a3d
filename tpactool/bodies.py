"""A model's meshes as game assets: metameshes with their LODs, materials and textures. And the way back."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import count

from racekit_common import cached, note_input
from rig import Body, Material, Mesh, Skeleton, joined
from rig.geometry import lod_chain, refined_cloth
from tpactool import kinds
from tpactool.guids import NO_GUID, Guid, stable_guid
from tpactool.heads import FACE_TAGS
from tpactool.index import AssetIndex
from tpactool.items import Item
from tpactool.materials import material_items, read_material
from tpactool.mesh_kinds import with_kind
from tpactool.meshes import MeshPart, check_mesh, metamesh_item, read_meshes
from tpactool.palette import with_palette

_FACE_TAG = "face_"  # Such tags belong on LOD 0 alone.
_CLOTH_EDGE = 0.1  # metres. Only particles collide, and a shin would pass between any that are further apart.
_CLOTH_TRIANGLES = 2500  # Every troop pays for each.


def body_items(
    module: str,
    metameshes: Mapping[str, Sequence[MeshPart]],
    bone_count: int,
    lods: bool = True,
    prefix: str | None = None,
    sewn: Sequence[str] = (),
) -> list[Item]:
    """A metamesh under each name, from its parts at LOD 0. A part that names no material gets its mesh's own.

    The names of materials and textures begin with `prefix`, or else with the module's id. The metameshes named in
    `sewn` are parts of one skin, and are simplified together so that their seams stay closed at every LOD.
    """
    parts = [part for group in metameshes.values() for part in group if len(part.mesh.triangles)]
    for part in parts:
        check_mesh(part.mesh, bone_count)
    own = [part for part in parts if part.material == NO_GUID]
    meshes = with_palette([part.mesh for part in own])
    materials = _named(prefix or module, (mesh.material for mesh in meshes))
    finished = {part: part for part in parts}
    for part, mesh in zip(own, meshes, strict=True):
        material = materials[mesh.material]
        guid = stable_guid(module, kinds.MATERIAL, material.name)
        # The game would read vertex colours as occlusion and cloth freedom, which is not what a model means by them.
        finished[part] = replace(part, mesh=replace(mesh, material=material, colours=None), material=guid)
    items = material_items(module, {material.name: material for material in materials.values()})
    finest = {name: _batched([finished[p] for p in group if p in finished]) for name, group in metameshes.items()}
    for names in filter(None, [sewn, *([name] for name in metameshes if name not in sewn)]):
        items += cached(_metameshes, module, {name: finest[name] for name in names}, bone_count, lods)
    return items


def _metameshes(module: str, finest: dict[str, list[MeshPart]], bone_count: int, lods: bool) -> list[Item]:
    """These are simplified together."""
    owners = [name for name, parts in finest.items() for _ in parts]
    levels = _coarser([part for parts in finest.values() for part in parts]) if lods else []
    items = []
    for name, parts in finest.items():
        coarse = (part for level in levels for owner, part in zip(owners, level, strict=True) if owner == name)
        items.append(metamesh_item(module, name, [*map(_refined, parts), *coarse], bone_count))
    return items


def read_textured(
    item: Item,
    index: AssetIndex,
    lod: int | None = 0,
    max_size: int | None = None,
    material_of: Callable[[Guid], Material] | None = None,
) -> tuple[Mesh, ...]:
    """A metamesh's meshes with their materials. One that is not in the index stays plain, under its source's name."""
    parts = read_meshes(item, lod)
    found = {part.material for part in parts if index.by_guid(part.material)}
    materials = {guid: material_of(guid) if material_of else read_material(guid, index, max_size) for guid in found}
    return tuple(replace(with_kind(part), material=materials.get(part.material, part.mesh.material)) for part in parts)


def _named(prefix: str, materials: Iterable[Material]) -> dict[Material, Material]:
    """Each material under a name of its own, since a name that Native has would replace Native's everywhere."""
    named: dict[Material, Material] = {}
    for material in dict.fromkeys(materials):
        stem = f"{prefix}_{re.sub('[^a-z0-9]+', '_', material.name.lower()).strip('_')[:32] or 'material'}".lower()
        taken = {other.name for other in named.values()}
        names = (f"{stem}_{number}" if number > 1 else stem for number in count(1))
        named[material] = replace(material, name=next(name for name in names if name not in taken))
    return named


def _batched(parts: Sequence[MeshPart]) -> list[MeshPart]:
    """Parts with one material and the same tags as one mesh: each mesh is a draw call for every troop."""
    batches: dict[object, list[MeshPart]] = {}
    for part in parts:
        alone = part.mesh.morphs or part.mesh.colours is not None or not part.mesh.bones.size
        alone = alone or part.mesh.freedom is not None
        batches.setdefault(part if alone else (part.material, part.tags, part.lod), []).append(part)
    return [replace(batch[0], mesh=joined([part.mesh for part in batch])) for batch in batches.values()]


def _refined(part: MeshPart) -> MeshPart:
    if part.mesh.freedom is None:
        return part
    return replace(part, mesh=refined_cloth(part.mesh, _CLOTH_EDGE, _CLOTH_TRIANGLES))


def _coarser(parts: Sequence[MeshPart]) -> list[list[MeshPart]]:
    levels = list(lod_chain([part.mesh for part in parts]))
    if not levels and any(tag.startswith(_FACE_TAG) for part in parts for tag in part.tags):
        levels = [[part.mesh for part in parts]]  # A head with one level is reported to flicker.
    return [
        [
            MeshPart(mesh, part.material, lod, tuple(tag for tag in part.tags if not tag.startswith(_FACE_TAG)))
            for part, mesh in zip(parts, level, strict=True)
        ]
        for lod, level in enumerate(levels, 1)
    ]


def read_body(index: AssetIndex, skeleton: Skeleton, names: Iterable[str], texture_pixels: int | None = None) -> Body:
    """The metameshes of these names at LOD 0, a face first, on a skeleton. They are textured only if a size is given.

    A package does not say which skeleton a mesh is for, so a mesh that needs more bones than this has is left out.
    """
    meshes: list[Mesh] = []
    for entry in filter(None, (index.find(kinds.METAMESH, name) for name in names)):
        note_input(entry.path)
        item = index.load(entry)
        if texture_pixels:
            meshes += read_textured(item, index, max_size=texture_pixels)
        else:
            meshes += [
                with_kind(part) for part in sorted(read_meshes(item, 0), key=lambda p: FACE_TAGS["base"] not in p.tags)
            ]
    return Body(skeleton, tuple(mesh for mesh in meshes if mesh.bones.max(initial=0) < len(skeleton)))
