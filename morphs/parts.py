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
from tpactool import FACE_TAGS, NO_GUID, Item, MeshPart, body_items, body_tags, frames_fault, with_palette
from tpactool.formats import EditData, MeshRecord

# The game has 64 MB for all morphs and does not check it. A vertex takes 32 bytes in each of 101 frames.
MOST_HEAD_VERTICES = 15_000
_LARGE_HEAD = 6_000
_HEAD_PARTS = {BASE: ("face", "base"), EYE: ("eye", "eye"), MOUTH: ("mouth", "mouth")}  # material, key of FACE_TAGS
_PLACEHOLDER_POSITIONS = 8  # Ours has 4, and other modders hide a cube.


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


def is_placeholder(parts: Iterable[MeshRecord]) -> bool:
    """Whether these parts of LOD 0 are such a speck, as a whole-body race has in the slots that it does not use."""
    return sum(part.position_count for part in parts) <= _PLACEHOLDER_POSITIONS


def has_face_tags(parts: Iterable[MeshRecord]) -> bool:
    return any(tag in FACE_TAGS.values() for part in parts for tag in part.tags)


def morph_fault(record: MeshRecord, data: EditData) -> str | None:
    """Why the game can't play a part's frames."""
    for number, frame in enumerate(data.frames):
        if not frame.positions[:, :3].any():
            return f"morph frame {number} is all zeros, which drags the mesh to the origin"
    return frames_fault(record, data)


def skin_parts(meshes: Iterable[Mesh]) -> list[MeshPart]:
    """Each keeps its own material, which the game must not paint over."""
    return [MeshPart(mesh, NO_GUID, tags=body_tags(mesh)) for mesh in meshes]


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
    vertices, heads_have = sum(sizes), "The head has" if len(sizes) == 1 else "The race's heads have"
    remedy = 'Simplify the head, or use layout = "whole".'
    if not all(sizes):
        raise RacekitError("The body has no head: no vertices follow its head or neck.", 'Use layout = "whole".')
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
        parts.append(MeshPart(with_one_material(with_palette(meshes), name), NO_GUID, tags=(FACE_TAGS[tag],)))
    return parts


def unkeyed(body: Body, triangles: Bools) -> list[Mesh]:
    meshes = [replace(mesh, morphs=()) for mesh, _ in pieces(body, triangles)]
    return meshes or [placeholder(body.skeleton, "pelvis", body.meshes[0].material)]
