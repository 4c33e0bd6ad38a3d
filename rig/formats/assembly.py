"""Turn a Scene into a Model: choose the bones, bake scale away, and change to engine space."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, repeat
from pathlib import Path

import numpy as np

from racekit_common import RacekitError, quoted
from rig import Body, Clip, Mesh, Model, Morph, Pose, Skeleton, Take
from rig.arrays import Bools, Floats, Ints, unit
from rig.formats.attributes import facing_out
from rig.formats.bind_pose import bind_pose, placed, skinned_into
from rig.formats.limits import BONES, reading
from rig.formats.scene import (
    Motion,
    Scene,
    Shape,
    SkinBinding,
    affine,
    at_or_above,
    at_or_below,
    node_mask,
    owners_of,
    require_finite,
)
from rig.formats.takes import Sampler, unscaled
from rig.names import UNUSED


def assemble(scene: Scene, path: Path) -> Model:
    require_finite(scene.worlds, "its nodes")
    is_bone = _choose_bones(scene)
    nodes = np.flatnonzero(is_bone)
    BONES.check(len(nodes))
    owners = owners_of(scene.parents, is_bone)
    parents = np.append(owners, -1)[scene.parents[nodes]]
    names = unique_names((scene.names[node] for node in nodes.tolist()), "bone")

    rest, spaces = bind_pose(scene)
    to_engine = affine(scene.to_engine)
    rest = require_finite(to_engine @ rest, "its bind matrices")
    skeleton = Skeleton.from_pose(names, parents, Pose(unscaled(rest[nodes]), rest[nodes, :3, 3]))

    shapes = [shape for shape in scene.shapes if shape.meshes and not (shape.hidden and len(nodes))]
    shape_names = unique_names((shape.meshes[0].name for shape in shapes), "mesh")
    spaces = {skin: to_engine @ space for skin, space in spaces.items()}
    meshes = tuple(
        facing_out(_checked(replace(mesh, name=name)))
        for shape, name in zip(shapes, shape_names, strict=True)
        for mesh in _at_rest(shape, rest, spaces, owners)
    )

    sampler = Sampler(skeleton, nodes, rest[nodes], scene.to_engine, scene.parents)
    take_names = _take_names([motion.name for motion in scene.motions], path.stem)
    takes = (Take(n, partial(_load, sampler, m, n, path)) for m, n in zip(scene.motions, take_names, strict=True))
    roles = {role: names[owners[node]] for role, node in scene.roles.items() if is_bone[node]}
    hidden = [shape.meshes[0].name for shape in scene.shapes if shape.meshes and shape.hidden and len(nodes)]
    notes = (*scene.notes, *_hidden_note(hidden), *filter(None, map(_morph_note, shapes)))
    springs = {names[owners[node]]: stiffness for node, stiffness in scene.springs.items() if is_bone[node]}
    return Model(Body(skeleton, meshes), tuple(takes), roles, tuple(dict.fromkeys(notes)), springs)


def as_saved(shape: Shape) -> Shape:
    """The shape with the look that its shape keys were saved with. Each key keeps the rest of its way."""
    values = shape.morph_values
    if not any(values) or (len(values) > 1 and set(values) == {1}):  # Blender 5 adds every new key at 1.
        return shape

    def applied(mesh: Mesh) -> Mesh:
        positions, normals, morphs = mesh.positions, mesh.normals, []
        for morph, value in zip(mesh.morphs, chain(values, repeat(0.0)), strict=False):
            turns = morph.normal_offsets
            positions = positions + value * morph.offsets
            normals = normals if turns is None else normals + value * turns
            morphs.append(
                Morph(morph.name, (1 - value) * morph.offsets, None if turns is None else (1 - value) * turns)
            )
        return replace(mesh, positions=positions, normals=unit(normals), morphs=tuple(morphs))

    return replace(shape, meshes=tuple(map(applied, shape.meshes)), morph_values=())


def without_keys(shape: Shape) -> Shape:
    return replace(shape, meshes=tuple(replace(mesh, morphs=()) for mesh in shape.meshes))


def unique_names(names: Iterable[str], blank: str) -> list[str]:
    """The names, with blanks filled and later copies numbered."""
    wanted = [name.encode(errors="replace").decode() if name.strip() else blank for name in names]
    reserved, counts = set(wanted), dict.fromkeys(wanted, 0)
    unique = []
    for name in wanted:
        found = name
        while counts[name] and found in reserved:
            found = f"{name}.{counts[name]:03}"
            counts[name] += 1
        counts[name] = counts[name] or 1
        reserved.add(found)
        unique.append(found)
    return unique


def _choose_bones(scene: Scene) -> Bools:
    """The joints, the nodes between them, and the bare end nodes under them."""
    count, parents = len(scene.names), scene.parents
    joints = node_mask(scene.joints, count) if scene.joints else _puppet_joints(scene)
    holders = at_or_above(node_mask([*scene.helpers, *(shape.node for shape in scene.shapes)], count), parents)
    unused = np.array([name.lower().endswith(UNUSED) for name in scene.names], dtype=bool)
    return np.asarray(at_or_below(joints, parents) & (at_or_above(joints, parents) | ~holders) & ~unused)


def _puppet_joints(scene: Scene) -> Bools:
    """In a file that marks no joints, the animated nodes stand in, unless they are only props that move."""
    animated = node_mask(scene.animated(), len(scene.names))
    nested = animated & np.append(at_or_below(animated, scene.parents), False)[scene.parents]
    return animated & (nested.any() or not scene.shapes)


def _at_rest(shape: Shape, rest: Floats, spaces: dict[SkinBinding, Floats], owners: Ints) -> Iterator[Mesh]:
    for mesh in shape.meshes:
        if shape.skin and mesh.weights.any():
            joints = shape.skin.joints
            mesh = skinned_into(mesh, rest[joints] @ shape.skin.inverse_binds, spaces[shape.skin])
            bones = owners[joints][mesh.bones]
            weights = mesh.weights
            if (owners[joints] < 0).any():
                weights = np.where(bones < 0, 0, weights)
                weights = weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-12)
            yield replace(mesh, bones=np.where(weights > 0, bones, 0), weights=weights)
        else:
            owner = int(owners[shape.node])
            columns = (len(mesh.positions), int(owner >= 0))
            mesh = placed(mesh, spaces[shape.skin] if shape.skin and owner < 0 else rest[shape.node])
            yield replace(mesh, bones=np.full(columns, owner), weights=np.ones(columns), parented=owner >= 0)


def _checked(mesh: Mesh) -> Mesh:
    for values in (mesh.positions, mesh.normals, mesh.weights, *(morph.offsets for morph in mesh.morphs)):
        require_finite(values, f'the vertices of "{mesh.name}"')
    return mesh


def _hidden_note(names: Sequence[str]) -> list[str]:
    return [f"Left out as hidden, as bone shapes or as lower levels of detail: {quoted(names, 5)}."] if names else []


def _morph_note(shape: Shape) -> str | None:
    count = sum(abs(value) > 1e-3 for value in shape.morph_values)
    if not count:
        return None
    return (
        f'"{shape.meshes[0].name}" was saved with {count} of its shape keys turned on. They are read as 0. '
        "To keep that look, apply them to the mesh before exporting."
    )


def _take_names(names: Sequence[str], blank: str) -> list[str]:
    """Blender puts the object's name before the action's. Drop it where the rest is still unique."""
    short = [name.rpartition("|")[2] or name for name in names]
    counts = Counter(short)
    return unique_names((s if counts[s] == 1 else n for s, n in zip(short, names, strict=True)), blank)


def _load(sampler: Sampler, motion: Motion, name: str, path: Path) -> Clip:
    with reading(f'The clip "{name}" in {path}'):
        keys = motion.keys()
        if keys is None or not len(sampler.skeleton):
            raise RacekitError(
                "it has no keys on any bone.", "Leave it out, or bake the animation and export it again."
            )
        return sampler.clip(name, keys)
