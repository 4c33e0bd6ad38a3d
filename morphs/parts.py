"""What fills a skin's slots: Native's parts, or a whole body in one slot and a placeholder in the others."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from morphs.atlas import with_one_material
from morphs.cut import BodyParts, keyed, pieces, still_keys
from morphs.face.channels import BASE, EYE, MOUTH, FaceChannels
from morphs.names import FACE_CHANNELS
from race_xml import WholeBody
from racekit_common import RacekitError
from rig import Body, Material, Mesh, Skeleton
from rig.arrays import UP, Bools
from tpactool import NO_GUID, Item, MeshPart, body_items, with_palette

# The game has 64 MB for all morphs and does not check it. A vertex takes 32 bytes in each of 101 frames.
MOST_HEAD_VERTICES = 15_000
_LARGE_HEAD = 6_000
_HEAD_PARTS = {BASE: ("face", "face_base_mesh"), EYE: ("eye", "face_eye_mesh"), MOUTH: ("mouth", "face_mouth_mesh")}


def placeholder(skeleton: Skeleton, bone: str, material: Material) -> Mesh:
    """A speck inside the body, at a joint."""
    return Mesh(
        name="hidden",
        positions=skeleton.position(bone) + np.vstack([np.zeros(3), np.diag([1e-4, 1e-4, 1e-3])]),
        normals=np.tile(UP, (4, 1)),
        uvs=np.zeros((4, 2)),
        triangles=np.array([[0, 2, 1], [0, 1, 3], [1, 2, 3], [2, 0, 3]]),
        bones=np.full((4, 1), skeleton.index(bone)),
        weights=np.ones((4, 1)),
        material=material,
    )


def skin_parts(meshes: Iterable[Mesh]) -> list[MeshPart]:
    """Each keeps its own material, which the game must not paint over."""
    return [MeshPart(mesh, NO_GUID, tags=("no_team_color", "no_tattoo")) for mesh in meshes]


def whole_body(module: str, prefix: str, body: Body) -> tuple[WholeBody, list[Item]]:
    """The skin's mesh names, and the assets of those names. Shape keys are left out, since nothing would drive them."""
    names = WholeBody(f"{prefix}_body", f"{prefix}_hidden")
    slots = {
        names.mesh: body.meshes,
        names.placeholder: (placeholder(body.skeleton, "pelvis", body.meshes[0].material),),
    }
    metameshes = {name: skin_parts(replace(mesh, morphs=()) for mesh in meshes) for name, meshes in slots.items()}
    return names, body_items(module, metameshes, len(body.skeleton), prefix=prefix)


def check_heads(sizes: Sequence[int]) -> list[str]:
    vertices, heads_have = sum(sizes), "The head has" if len(sizes) == 1 else "The man's and the woman's heads have"
    remedy = 'Simplify the head and its hair, or use layout = "whole".'
    if not all(sizes):
        raise RacekitError("The body has no head: no skin follows its head or neck.", 'Use layout = "whole".')
    if vertices > MOST_HEAD_VERTICES:
        raise RacekitError(
            f"{heads_have} {vertices:,} vertices, and 101 channels on over {MOST_HEAD_VERTICES:,} could overrun the "
            "game's memory for morphs.",
            remedy,
        )
    if vertices > _LARGE_HEAD:
        return [f"Face channels take {vertices * 101 * 32 / 1e6:.0f} MB of the game's 64 MB for morphs. {remedy}"]
    return []


def head_parts(body: Body, cut: BodyParts, face: FaceChannels, order: Sequence[int]) -> list[MeshPart]:
    """The skin paints the base with one material and the mouth with another, so each part is merged into one."""
    kinds = np.full(len(body.positions), BASE)
    kinds[cut.inner["head"]] = face.kinds
    parts: list[MeshPart] = []
    for kind in order:
        name, tag = _HEAD_PARTS[kind]
        triangles = cut.triangles["head"] & (kinds[body.triangles[:, 0]] == kind)
        meshes = keyed(pieces(body, triangles), cut.inner["head"], face.offsets, FACE_CHANNELS)
        meshes = meshes or [still_keys(placeholder(body.skeleton, "head", parts[0].mesh.material), FACE_CHANNELS)]
        parts.append(MeshPart(with_one_material(with_palette(meshes), name), NO_GUID, tags=(tag,)))
    return parts


def unkeyed(body: Body, triangles: Bools) -> list[Mesh]:
    meshes = [replace(mesh, morphs=()) for mesh, _ in pieces(body, triangles)]
    return meshes or [placeholder(body.skeleton, "pelvis", body.meshes[0].material)]
