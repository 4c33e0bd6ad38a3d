"""Write one object's meshes as FBX geometry, with its skin and shape keys."""

from collections.abc import Sequence

import numpy as np

from rig import Mesh, Morph
from rig.arrays import Floats, Ints
from rig.formats.attributes import row_marks, to_srgb
from rig.formats.fbx.binary_writer import Bulk, Encoded, Node, Objects, array, node, nodes, setting, settings
from rig.formats.fbx.material_writer import UV_SET
from rig.formats.scene import invert
from rig.geometry import WELD_DISTANCE, unique_rows


def control_points(mesh: Mesh) -> tuple[Ints, Ints]:
    """A vertex for each control point, and the triangles over those. Vertices that always coincide are one point."""
    # Summing arbitrary multiples tells apart the vertices that are skinned or morphed differently.
    behaviour = np.einsum(
        "vi,vi->v", mesh.weights, np.sin(np.arange(1, mesh.bones.max(initial=0) + 2) ** 2)[mesh.bones]
    )
    for number, morph in enumerate(mesh.morphs):
        if morph.offsets.any():
            behaviour = behaviour + morph.offsets @ np.sin(np.arange(3 * number + 1, 3 * number + 4) ** 2)
    cells = np.rint(np.column_stack([mesh.positions, behaviour]) / WELD_DISTANCE).clip(-1e18, 1e18).astype(np.int64)
    vertices, points = unique_rows(row_marks(cells)[:, None])
    triangles = points[mesh.triangles]

    # Blender drops a face that repeats a point or another face, as the back of a cape would once welded.
    a, b, c = triangles.T
    low, high = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
    faces = row_marks(np.stack([low, a + b + c, high], axis=1))
    clashing = (a == b) | (b == c) | (c == a)
    if not np.diff(np.sort(faces)).all():
        repeated = np.ones(len(faces), dtype=bool)
        repeated[unique_rows(faces[:, None])[0]] = False
        clashing |= repeated
    corners = mesh.triangles[clashing].ravel()
    firsts, numbers = unique_rows(corners[:, None])
    triangles[clashing] = len(vertices) + numbers.reshape(-1, 3)
    return np.concatenate([vertices, corners[firsts]]), triangles


class GeometryWriter:
    """`matrix` takes the mesh from engine space to its node's."""

    def __init__(self, objects: Objects, mesh: Mesh, matrix: Floats) -> None:
        self._objects = objects
        self._mesh = mesh
        self._turn, self._shift = matrix[:3, :3].T, matrix[:3, 3]
        self._vertices, self._triangles = control_points(mesh)

    def add_geometry(self, slots: Ints) -> Encoded:
        """`slots` gives each triangle's material."""
        mesh = self._mesh
        corners = array("i", mesh.triangles)
        layers = {
            "Normal": _layer(Normals=array("d", mesh.normals @ self._turn), NormalsIndex=corners),
            "Color": _layer("Col", Colors=array("d", to_srgb(mesh.colours)), ColorIndex=corners)
            if mesh.colours is not None
            else [],
            "UV": _layer(UV_SET, UV=array("d", mesh.uvs * (1, -1) + (0, 1)), UVIndex=corners),
            "Material": _layer("", "ByPolygon", Materials=array("i", slots))
            if slots.any()
            else _layer("", "AllSame", Materials=array("i", slots[:1])),
        }
        elements = {f"LayerElement{kind}": children for kind, children in layers.items() if children}
        listed = (node("LayerElement", children=nodes(Type=kind, TypedIndex=0)) for kind in elements)
        children = [
            node("Vertices", array("d", mesh.positions[self._vertices] @ self._turn + self._shift)),
            node("PolygonVertexIndex", array("i", self._triangles ^ np.array([0, 0, -1]))),
            node("GeometryVersion", 124),
            *(node(kind, 0, children=children) for kind, children in elements.items()),
            node("Layer", 0, children=[node("Version", 100), *listed]),
        ]
        return self._objects.add("Geometry", mesh.name, "Geometry", "Mesh", children)

    def add_skin(self, geometry: Encoded, names: Sequence[str], bones: Sequence[Encoded], worlds: Floats) -> None:
        """A cluster for every bone, weighted or not, so that each has a bind pose."""
        objects = self._objects
        header = nodes(Version=101, Link_DeformAcuracy=50.0, SkinningType="Linear")
        skin = objects.add("Deformer", self._mesh.name, "Deformer", "Skin", header)
        objects.connect(skin, geometry)
        for name, bone, world, inverse, (points, weights) in zip(
            names, bones, worlds, invert(worlds), self._weights_by_bone(len(bones)), strict=True
        ):
            children = [
                node("Version", 100),
                node("UserData", "", ""),
                *(nodes(Indexes=array("i", points), Weights=array("d", weights)) if len(points) else ()),
                *nodes(Transform=array("d", inverse.T), TransformLink=array("d", world.T)),
            ]
            cluster = objects.add("Deformer", name, "SubDeformer", "Cluster", children)
            objects.connect(cluster, skin)
            objects.connect(bone, cluster)

    def _weights_by_bone(self, bone_count: int) -> list[tuple[Ints, Floats]]:
        weights = self._mesh.weights[self._vertices]
        slots = np.flatnonzero(weights > 0)
        bones = self._mesh.bones[self._vertices].take(slots)
        order = np.argsort(bones.astype(np.uint16), kind="stable")
        slots, bones = slots[order], bones[order]
        points = slots // weights.shape[1]
        # A vertex may name one bone in two slots.
        firsts = np.flatnonzero(np.diff(points, prepend=-1) | np.diff(bones, prepend=-1))
        shares = np.add.reduceat(weights.take(slots), firsts)
        cuts = np.searchsorted(bones[firsts], np.arange(1, bone_count))
        return list(zip(np.split(points[firsts], cuts), np.split(shares, cuts), strict=True))

    def add_morphs(self, geometry: Encoded) -> None:
        objects = self._objects
        blend = objects.add("Deformer", self._mesh.name, "Deformer", "BlendShape", nodes(Version=100))
        objects.connect(blend, geometry)
        at_zero = [
            node("Version", 100),
            settings(setting("DeformPercent", "Number", 0.0, flags="A")),
            *nodes(DeformPercent=0.0, FullWeights=array("d", np.array([100.0]))),
        ]
        for morph in self._mesh.morphs:
            channel = objects.add("Deformer", morph.name, "SubDeformer", "BlendShapeChannel", at_zero)
            objects.connect(channel, blend)
            objects.connect(objects.add("Geometry", morph.name, "Geometry", "Shape", self._shape(morph)), channel)

    def _shape(self, morph: Morph) -> list[Node]:
        """Only the points that move are listed. The SDK gives a shape that moves nothing one zero offset."""
        moves = np.zeros(len(self._vertices), dtype=bool)
        for part in (morph.offsets, morph.normal_offsets):
            if part is not None and part.any():
                moves |= (np.abs(part) @ np.ones(3))[self._vertices] > 0
        points = np.flatnonzero(moves) if moves.any() else np.zeros(1, int)
        moved = self._vertices[points]
        offsets = morph.offsets[moved] @ self._turn
        normals = 0 * offsets if morph.normal_offsets is None else morph.normal_offsets[moved] @ self._turn
        return nodes(Version=100, Indexes=array("i", points), Vertices=array("d", offsets), Normals=array("d", normals))


def _layer(name: str = "", mapping: str = "ByPolygonVertex", **arrays: Bulk) -> list[Node]:
    return nodes(
        Version=101, Name=name, MappingInformationType=mapping, ReferenceInformationType="IndexToDirect", **arrays
    )
