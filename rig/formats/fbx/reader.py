"""Read an FBX file into a Scene."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from rig.arrays import Bools, Floats, Ints
from rig.formats.attributes import unposed
from rig.formats.bind_pose import placed
from rig.formats.fbx.deformers import as_the_kit_skins, bind_poses, channel_value, channels_of, clusters_of, read_skin
from rig.formats.fbx.document import FbxDocument, FbxObject
from rig.formats.fbx.materials import FbxMaterials
from rig.formats.fbx.meshes import FbxMeshReader
from rig.formats.fbx.motion import Takes
from rig.formats.fbx.transforms import ROTATION, FbxTransforms, geometric_matrix
from rig.formats.images import ImageFinder
from rig.formats.limits import DamageError
from rig.formats.scene import Scene, Shape, at_or_below, depth_first, invert

_JOINTS = ("LimbNode", "Limb", "Root")
_PLAIN_NODES = (*_JOINTS, "Null", "Mesh", "")


def read_fbx(data: bytes, path: Path) -> Scene:
    document = FbxDocument(data)
    places, parents = _tree(document)
    models = [document.items[node] for node in places]
    transforms = FbxTransforms(models, parents)
    worlds = transforms.worlds(transforms.rest, transforms.turns(transforms.rest[ROTATION]))
    finder = ImageFinder(path)
    shapes = list(_shapes(document, places, worlds, FbxMeshReader(document, FbxMaterials(document, finder))))
    shapes, notes = as_the_kit_skins(shapes, [models[top].name for top in np.flatnonzero(parents < 0).tolist()])
    weighted = {joint for shape in shapes if shape.skin for joint in shape.skin.joints.tolist()}
    takes = Takes(document, places, transforms)
    joints = weighted | {place for place, model in enumerate(models) if model.subtype in _JOINTS}
    coarse = _lower_details(models, parents)
    # 3ds Max can export the shapes that it draws bones with as the bones' own meshes.
    unwanted = {shape for shape in shapes if coarse[shape.node] or (shape.node in weighted and not shape.skin)}
    return Scene(
        names=[model.name for model in models],
        parents=parents,
        worlds=worlds,
        to_engine=_to_engine(document),
        joints=joints,
        helpers=[place for place, model in enumerate(models) if model.subtype not in _PLAIN_NODES],
        shapes=[replace(shape, hidden=True) if shape in unwanted else shape for shape in shapes],
        bind_poses=list(bind_poses(document, {models[joint].id: joint for joint in joints})),
        motions=takes.motions(),
        animated=takes.animated,
        notes=[*finder.notes, *notes],
    )


def _lower_details(models: Sequence[FbxObject], parents: Ints) -> Bools:
    """Which nodes belong to a level of detail after the first, which is the first child of its group."""
    in_group = np.array([*(model.subtype == "LodGroup" for model in models), False])[parents]
    return at_or_below(in_group & (parents != np.arange(len(parents)) - 1), parents)


def _tree(document: FbxDocument) -> tuple[dict[int, int], Ints]:
    models = [model.id for model in document.all("Model")]
    children = {node: [child.id for child in document.sources(node, "Model")] for node in (0, *models)}
    nested = {child for node in models for child in children[node]}
    roots = [node for node in (*children[0], *models) if node not in nested]
    return depth_first(roots, children.__getitem__, len(models))


def _shapes(document: FbxDocument, places: Mapping[int, int], worlds: Floats, reader: FbxMeshReader) -> Iterator[Shape]:
    for model in document.all("Model"):
        place = places[model.id]
        for geometry in document.sources(model.id, "Geometry", "Mesh")[:1]:
            clusters = clusters_of(document, geometry, places)
            points = reader.read(model, geometry, clusters)
            meshes = tuple(points)
            if ((shift := geometric_matrix(model)) != np.eye(4)).any():
                meshes = tuple(placed(mesh, shift) for mesh in meshes)
            skin = read_skin(clusters, worlds, place) if clusters else None
            if skin:
                turns = (invert(worlds[place]) @ worlds[skin.joints] @ skin.inverse_binds)[:, :3, :3]
                meshes = tuple(unposed(mesh, turns) for mesh in meshes)
            values = tuple(map(channel_value, channels_of(document, geometry)))
            yield Shape(
                place, meshes, skin, _is_hidden(model) and not skin, values, geometry.id, tuple(points.values())
            )


def _is_hidden(model: FbxObject) -> bool:
    return not (model.properties.get("Visibility", 1) and model.properties.get("Show", 1))


def _to_engine(document: FbxDocument) -> Floats:
    """The change of axes and units that the Modding Kit makes: a file with Z up is only scaled."""
    settings = document.top.of("GlobalSettings").properties()
    side, up, front = (
        np.eye(3)[settings.get(name, default)] * (-1 if settings.get(f"{name}Sign", 1) < 0 else 1)
        for default, name in enumerate(("CoordAxis", "UpAxis", "FrontAxis"))
    )
    turn = np.array([-side, front, up])
    handedness = round(np.linalg.det(turn))
    centimetres = float(settings.get("UnitScaleFactor", 1))
    if not handedness or not 1e-9 < centimetres < 1e9:
        raise DamageError("its axes or its unit make no sense")
    return (np.diag([handedness, 1, 1]) if up[2] > 0 else turn) * centimetres / 100
