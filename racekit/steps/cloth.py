"""The build's steps for cloth: making it of a body's meshes, and the capsules that a race's cloth collides with."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from race_xml import CLOTH_BODIES, HUMAN_SKELETON, BodyKind, ClothBody, cloth_bodies_root, mesh_prefix, serialise
from racekit.race import Race, WrittenBody
from racekit.recipe import Recipe
from racekit.steps.caching import cached_step, only
from racekit_common import RacekitError, cached, quoted
from rig import Body, Mesh, OwnBones, by_mesh, joined
from rig.arrays import Bools, Floats
from rig.geometry import ROUNDED_WELD, islands, weld
from rig.human import HUMAN
from rig.names import style_kind
from tpactool import Item, has_cloth, with_cloth_body

_MANY_PARTICLES = 3000  # Real garments simulate a proxy of some 300.


def with_cloth(race: Race, recipe: Recipe) -> Race:
    """Each piece of cloth becomes a mesh of its own, with the freedom of its vertices."""
    if not any(body.cloth for body in recipe.bodies.values()):
        return race
    return cached_step(_with_cloth, race, only(recipe, "body", "female", "child"))


def _with_cloth(race: Race, recipe: Recipe) -> Race:
    bodies, notes = [], []
    for written in race.bodies:
        own = recipe.bodies.get(written.kind)
        settings = own or recipe.body  # A woman or child that comes with the man may lack some of what he has.
        if settings and settings.cloth:
            try:
                written, told = _clothed(written, settings.cloth, strict=bool(own))
            except RacekitError as error:
                raise RacekitError(f"{settings.model}: {error.cause}", error.remedy) from error
            notes += told
        bodies.append(written)
    return replace(race.plus(notes=notes), bodies=tuple(bodies))


def _clothed(written: WrittenBody, patterns: Sequence[str], strict: bool) -> tuple[WrittenBody, list[str]]:
    from reframe import cloth_freedom, named_cloth, unknown_cloth  # scipy takes long to load

    reframed, body = written.reframed, written.body
    found = {pattern: named_cloth(reframed, pattern) for pattern in patterns}
    if strict and (unknown := [pattern for pattern, one in found.items() if not one]):
        raise unknown_cloth(reframed, unknown[0])
    if not (named := [one for one in found.values() if one]):
        return written, []
    freedom = cloth_freedom(body, reframed, named, written.source.model.springs, strict)
    notes, on_head = [], np.zeros(len(freedom), bool)
    if written.layout == "parts":
        on_head, in_face = _head_cloth(body, freedom)
        if stiff := [one.pattern for one in named if (one.vertices & in_face & (freedom > 0)).any()]:
            notes.append(
                f"Part of the cloth {quoted(stiff)} stays stiff: it is one surface with the face, which the game "
                'reshapes. Make it a separate mesh, or use layout = "whole".'
            )
        freedom = np.where(in_face, 0, freedom)
    if not freedom.any():
        return written, notes
    written = _with_cloth_meshes(written, freedom, on_head)
    count = len(weld(body.positions[freedom > 0], ROUNDED_WELD)[0])
    moving = quoted(one.pattern for one in named if freedom[one.vertices].any())
    notes.append(f"The cloth is {moving}. Cloth made with no Modding Kit rests on one report, from game 1.4.8.")
    if count > _MANY_PARTICLES:
        notes.append(f"The {written.kind}'s cloth has {count:,} points, which may slow a battle. Lower `triangles`.")
    return written, notes


def _head_cloth(body: Body, freedom: Floats) -> tuple[Bools, Bools]:
    """The vertices of the pieces that hang on the head and are in no style: those that can be hair, and those that
    are sewn to the face."""
    sizes = [len(mesh.positions) for mesh in body.meshes]
    is_style = np.repeat([bool(style_kind(mesh.name, mesh.kind)) for mesh in body.meshes], sizes)
    first, points = weld(body.positions, ROUNDED_WELD)
    pieces = islands(points[body.triangles], len(first))[points]
    on_head = (body.weights[:, HUMAN.index("head")] > 0.5) & ~is_style
    hung = np.isin(pieces, pieces[on_head & (freedom > 0)])
    # The face is on the piece that has the most of the head's still points.
    face = np.bincount(pieces[on_head & (freedom == 0)], minlength=1).argmax()
    return hung & (pieces != face) & ~is_style, on_head & (pieces == face)


def _with_cloth_meshes(written: WrittenBody, freedom: Floats, as_hair: Bools) -> WrittenBody:
    """Cloth that is sewn together becomes one mesh, since the game simulates each mesh by itself."""
    from morphs import with_one_material

    body, reframed = written.body, written.reframed
    frees, hairs = by_mesh(freedom, body.meshes), by_mesh(as_hair, body.meshes)
    moves = [np.asarray(free[mesh.triangles].any(axis=1)) for mesh, free in zip(body.meshes, frees, strict=True)]
    is_hair = [hair[mesh.triangles[:, 0]] for mesh, hair in zip(body.meshes, hairs, strict=True)]
    groups = [
        (chosen, hair)
        for meshes in _sewn_meshes(body, freedom)
        for hair in (False, True)
        if (chosen := {n: own for n in meshes if (own := moves[n] & (is_hair[n] == hair)).any()})
    ]

    def split(old: Body, is_written: bool) -> Body:
        meshes = [
            m.part(~gone) if gone.any() else m for m, gone in zip(old.meshes, moves, strict=True) if not gone.all()
        ]
        for chosen, hair in groups:
            parts = [replace(old.meshes[n], morphs=(), freedom=frees[n]).part(own) for n, own in chosen.items()]
            has_several = is_written and len({part.material for part in parts}) > 1
            mesh = with_one_material(parts, "cloth") if has_several else joined(parts)
            meshes.append(replace(mesh, name="Hair", kind="hair") if hair else mesh)
        return Body(old.skeleton, tuple(meshes))

    def key(mesh: Mesh) -> object:
        return mesh.name, mesh.material.name, len(mesh.positions), len(mesh.triangles)

    # `onto_head` pairs the model's meshes with the written ones, vertex by vertex.
    model, cuts = written.source.model, {key(m): gone for m, gone in zip(body.meshes, moves, strict=True) if gone.any()}
    left = (mesh.part(~cuts[key(mesh)]) if key(mesh) in cuts else mesh for mesh in model.body.meshes)
    model = replace(model, body=Body(model.body.skeleton, tuple(mesh for mesh in left if len(mesh.triangles))))
    return replace(
        written,
        source=replace(written.source, model=model),
        body=split(body, True),
        reframed=replace(
            reframed, body=split(reframed.body, written.layout == "parts"), source=split(reframed.source, False)
        ),
    )


def _sewn_meshes(body: Body, freedom: Floats) -> Iterator[list[int]]:
    """The numbers of the meshes, in groups that share a moving point or, with no pin of their own, lie nearest one."""
    from rig.geometry import nearest_points

    owners = np.repeat(np.arange(len(body.meshes)), [len(mesh.positions) for mesh in body.meshes])
    first, points = weld(body.positions, ROUNDED_WELD)
    is_free = freedom > 0
    pairs = [np.column_stack([owners, owners[first[points]]])[is_free]]
    pieces = islands(points[body.triangles], len(first))[points]
    is_loose = ~np.isin(pieces, pieces[~is_free])
    if is_loose.any():
        hosts = is_free & ~is_loose
        nearest = nearest_points(body.positions[is_loose], body.positions[hosts])[0]
        pairs.append(np.column_stack([owners[is_loose], owners[hosts][nearest]]))
    labels = islands(np.vstack(pairs)[:, [0, 1, 1]], len(body.meshes))
    for label in np.unique(labels):
        yield np.flatnonzero(labels == label).tolist()


def with_cloth_bodies(races: Sequence[Race]) -> tuple[list[Race], dict[str, bytes]]:
    """Give the cloth of each race's bodies and armour capsules of its own shape. Also returns their file, if any."""
    done, made = [], list[ClothBody]()
    for race in races:
        if cloth := [item for item in race.items if has_cloth(item)]:
            bodies = {each.kind: each.body for each in race.bodies}
            skeleton = race.spec.skeleton or HUMAN_SKELETON
            own = cached(cloth_bodies, cloth, race.spec.id, skeleton, bodies, race.own_bones)
            race, made = replace(race, items=tuple(naming_cloth_bodies(race.items, own))), [*made, *own]
        done.append(race)
    return done, {CLOTH_BODIES: serialise(cloth_bodies_root(made))} if made else {}


