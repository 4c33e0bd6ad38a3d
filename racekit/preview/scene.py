"""What the page's viewer draws, as JSON whose arrays are base64."""

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from physics import with_head_scaled
from racekit.delivered import DeliveredRace
from reframe import stance
from rig import (
    GAME_INFLUENCES,
    Body,
    Capsule,
    Clip,
    Material,
    Mesh,
    Morph,
    Skeleton,
    decode_texture,
    strongest,
    weight_table,
)
from rig.arrays import FORWARD, Floats, Ints
from rig.human import HUMAN, HUMAN_HEIGHT, SIDES, grip, played_on
from rig.rotations import frame

_HANDLE = Capsule(np.array([[0, 0, -0.12], [0, 0, 0.55]]), 0.015)
Json = dict[str, Any]

_STILL = 1e-5  # metres


@dataclass(frozen=True, eq=False)
class Wires:
    ends: Floats  # (2 segments, 3), in the model's space at rest
    bones: Ints  # (2 segments,)


def bone_wires(skeleton: Skeleton) -> Wires:
    bones = np.column_stack([skeleton.parents, np.arange(len(skeleton))])[skeleton.parents >= 0].ravel()
    return Wires(skeleton.rest.positions[bones], bones)


def ground_wires(reach: int) -> Wires:
    """A grid of half metres, on the root of a figure that stands still."""
    lines = np.array([[[at, end, 0] for end in (-reach, reach)] for at in np.arange(-reach, reach + 0.1, 0.5)])
    ends = np.concatenate([lines, lines[..., [1, 0, 2]]]).reshape(-1, 3)
    return Wires(ends, np.zeros(len(ends), dtype=int))


def grip_wires(skeleton: Skeleton) -> Wires:
    return capsule_wires(skeleton, {HUMAN.index(grip(side)): _HANDLE for side in SIDES})


def capsule_wires(skeleton: Skeleton, capsules: dict[int, Capsule]) -> Wires:
    rest = skeleton.rest
    cages = [_cage(capsule) @ rest.axes[bone].T + rest.positions[bone] for bone, capsule in capsules.items()]
    return Wires(np.concatenate(cages), np.repeat(list(capsules), len(cages[0])))


def _cage(capsule: Capsule) -> Floats:
    """A ring round each end, and two outlines along the capsule."""
    start, end = capsule.ends
    along, wide, deep = capsule.radius * frame(end - start if (end - start).any() else FORWARD, FORWARD).T
    angles = (np.arange(24) + 0.5) * np.pi / 12
    cosines, sines = np.cos(angles)[:, None], np.sin(angles)[:, None]
    centres = np.where(cosines > 0, end, start)
    loops = np.array(
        [
            *(centre + cosines * wide + sines * deep for centre in (start, end)),
            *(centres + cosines * along + sines * across for across in (wide, deep)),
        ]
    )
    return np.stack([loops, np.roll(loops, 1, axis=1)], axis=2).reshape(-1, 3)


def scene(race: DeliveredRace, human: Body, clips: Sequence[Clip]) -> Json:
    body, textures = race.body if race.body.meshes else human, dict[Material, int]()
    own = [_mesh(mesh, "body", textures) for mesh in body.meshes]
    own += [_mesh(mesh, f"armour {name}", textures) for name, meshes in race.armour.items() for mesh in meshes]
    own += [_wires(bone_wires(body.skeleton), "bones"), _wires(grip_wires(body.skeleton), "grips")]
    if race.physics:
        parts = list(enumerate(with_head_scaled(race.physics, 1 / race.agent_scale).bones))
        for group, capsules in (
            ("hit", {bone: part.hit for bone, part in parts if part.hit}),
            ("ragdoll", {bone: part.ragdoll for bone, part in parts if part.ragdoll}),
        ):
            own.append(_wires(capsule_wires(body.skeleton, capsules), group))

    beside = race.agent_scale * float(np.abs(stance(body)[:, 0]).max()) + 0.8
    ground = _wires(ground_wires(round(2 * beside)), "ground")
    figures = [
        _rig(body, race.agent_scale, 0.0, own),
        _rig(human, 1.0, -beside, [ground, *(_mesh(mesh, "human", textures) for mesh in human.meshes)]),
    ]
    return {
        "height": max(race.height, HUMAN_HEIGHT),
        "beside": beside,
        "stance": _floats(played_on(race.body.skeleton, HUMAN.rotations)),
        "figures": figures,
        "textures": [_image_address(material) for material in textures],
        "clips": [
            {"fps": clip.fps, "rotations": _floats(clip.rotations), "roots": _floats(clip.origins[:, 0])}
            for clip in clips
        ],
    }


def _rig(body: Body, scale: float, x: float, drawn: list[Json]) -> Json:
    skeleton = body.skeleton
    return {
        "scale": scale,
        "x": x,
        "parents": skeleton.parents.tolist(),
        "rotations": _floats(skeleton.rotations),
        "origins": _floats(skeleton.origins),
        "drawn": drawn,
    }


def _mesh(mesh: Mesh, group: str, textures: dict[Material, int]) -> Json:
    bones, weights = strongest(weight_table(mesh.bones, mesh.weights, int(mesh.bones.max(initial=len(HUMAN) - 1)) + 1))
    material = mesh.material
    return {
        "group": group,
        "positions": _floats(mesh.positions),
        "normals": _floats(mesh.normals),
        "uvs": _floats(mesh.uvs),
        "bones": _floats(bones),
        "weights": _floats(weights),
        "triangles": _packed(mesh.triangles, "<u4"),
        "colour": material.colour,
        "cutoff": 0 if material.alpha == "opaque" else material.alpha_cutoff,
        "texture": textures.setdefault(material, len(textures)) if material.colour_map else None,
        "channels": list(map(_channel, mesh.morphs)),
    }


def _channel(morph: Morph) -> Json:
    moved = np.flatnonzero(np.abs(morph.offsets).max(axis=1) > _STILL)
    return {"vertices": _packed(moved, "<u4"), "offsets": _floats(morph.offsets[moved])}


def _wires(wires: Wires, group: str) -> Json:
    first_slot = np.eye(GAME_INFLUENCES)[0]
    return {
        "group": group,
        "positions": _floats(wires.ends),
        "bones": _floats(np.outer(wires.bones, first_slot)),
        "weights": _floats(np.tile(first_slot, (len(wires.bones), 1))),
    }


def _image_address(material: Material) -> str:
    assert material.colour_map
    file = io.BytesIO()
    decode_texture(material.colour_map).save(file, "WEBP", quality=90, method=0, exact=True)
    return "data:image/webp;base64," + base64.b64encode(file.getvalue()).decode()


def _floats(values: NDArray[Any]) -> str:
    return _packed(values, "<f4")


def _packed(values: NDArray[Any], kind: str) -> str:
    return base64.b64encode(values.astype(kind).tobytes()).decode()
