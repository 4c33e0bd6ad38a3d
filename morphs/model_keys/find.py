"""Find a model file's head and hands, with every vertex traced back to the data that the file stores."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from racekit_common import RacekitError, did_you_mean, quoted
from rig import Body, Mesh, Model, Morph
from rig.arrays import Bools, Floats, Ints
from rig.formats import NewKey, Shape, affine, assemble, invert, read_scene, reading, unique_names
from rig.geometry import vertex_areas
from rig.human import SIDES, arm, grip
from rig.humanoid import Humanoid, held_vertices, recognise
from rig.names import are_finest, names_feature, names_gear, names_hands, names_head

# The least skin that makes a head, or a hand, over the square of the skeleton's size. A man has 0.04, and 0.015.
_LEAST_HEAD, _LEAST_HAND = 0.006, 0.002
_A_PART = 0.1  # of all that skin: an object with less has only a collar or a cuff
_HAND_ROLES = tuple(name for side in SIDES for name in (arm(side)[2], grip(side)))


@dataclass(frozen=True, eq=False)
class ModelObject:
    name: str
    shape: Shape
    is_finest: bool  # of its levels of detail
    rows: slice  # its vertices in the body; none if it is hidden or coarser

    @cached_property
    def keys(self) -> tuple[Morph, ...]:
        """For their names and number. The offsets are those of one material's vertices."""
        return max((mesh.morphs for mesh in self.shape.meshes), key=len)

    @property
    def key_names(self) -> list[str]:
        return [key.name for key in self.keys]

    @property
    def keys_on(self) -> int:
        return sum(value != 0 for value in self.shape.morph_values)

    @cached_property
    def keys_move(self) -> list[bool]:
        meshes = self.shape.meshes
        return [any(key.offsets.any() for m in meshes for key in m.morphs[n : n + 1]) for n in range(len(self.keys))]


@dataclass(frozen=True, eq=False)
class ModelFile:
    path: Path
    model: Model
    objects: tuple[ModelObject, ...]
    named: tuple[ModelObject, ...]  # by the user
    placings: Floats  # (vertices, 3, 3), from each vertex's stored space to the body's

    @property
    def body(self) -> Body:
        return self.model.body

    @property
    def shown(self) -> list[ModelObject]:
        return [one for one in self.objects if one.rows.stop > one.rows.start]

    def vertices_of(self, objects: Iterable[ModelObject]) -> Bools:
        mask = np.zeros(len(self.placings), dtype=bool)
        for one in objects:
            mask[one.rows] = True
        return mask

    @cached_property
    def areas(self) -> Floats:
        """Each vertex's third of the triangles around it."""
        return vertex_areas(self.body.positions, self.body.triangles)

    def key_offsets(self, one: ModelObject, number: int) -> Floats:
        """One of an object's own keys (its vertices, 3), in the body's space."""
        stored = [m.morphs[number].offsets if number < len(m.morphs) else 0 * m.positions for m in one.shape.meshes]
        return np.asarray(np.einsum("vij,vj->vi", self.placings[one.rows], np.concatenate(stored)))

    def stored_keys(self, geometry: int, names: Sequence[str], rows: Ints, offsets: Floats) -> list[NewKey]:
        """Keys for one geometry, from the offsets (keys, rows, 3) of these vertices of the body.

        Where objects share the geometry, each point takes the mean of what they need.
        """
        users = [one for one in self.shown if one.shape.geometry == geometry]
        own = [np.flatnonzero(self.vertices_of([one])[rows]) for one in users]
        points = [np.concatenate(one.shape.points)[rows[n] - one.rows.start] for one, n in zip(users, own, strict=True)]
        listed = np.flatnonzero(np.bincount(np.concatenate(points)))
        sums = np.zeros((len(listed), len(names), 3), dtype=np.float32)
        for vertices, of_vertices in zip(own, points, strict=True):
            distinct, firsts = np.unique(of_vertices, return_index=True)  # Seams split a point into several vertices.
            chosen = vertices[firsts]
            to_stored = invert(affine(self.placings[rows[chosen]]))[:, :3, :3] / len(users)
            sums[np.searchsorted(listed, distinct)] += offsets[:, chosen].swapaxes(0, 1) @ to_stored.mT.astype("f4")
        moved = (np.flatnonzero(column) for column in (np.abs(sums) @ np.ones(3, dtype=np.float32)).T)
        return [NewKey(name, listed[at], sums[at, n]) for n, (name, at) in enumerate(zip(names, moved, strict=True))]


