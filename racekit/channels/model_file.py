"""A model file as a body whose every vertex can be traced back to the data that the file stores."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from rig.arrays import Bools, Floats, Ints
from rig.body import Body
from rig.detail import are_finest
from rig.errors import RacekitError, did_you_mean
from rig.formats import read_scene
from rig.formats.assembly import assemble, unique_names
from rig.formats.key_edits import NewKey
from rig.formats.limits import reading
from rig.formats.scene import Shape, affine, invert
from rig.mesh import Mesh, Morph
from rig.model import Model
from rig.surface import vertex_areas
from rig.words import quoted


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
            raise RacekitError("it holds no mesh.", "Export the head or the hands with it.")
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
    """Three more keys, one along each axis, show how nodes, binds and units carry an offset."""
    probes = (Morph("", np.tile(axis, (len(mesh.positions), 1))) for axis in np.eye(3))
    return replace(mesh, morphs=(*mesh.morphs, *probes))


def _find(wanted: str, names: Sequence[str]) -> str:
    matches = [wanted] if wanted in names else [name for name in names if name.casefold() == wanted.casefold()]
    if len(matches) != 1:
        raise RacekitError(f'it has no mesh "{wanted}".', f"{did_you_mean(wanted, names)}It has {quoted(names, 12)}.")
    return matches[0]
