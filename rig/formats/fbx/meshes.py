"""Read FBX meshes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from rig import Mesh, Morph
from rig.arrays import Floats, Ints
from rig.formats.attributes import row_marks, sound_colours, sound_normals, to_linear
from rig.formats.fbx.deformers import Cluster, channels_of, read_morph, read_weights
from rig.formats.fbx.document import FbxDocument, FbxObject
from rig.formats.fbx.materials import FbxMaterials
from rig.formats.fbx.records import Fields
from rig.formats.limits import MORPH_POINTS, VERTICES, Budget, Budgets, DamageError
from rig.formats.polygons import triangulate
from rig.formats.scene import require_finite
from rig.geometry import unique_rows


@dataclass(frozen=True, eq=False)
class _MeshLayer:
    """Normals, UVs or colours: the stored values, and the row of them that each triangle corner takes."""

    values: Floats
    rows: Ints  # (triangles, 3)


class _Geometry:
    def __init__(self, item: FbxObject, triangle_budget: Budget) -> None:
        self._item = item
        self._uv_layers: dict[str | int, _MeshLayer | None] = {}
        self.points = require_finite(item.fields.floats("Vertices"), "its vertices").reshape(-1, 3)
        VERTICES.check(len(self.points))
        stored = item.fields.ints("PolygonVertexIndex")
        ends = np.flatnonzero(stored < 0)
        triangle_budget.spend(max(len(stored) - 2 * len(ends), len(stored) // 3))
        stored[ends] = ~stored[ends]
        if stored.max(initial=-1) >= len(self.points):
            raise DamageError("a polygon uses a vertex that does not exist")
        self._corners, self._polygons = triangulate(self.points, stored, ends)
        self.triangles = stored[self._corners]

    def _elements(self, kind: str) -> list[Fields]:
        return [child.fields() for child in self._item.record.children() if child.name == f"LayerElement{kind}"]

    def material_slots(self) -> Ints:
        for element in self._elements("Material"):
            slots = element.ints("Materials")
            if len(slots):
                same = element.value("MappingInformationType") == "AllSame"
                return slots.take(self._polygons * (not same), mode="clip")
        return np.zeros(len(self.triangles), dtype=np.intp)

    def layer(self, kind: str, key: str, index_key: str, width: int, name: str = "") -> _MeshLayer | None:
        """The layer of this name, or else the first. One that does not fit the mesh counts as absent."""
        elements = self._elements(kind)
        if not elements:
            return None
        element = next((one for one in elements if name and one.value("Name") == name), elements[0])
        values = element.floats(key).reshape(-1, width)
        rows = self._mapped(element.value("MappingInformationType", ""))
        index = element.ints(index_key) if element.value("ReferenceInformationType") != "Direct" else np.empty(0, int)
        if rows is None or not len(values) or rows.max() >= (len(index) or len(values)):
            return None
        return _MeshLayer(values, np.clip(index, 0, len(values) - 1)[rows] if len(index) else rows)

    def uv_layer(self, name: str | int) -> _MeshLayer | None:
        if name not in self._uv_layers:
            self._uv_layers[name] = self.layer("UV", "UV", "UVIndex", 2, str(name or ""))
        return self._uv_layers[name]

    def _mapped(self, mapping: str) -> Ints | None:
        if mapping == "ByPolygonVertex":
            return self._corners
        if mapping in ("ByVertice", "ByVertex", "ByControlPoint"):
            return self.triangles
        if mapping in ("ByPolygon", "AllSame"):
            return np.repeat(self._polygons[:, None] * (mapping == "ByPolygon"), 3, axis=1)
        return None


class FbxMeshReader:
    def __init__(self, document: FbxDocument, looks: FbxMaterials) -> None:
        self._document = document
        self._looks = looks
        self._budgets = Budgets()

    def read(self, model: FbxObject, item: FbxObject, clusters: list[Cluster]) -> dict[Mesh, Ints]:
        """One mesh for each material in use, with its vertices' control points."""
        geometry = _Geometry(item, self._budgets.triangles)
        if not len(geometry.triangles):
            return {}
        joints, weights = read_weights(clusters, len(geometry.points))
        channels = channels_of(self._document, item)
        MORPH_POINTS.check(len(channels) * len(geometry.points))
        still = np.zeros_like(geometry.points)
        morphs = [read_morph(self._document, channel, still) for channel in channels]
        normals = geometry.layer("Normal", "Normals", "NormalsIndex", 3)
        colours = geometry.layer("Color", "Colors", "ColorIndex", 4)
        materials = self._document.sources(model.id, "Material")
        slots = np.clip(geometry.material_slots(), 0, max(len(materials) - 1, 0))
        meshes = {}
        for slot in np.flatnonzero(np.bincount(slots)).tolist():
            look = self._looks[materials[slot] if materials else None]
            layers = (normals, geometry.uv_layer(look.placing.uv_set), colours)
            points, triangles, values = _split_vertices(geometry.triangles, layers, np.flatnonzero(slots == slot))
            self._budgets.meshes.spend(1)
            self._budgets.spend_on_vertices(len(points), weights.shape[1], len(morphs))
            positions = geometry.points.take(points, axis=0)
            material, uvs = look.on(partial(_uv_set, geometry, layers[1], values[1]), positions, triangles)
            mesh = Mesh(
                name=model.name,
                positions=positions,
                normals=sound_normals(values[0], positions, triangles),
                uvs=uvs,
                triangles=triangles,
                bones=joints.take(points, axis=0),
                weights=weights.take(points, axis=0),
                material=material,
                colours=None if values[2] is None else to_linear(sound_colours(values[2])),
                morphs=_morphs_at(morphs, points, still),
            )
            meshes[mesh] = points
        return meshes