def cloth_bodies(
    items: Sequence[Item], race: str, skeleton: str, bodies: Mapping[BodyKind, Body], own: OwnBones | None
) -> list[ClothBody]:
    """One for each metamesh with cloth, under its name.

    Armour that had none gets one too: it may now hang over a body that it does not hide.
    """
    from armour import FEMALE_VARIANTS
    from physics import body_capsules, capsules_for
    from tpactool import read_cloth
    from tpactool.formats import MetameshRecord

    by_guid, capsules_of = {item.guid: item for item in items}, cache(lambda body: body_capsules(body, own))

    def wearer(name: str) -> Body | None:
        if name.startswith(mesh_prefix(race, "child") + "_") and "child" in bodies:
            return bodies["child"]
        is_hers = name.startswith(mesh_prefix(race, "woman") + "_") or name.endswith(FEMALE_VARIANTS)
        return bodies.get("woman" if is_hers and "woman" in bodies else "man")

    records = {item.guid: MetameshRecord.of(item) for item in filter(has_cloth, items)}
    proxies, made = {record.cloth_mesh for record in records.values()}, []
    for guid, record in records.items():
        item, body = by_guid[guid], wearer(by_guid[guid].name)
        cloths = [*filter(None, read_cloth(item, by_guid.get(record.cloth_mesh)))]
        if body and cloths and guid not in proxies:
            made.append(ClothBody(item.name, skeleton, capsules_for(cloths, capsules_of(body), own)))
    return made


def naming_cloth_bodies(items: Sequence[Item], bodies: Sequence[ClothBody]) -> list[Item]:
    """A proxy that named a body names its garment's."""
    from tpactool.formats import MetameshRecord

    made = {body.name for body in bodies}
    records = {item.guid: MetameshRecord.of(item) for item in filter(has_cloth, items)}
    names = {item.guid: item.name for item in items if item.guid in records and item.name in made}
    proxies = {records[guid].cloth_mesh: name for guid, name in names.items()}
    names |= {guid: name for guid, name in proxies.items() if guid in records and records[guid].cloth_body}
    return [with_cloth_body(item, names[item.guid]) if item.guid in names else item for item in items]
