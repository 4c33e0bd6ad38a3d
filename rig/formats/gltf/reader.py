"""Read a glTF, GLB or VRM file into a Scene."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

import numpy as np

from rig.arrays import Floats, Ints
from rig.formats.gltf.document import GltfDocument, Json, extension
from rig.formats.gltf.materials import GltfMaterials
from rig.formats.gltf.meshes import GltfMeshReader
from rig.formats.gltf.motion import GltfTransforms
from rig.formats.images import ImageFinder
from rig.formats.limits import NODES
from rig.formats.scene import Y_UP_TO_ENGINE, Motion, Scene, Shape, SkinBinding, affine, depth_first, require_finite


def read_gltf(data: bytes, path: Path) -> Scene:
    document = GltfDocument(data, path)
    places, parents = _tree(document)
    nodes = [document.item("nodes", index) for index in places]
    transforms = GltfTransforms(document, places, parents)
    worlds = transforms.worlds()
    finder = ImageFinder(path)
    reader = GltfMeshReader(document, GltfMaterials(document, finder))
    shown = _shown(document, places, parents)
    holders = [place for _, place in sorted(places.items()) if "mesh" in nodes[place] and shown[place]]

    first_users = {nodes[place].get("skin"): [place] for place in reversed(holders)}
    skins = [
        _skin(document, skin, places, parents, worlds, first_users.get(number, []))
        for number, skin in enumerate(document.all("skins"))
    ]
    shapes = [_shape(document, reader, place, nodes[place], skins) for place in holders]
    used = {shape.skin for shape in shapes}
    skins = [skin for skin in skins if skin in used or any(shown[joint] for joint in skin.joints)]

    roles = {role: places[node] for role, node in _vrm_roles(document.root).items() if node in places}
    animations = document.all("animations")
    return Scene(
        names=[str(node.get("name") or "") for node in nodes],
        parents=parents,
        worlds=worlds,
        to_engine=Y_UP_TO_ENGINE,
        joints={*roles.values(), *(joint for skin in skins for joint in skin.joints.tolist())},
        helpers=[place for place, node in enumerate(nodes) if _is_helper(node) or not shown[place]],
        shapes=shapes,
        bind_poses=[skin for skin in skins if skin not in used],
        motions=[Motion(str(one.get("name") or ""), partial(transforms.keys, one)) for one in animations],
        animated=lambda: [node for one in animations for node, _, _ in transforms.channels(one)],
        roles=roles,
        notes=finder.notes,
        springs={places[node]: value for node, value in _vrm_springs(document.root).items() if node in places},
    )


def _tree(document: GltfDocument) -> tuple[dict[int, int], Ints]:
    nodes = document.all("nodes")
    NODES.check(len(nodes))
    children = {child for node in nodes for child in node.get("children") or ()}
    roots = [index for index in (*_scene_roots(document), *range(len(nodes))) if index not in children]
    return depth_first(roots, lambda index: document.item("nodes", index).get("children") or [], len(nodes))


def _scene_roots(document: GltfDocument) -> list[int]:
    if not document.all("scenes"):
        return []
    return document.item("scenes", document.root.get("scene") or 0).get("nodes") or []


def _shown(document: GltfDocument, places: Mapping[int, int], parents: Ints) -> list[bool]:
    """Which nodes are in the scene that the file opens with, and not marked invisible."""
    roots = set(_scene_roots(document))
    shown: list[bool] = []
    for index, parent in zip(places, parents.tolist(), strict=True):
        in_scene = index in roots or (shown[parent] if parent >= 0 else not roots)
        visible = extension(document.item("nodes", index), "KHR_node_visibility").get("visible", True)
        shown.append(in_scene and bool(visible))
    return shown


def _is_helper(node: Json) -> bool:
    return "camera" in node or bool(extension(node, "KHR_lights_punctual"))


def _skin(
    document: GltfDocument, skin: Json, places: Mapping[int, int], parents: Ints, worlds: Floats, users: list[int]
) -> SkinBinding:
    joints = np.array([places[joint] for joint in skin["joints"]], dtype=np.intp)
    if "inverseBindMatrices" in skin:
        stored = document.floats(skin["inverseBindMatrices"])[: len(joints)].reshape(len(joints), 4, 4).mT
        inverse_binds = require_finite(affine(stored[:, :3, :3], stored[:, :3, 3]), "its bind matrices")
    else:
        inverse_binds = np.tile(np.eye(4), (len(joints), 1, 1))
    # By the format a mesh is bound in world space, but exporters also use its own node's or the armature's.
    above = int(parents[joints.min()]) if len(joints) else -1
    return SkinBinding(
        joints, inverse_binds, np.array([np.eye(4), *worlds[users], *worlds[[above] if above >= 0 else []]])
    )


def _shape(document: GltfDocument, reader: GltfMeshReader, place: int, node: Json, skins: list[SkinBinding]) -> Shape:
    source = document.item("meshes", node["mesh"])
    skin = skins[node["skin"]] if "skin" in node else None
    meshes = reader.read(source, str(node.get("name") or source.get("name") or ""), len(skin.joints) if skin else 0)
    values = tuple(map(float, node.get("weights") or source.get("weights") or ()))
    skin = skin if any(mesh.weights.size for mesh in meshes) else None
    return Shape(place, tuple(meshes), skin, False, values, node["mesh"], tuple(meshes.values()))


def _vrm_springs(root: Json) -> dict[int, float]:
    """VRM 1 lists every joint. VRM 0 lists the top of each chain, and misspells its key."""
    springs = extension(root, "VRMC_springBone").get("springs") or ()
    found = {joint.get("node"): joint.get("stiffness") for spring in springs for joint in spring.get("joints") or ()}
    for group in (extension(root, "VRM").get("secondaryAnimation") or {}).get("boneGroups") or ():
        found |= dict.fromkeys(group.get("bones") or (), group.get("stiffiness"))
    return {node: value if isinstance(value, int | float) and value >= 0 else 1.0 for node, value in found.items()}


def _vrm_roles(root: Json) -> dict[str, int]:
    for name in ("VRMC_vrm", "VRMC_vrm_animation"):
        if bones := extension(root, name).get("humanoid", {}).get("humanBones"):
            return {role: bone["node"] for role, bone in bones.items() if bone}
    bones = extension(root, "VRM").get("humanoid", {}).get("humanBones") or ()
    return {str(bone["bone"]): bone["node"] for bone in bones if "bone" in bone and "node" in bone}