def _uv_set(geometry: _Geometry, layer: _MeshLayer | None, uvs: Floats | None, name: str | int) -> Floats | None:
    """The mesh's UVs, with V running down the image, if the set of this name is the same as theirs."""
    named = geometry.uv_layer(name)
    if uvs is None or layer is None or named is None:
        return None
    same = named is layer or np.array_equal(named.values[named.rows], layer.values[layer.rows])
    return np.asarray(uvs * (1, -1) + (0, 1)) if same else None


def _morphs_at(morphs: Sequence[Morph], points: Ints, still: Floats) -> tuple[Morph, ...]:
    zeros = np.zeros((len(points), 3))
    return tuple(
        Morph(
            morph.name,
            zeros if morph.offsets is still else morph.offsets.take(points, axis=0),
            None if morph.normal_offsets is None else morph.normal_offsets.take(points, axis=0),
        )
        for morph in morphs
    )


def _split_vertices(
    triangles: Ints, layers: Sequence[_MeshLayer | None], chosen: Ints
) -> tuple[Ints, Ints, list[Floats | None]]:
    """Vertices for the chosen triangles: each one's control point, the triangles over them, and each layer's values.

    A control point gives one vertex, and one more for each seam through it.
    """
    points = triangles.take(chosen, axis=0).ravel()
    rows = [None if layer is None else layer.rows.take(chosen, axis=0).ravel() for layer in layers]
    marks = [_marks(layer.values)[row] for layer, row in zip(layers, rows, strict=True) if layer and row is not None]
    leaders = np.full(points.max() + 1, len(points))
    np.minimum.at(leaders, points, np.arange(len(points)))
    used = leaders < len(points)
    vertices = (np.cumsum(used) - 1)[points]
    # Few corners differ from the first at their control point, and only those need sorting.
    differs = np.zeros(len(points), dtype=bool)
    for mark in marks:
        differs |= mark != mark[leaders[points]]
    others = np.flatnonzero(differs)
    firsts, numbers = unique_rows(
        row_marks(np.stack([points[others], *(mark[others] for mark in marks)], axis=1))[:, None]
    )
    vertices[others] = used.sum() + numbers
    sources = np.concatenate([leaders[used], others[firsts]])
    values = [
        layer.values.take(row[sources], axis=0) if layer and row is not None else None
        for layer, row in zip(layers, rows, strict=True)
    ]
    return points[sources], vertices.reshape(-1, 3), values


def _marks(values: Floats) -> Ints:
    return row_marks(np.rint(values * 1e6).astype(np.int64))
