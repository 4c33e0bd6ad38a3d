"""Real rigged bodies, and what their artists and Blender made of them, to judge automatic rigs by."""

import csv
import pickle
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from reframe.human_bones import reframe
from rig.arrays import UP, Floats, unit
from rig.body import Body
from rig.formats.files import read_model, write_model
from rig.geometry.closest import point_tree
from rig.human import HUMAN, SIDES, arm, leg
from rig.humanoid.bone_map import recognise
from rig.mesh import Material, by_mesh, with_weights
from rig.rotations import aiming_turns
from rig.skeleton import Pose
from rig.skinning import posed

JOINTS = [*(name for side in SIDES for name in (*leg(side)[:3], *arm(side))), "head"]
_KEY_COLUMNS = [
    *(f"{s}_{part}" for s in SIDES for part in ("thigh", "calf", "foot", "upperarm", "forearm", "hand")),
    "head",
]
# The bodies of rigs/, which has no key. Their bones have plain names.
_RIGS = (
    *("Witch.glb", "CesiumMan.glb", "Orc.gltf", "Goblin_Male.gltf", "Skeleton.fbx", "KnightCharacter.fbx"),
    *("cryptovoxels.vrm", "arnaud.fbx", "maya_kenney_character_7700_binary.fbx", "human-female.glb"),
    *("human-zombie.glb", "human-sintel.glb", "human-bunny.glb", "human-male.glb", "mannequiny-0.3.0.glb"),
    "Male_Adult_01.fbx",
)


@dataclass(frozen=True, eq=False)
class Artist:
    body: Body  # on the human's bones, at the artist's joints and with the artist's weights
    blender: Floats | None  # Blender's weights (vertices, 28) on those joints

    @property
    def is_human(self) -> bool:
        """Whether it has a person's legs, head and shoulders."""
        heights = self.body.positions @ UP
        joints = (self.body.skeleton.rest.positions - heights.min() * UP) / np.ptp(heights)
        hip, shoulder, head = joints[HUMAN.indices(["l_thigh", "l_upperarm_twist", "head"])]
        return bool(
            0.45 < hip[2] < 0.62
            and head[2] > 0.8
            and abs(shoulder[0] - head[0]) < 0.14
            and abs(head[1] - hip[1]) < 0.15
        )


def listed(data: Path) -> tuple[dict[str, tuple[Path, dict[str, str]]], list[Path]]:
    """By name, each biped's file and the key's bones. Then the files of things that are no bipeds."""
    with (data / "bodies/KEY.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    bipeds = {Path(name).stem: (next(data.glob(f"rigs/*/{name}")), {}) for name in _RIGS}
    for row in rows:
        if row["kind"] == "body" and row["l_calf"] != "-":  # A limb of one bone has no joints to compare.
            cells = {role: row[column] for role, column in zip(JOINTS, _KEY_COLUMNS, strict=True)}
            bones = {role: cell.split("|")[0] for role, cell in cells.items() if not cell.endswith("|-")}
            bipeds[Path(row["file"]).stem] = (data / "bodies" / row["file"], bones)
    others = [
        data / "bodies" / row["file"]
        for row in rows
        if row["kind"] == "animal" or ("wings" in row["traits"] and row["kind"] == "other")
    ]
    return dict(sorted(bipeds.items(), key=lambda item: item[0].lower())), others


def artist(path: Path, bones: dict[str, str], cache: Path, blender: list[str] | None) -> Artist:
    """`blender` is a command that takes a rigged file and the name of its copy with automatic weights."""
    kept = cache / f"{path.stem}.pickle"
    if kept.exists() and ((found := pickle.loads(kept.read_bytes())).blender is not None or not blender):
        return found
    model = read_model(path, keep_shape_keys=False)
    reframed = reframe(model.body, recognise(model, path, bones))
    table = None
    if blender:
        source, before, after = _plain(reframed.source), cache / f"{path.stem}.glb", cache / f"{path.stem}.auto.glb"
        write_model(before, source)
        subprocess.run([*blender, before, after], check=True, capture_output=True)
        bound = read_model(after).body
        own = np.zeros((len(bound.positions), len(source.skeleton)))
        for bone, name in enumerate(bound.skeleton.names):  # What it left bare stays with the hips.
            place = source.skeleton.index(name) if name in source.skeleton.names else reframed.humanoid.roles["pelvis"]
            own[:, place] += bound.weights[:, bone]
        own = own[point_tree(bound.positions).query(source.positions)[1]]
        meshes = map(with_weights, source.meshes, by_mesh(own, source.meshes))
        table = _folded(Body(source.skeleton, tuple(meshes)), reframed)
    found = Artist(_plain(reframed.body), table)
    kept.write_bytes(pickle.dumps(found))
    return found


def _folded(source: Body, reframed) -> Floats:
    from reframe.weights import shared_weights
    from rig.humanoid import SkinRegions, own_joints

    skin = SkinRegions.of(source, reframed.humanoid)
    return shared_weights(
        skin, reframed.body.skeleton.rest.positions, own_joints(source.skeleton, reframed.humanoid, skin)
    )


def _plain(body: Body) -> Body:
    meshes = (
        replace(m, material=Material(m.material.name), colours=None, parented=False, kind=None) for m in body.meshes
    )
    return Body(body.skeleton, tuple(meshes))


def with_arms_lowered(body: Body, degrees: float) -> Body:
    """With each wrist this far below its shoulder."""
    skeleton = body.skeleton
    axes, positions = skeleton.rest.axes.copy(), skeleton.rest.positions.copy()
    for side, sign in zip(SIDES, (-1, 1), strict=True):
        shoulder, _, wrist = skeleton.indices(arm(side))
        goal = np.array([sign * np.cos(np.radians(degrees)), 0, -np.sin(np.radians(degrees))])
        turn, below = (
            aiming_turns(unit(positions[[wrist]] - positions[shoulder]), goal[None])[0],
            skeleton.subtree(shoulder),
        )
        axes[below] = turn @ axes[below]
        positions[below] = (positions[below] - positions[shoulder]) @ turn.T + positions[shoulder]
    return posed(body, Pose(axes, positions))