def read_model_file(path: Path, wanted: Sequence[str] = ()) -> ModelFile:
    """Hidden objects and lower levels of detail are left out of the body, unless they are wanted by name."""
    with reading(path):
        scene = read_scene(path)
        shapes = [shape for shape in scene.shapes if shape.meshes]
        if not shapes:
            raise RacekitError("it contains no mesh.", "Export the head or the hands with it.")
        stored_names = [shape.meshes[0].name for shape in shapes]
        names = unique_names(stored_names, "mesh")
        named = {_find(name, names) for name in wanted}
        objects, probed, first = [], {}, 0
        for name, shape, is_finest in zip(names, shapes, are_finest(stored_names), strict=True):
            shown = name in named or (is_finest and not shape.hidden)
            count = sum(map(len, shape.points)) if shown else 0
            objects.append(ModelObject(name, shape, is_finest, slice(first, first + count)))
            probed[shape] = replace(shape, meshes=tuple(map(_with_probes, shape.meshes)) * shown, hidden=False)
            first += count
        model = assemble(replace(scene, shapes=[probed.get(shape, shape) for shape in scene.shapes]), path)
    meshes = model.body.meshes
    placings = [np.empty((0, 3, 3)), *(np.stack([key.offsets for key in m.morphs[-3:]], axis=-1) for m in meshes)]
    body = Body(model.body.skeleton, tuple(replace(mesh, morphs=mesh.morphs[:-3]) for mesh in meshes))
    chosen = tuple(one for one in objects if one.name in named)
    return ModelFile(path, replace(model, body=body), tuple(objects), chosen, np.concatenate(placings))


def _with_probes(mesh: Mesh) -> Mesh:
    """Three more keys, one along each axis, show how nodes, binds and units change an offset."""
    probes = (Morph("", np.tile(axis, (len(mesh.positions), 1))) for axis in np.eye(3))
    return replace(mesh, morphs=(*mesh.morphs, *probes))


def _find(wanted: str, names: Sequence[str]) -> str:
    matches = [wanted] if wanted in names else [name for name in names if name.casefold() == wanted.casefold()]
    if len(matches) != 1:
        raise RacekitError(f'it has no mesh "{wanted}".', f"{did_you_mean(wanted, names)}It has {quoted(names, 12)}.")
    return matches[0]


@dataclass(frozen=True, eq=False)
class Region:
    """A head, or a pair of hands."""

    objects: tuple[ModelObject, ...]  # that get the keys; none if the file has no such region
    vertices: Bools  # of the body
    humanoid: Humanoid | None  # None if it was not found by its bones


def find_rig(file: ModelFile, bones: Mapping[str, str]) -> Humanoid | None:
    try:
        return recognise(file.model, file.path, bones)
    except RacekitError:
        if bones:
            raise
        return None


def find_head(file: ModelFile, humanoid: Humanoid | None) -> Region:
    if humanoid and (skull := _following(file, humanoid, ["head"])).any():
        positions = file.body.positions
        inside = ((positions >= positions[skull].min(axis=0)) & (positions <= positions[skull].max(axis=0))).all(axis=1)
        loose = inside & ~np.concatenate([mesh.weights.any(axis=1) for mesh in file.body.meshes])
        loose |= file.vertices_of(one for one in file.shown if loose[one.rows].mean() > 0.5)
        vertices = _following(file, humanoid, ["neck", "head"]) | loose
        found = _holders(file, skull | loose, vertices, _LEAST_HEAD)
        if all(names_gear(one.name) for one in found):
            found = ()
        if any(vertices[one.rows].any() for one in file.named or found):
            # The eyes alone are no head: they take their shapes from the face around them.
            is_face = file.areas[skull & file.vertices_of(file.named)].sum() > 2 * _A_PART * file.areas[skull].sum()
            context = file.named if is_face else (*file.named, *found)
            return Region(file.named or found, vertices & file.vertices_of(context), humanoid)
    heads = [one for one in file.shown if names_head(one.name)]
    features = [one for one in file.shown if names_feature(one.name)]
    if not heads and not humanoid and names_head(file.path.stem):
        heads = file.shown
    by_name = tuple(one for one in file.shown if heads and one in heads + features)
    only_features = all(one in features for one in file.named)
    return Region(file.named or by_name, file.vertices_of((*file.named, *by_name * only_features)), None)


def find_hands(file: ModelFile, humanoid: Humanoid | None) -> Region:
    if humanoid:
        vertices = _following(file, humanoid, _HAND_ROLES) & ~held_vertices(file.body, humanoid)
        objects = file.named or _holders(file, vertices, vertices, _LEAST_HAND)
        if (vertices := vertices & file.vertices_of(objects)).any():
            return Region(objects, vertices, humanoid)
    by_name = (one for one in file.shown if names_hands(one.name) or (not humanoid and names_hands(file.path.stem)))
    objects = file.named or tuple(by_name)
    return Region(objects, file.vertices_of(objects), None)


def _following(file: ModelFile, humanoid: Humanoid, roles: Sequence[str]) -> Bools:
    """The vertices of the triangles that mostly follow these roles' bones."""
    bones = np.flatnonzero([owner in roles for owner in humanoid.owners])
    shares = np.concatenate([np.empty(0), *(mesh.weight_on(bones) for mesh in file.body.meshes)])
    triangles = file.body.triangles
    return np.bincount(triangles[shares[triangles].mean(axis=1) > 0.5].ravel(), minlength=len(shares)) > 0


def _holders(file: ModelFile, core: Bools, whole: Bools, least: float) -> tuple[ModelObject, ...]:
    """The objects that have a good part of the core, or that touch it and lie mostly in the whole."""
    areas = file.areas * core
    if areas.sum() < least * np.ptp(file.body.skeleton.rest.positions, axis=0).max() ** 2:
        return ()
    return tuple(
        one
        for one in file.shown
        if areas[one.rows].sum() > _A_PART * areas.sum() or (core[one.rows].any() and whole[one.rows].mean() > 0.5)
    )
