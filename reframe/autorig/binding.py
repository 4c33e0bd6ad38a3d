"""Give a bare mesh a skeleton and weights, and check the result by posing it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from racekit_common import RacekitError
from reframe.autorig.bones import BONES, JOINTS, LIMBS, all_joints, figure_joints, skeleton_at
from reframe.autorig.pieces import Welded
from reframe.autorig.skin_weights import skin_weights
from reframe.autorig.stance import Stance, find_stance
from reframe.human_bones import reframe
from reframe.loose import without_specks
from reframe.pose_checks import check_poses
from rig import Body, by_mesh, with_weights
from rig.arrays import Bools, Floats, length
from rig.geometry import face_vectors
from rig.humanoid import Humanoid
from rig.names import named_kinds, names_carried

_OUTSIDE = 0.06  # of the height, from a joint to the solid
_SHORTEST_BONE = 0.01


@dataclass(frozen=True, eq=False)
class RigHints:
    """What the user knows, in the mesh's space."""

    up: Floats | None = None
    forward: Floats | None = None
    joints: Mapping[str, Floats] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class AutoRig:
    body: Body  # upright, facing forward and on the ground. With doubts, it may have no weights.
    humanoid: Humanoid
    turn: Floats  # (3, 3), from the mesh's space: its rows are the mesh's right, forward and up
    joints: dict[str, Floats]  # `JOINTS`, in the mesh's space
    doubts: dict[str, str]  # by "up", "forward", "legs", "arms" and "poses". A rig with any is not to be used.
    notes: tuple[str, ...] = ()


def rig_mesh(body: Body, hints: RigHints | None = None) -> AutoRig:
    hints = hints or RigHints()
    if not face_vectors(body.positions, body.triangles).any():
        raise RacekitError("its mesh has no surface.", "Export faces, not points or lines.")
    body = without_specks(body)
    skin = Welded.of(body)
    stance = find_stance(skin.positions, skin.triangles, skin.pieces, _props(body, skin), hints.up, hints.forward)
    main = figure_joints(stance.figure, {name: stance.standing(place) for name, place in hints.joints.items()})
    doubts = _standing_doubts(stance, hints) or _joint_doubts(stance, main)
    joints = all_joints(main, stance.solid)
    meshes = [mesh.transformed(stance.turn, -stance.turn @ stance.origin) for mesh in body.meshes]
    skeleton = skeleton_at(stance.height * np.array([*joints.values()]))
    humanoid = Humanoid({name: bone for bone, name in enumerate(BONES)}, BONES, np.eye(3))
    found = {name: stance.in_mesh(main[name]) for name in JOINTS}
    if doubts:
        return AutoRig(Body(skeleton, tuple(meshes)), humanoid, stance.turn, found, doubts)

    standing = replace(skin, positions=stance.standing(skin.positions), normals=skin.normals @ stance.turn.T)
    tables = by_mesh(skin_weights(stance.solid, joints, standing, stance.held)[skin.points], meshes)
    rigged = Body(
        skeleton, tuple(replace(with_weights(m, t), parented=False) for m, t in zip(meshes, tables, strict=True))
    )
    bare = Body(skeleton, tuple(replace(mesh, morphs=()) for mesh in rigged.meshes))
    notes = []
    for fault in check_poses(reframe(bare, humanoid).body):
        is_told = hints.forward is not None if fault.kind == "backward" else len(hints.joints) == len(JOINTS)
        if is_told or fault.kind in ("hand", "sweep") or (fault.kind == "torn" and not fault.is_error):
            notes.append(f"When it is posed, {fault.text}.")
        else:
            doubts.setdefault("forward" if fault.kind == "backward" else "poses", f"when it is posed, {fault.text}")
    return AutoRig(rigged, humanoid, stance.turn, found, doubts, tuple(notes))


def _props(body: Body, skin: Welded) -> Bools:
    """The points of pieces that are named as weapons and the like, unless they are most of the model."""
    named = [
        named_kinds(m.name) == ["prop"] or (names_carried(m.name) and not named_kinds(m.name)) for m in body.meshes
    ]
    is_named = np.repeat(named, [len(mesh.positions) for mesh in body.meshes])
    held = ~np.isin(skin.pieces, skin.pieces[skin.points[~is_named]])
    areas = length(face_vectors(skin.positions, skin.triangles))
    return held if areas[held[skin.triangles[:, 0]]].sum() < 0.6 * areas.sum() else np.zeros_like(held)


def _standing_doubts(stance: Stance, hints: RigHints) -> dict[str, str]:
    """A doubt about a pair of limbs lapses when the user gives their ends."""
    told = {
        f"{kind}s": all(name in hints.joints for side in "lr" for name in LIMBS[f"{side}_{kind}"][::2])
        for kind in ("leg", "arm")
    }
    return {part: why for part, why in stance.doubts.items() if not told.get(part)}


def _joint_doubts(stance: Stance, joints: Mapping[str, Floats]) -> dict[str, str]:
    doubts = {}
    for limb, names in LIMBS.items():
        part, places = f"{limb[2:]}s", np.array([joints[name] for name in names])
        for name, place in zip(names, places, strict=True):
            if length(stance.solid.points - place).min() > _OUTSIDE:
                doubts[part] = f"the joint {name} lies outside the mesh"
        if length(np.diff(places, axis=0)).min() < _SHORTEST_BONE:
            doubts[part] = f"two of the joints {', '.join(names)} lie in one place"
        if places[0, 0] * (1 if limb[0] == "r" else -1) <= 0:
            doubts[part] = f"the joint {names[0]} lies on the body's other side"
    if length(stance.solid.points - joints["head"]).min() > _OUTSIDE:
        doubts["poses"] = "the joint head lies outside the mesh"
    return doubts
