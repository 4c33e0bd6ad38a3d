"""Armour hides a whole part of the body. So a piece that hides a tail, a wing or a second arm gets a copy of it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from race_xml import BodyKind, Catalogue, NewItem, Parts, RaceItem
from racekit.race import BuildContext, Race, WrittenBody
from racekit_common import cached
from rig.arrays import Bools, Floats
from rig.human import HUMAN
from rig.humanoid import bone_key, find_second_arms, find_tails
from tpactool import Item, MeshPart, kinds, read_meshes, with_more_parts

_CUTS: dict[BodyKind, tuple[str, ...]] = {
    "man": ("", "_male", "_slim"),
    "woman": ("_female", "_converted", "_converted_slim"),
}
_ON_IT = 0.1  # a vertex's weight. So little takes in the root, which is under the armour and leaves no gap.
_Marked = tuple[Floats, Bools]  # a body's vertices, and which of them are of a tail or the like


def with_tails_in_armour(race: Race, context: BuildContext) -> Race:
    slots = {body.kind: body.meshes for body in race.spec.bodies if isinstance(body.meshes, Parts)}
    if race.adopted or race.spec.placeholder or not (slots and race.spec.items):
        return race
    meshes, changed = {item.name: item for item in race.items if item.kind == kinds.METAMESH}, {}
    bodies = {body.kind: body for body in race.bodies if body.kind in slots}
    for kind, suffixes in _CUTS.items():
        if (body := bodies.get(kind) or bodies.get("man")) and (marked := _marked(body))[1].any():
            own = slots[body.kind]
            hidden = {part: meshes[name] for part, name in (("body", own.body), ("legs", own.feet)) if name in meshes}
            worn = [(each, meshes.get(f"{each.mesh}{end}")) for each in race.spec.items for end in suffixes]
            pieces = [(each, mesh) for each, mesh in worn if mesh and mesh.name != race.spec.hidden_mesh]
            changed |= cached(_with_copies, context, pieces, hidden, marked, len(body.body.skeleton))
    return replace(race, items=tuple(changed.get(item.guid, item) for item in race.items))


def _marked(written: WrittenBody) -> _Marked:
    source, humanoid = written.reframed.source, written.reframed.humanoid
    chains, kept = (
        find_tails(source, humanoid) + find_second_arms(source, humanoid),
        written.body.skeleton.names[len(HUMAN) :],
    )
    bones = {bone for chain in chains for bone in source.skeleton.subtree(chain.bones[0])}
    bones |= {bone for bone, name in enumerate(source.skeleton.names) if bone_key(name) in kept}
    return source.positions, source.weights[:, sorted(bones)].sum(axis=1) > _ON_IT


def _with_copies(
    context: BuildContext,
    pieces: Sequence[tuple[RaceItem | NewItem, Item]],
    hidden: dict[str, Item],
    marked: _Marked,
    bone_count: int,
) -> dict[bytes, Item]:
    catalogue, covered = Catalogue(context.game) if context.game else None, dict[Item, set[str]]()
    for item, mesh in pieces:
        covers = item.covers if isinstance(item, NewItem) else catalogue.item(item.source).covers if catalogue else ()
        covered.setdefault(mesh, set()).update(covers)
    tails = {part: list(_marked_parts(mesh, marked)) for part, mesh in hidden.items()}
    lacking = {
        mesh: [tail for part in tails if part in covers for tail in tails[part]] for mesh, covers in covered.items()
    }
    return {
        mesh.guid: with_more_parts(mesh, context.module, parts, bone_count) for mesh, parts in lacking.items() if parts
    }


def _marked_parts(metamesh: Item, marked: _Marked) -> Iterator[MeshPart]:
    """On every LOD, and with the body's own materials. Cloth follows its bones."""
    from rig.geometry import nearest_points

    points, marks = marked
    for part in read_meshes(metamesh):
        chosen = np.flatnonzero(marks[nearest_points(part.mesh.positions, points)[0]][part.mesh.triangles].any(axis=1))
        if len(chosen):
            yield replace(part, mesh=replace(part.mesh, colours=None, freedom=None).part(chosen))
