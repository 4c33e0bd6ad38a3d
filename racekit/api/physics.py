"""Fill the physics of a skeleton that the Modding Kit imported."""

import math
import os
from dataclasses import dataclass
from pathlib import Path

from physics import (
    Coverage,
    fit_or_transfer,
    lies_on_its_bones,
    measure_coverage,
    on_skeleton,
    require_human_bones,
    require_upright,
)
from race_xml import find_game, refuse_while_running
from racekit.native import find_donor
from racekit_common import RacekitError, file_errors, locked, require_replaceable
from rig import Body, Physics, Skeleton
from rig.formats import read_model
from rig.human import HUMAN
from rig.names import plain_bone_name
from tpactool import (
    AssetIndex,
    choose_skeleton,
    kinds,
    read_body,
    read_item,
    read_package,
    read_physics,
    read_skeleton,
    read_table,
    require_sound,
    save_package,
    with_physics,
)

_AnyPath = str | os.PathLike[str]


@dataclass(frozen=True)
class FittedBone:
    """Radii are in metres, as written. None means no capsule."""

    bone: str
    hit_zone: str
    hit_radius: float | None
    ragdoll_radius: float | None


@dataclass(frozen=True)
class PhysicsReport:
    skeleton: str
    donor: str
    meshes: tuple[str, ...]  # those that the capsules were fitted to
    before: Coverage
    after: Coverage
    bones: tuple[FittedBone, ...]
    joints: int
    written: Path | None  # None after a dry run
    backup: Path | None
    notes: tuple[str, ...]


@file_errors()
def fill_physics(
    package: _AnyPath,
    body: _AnyPath | None = None,
    *,
    donor: _AnyPath | None = None,
    game: _AnyPath | None = None,
    output: _AnyPath | None = None,
    skeleton: str | None = None,
    agent_scale: float = 1.0,
    dry_run: bool = False,
    force: bool = False,
) -> PhysicsReport:
    """Set a skeleton's usage, transfer the human's bodies and joints onto it, and fit its capsules to the skin.

    The skin is the model file `body`, else the package's own meshes. With no `output` the package is changed in
    place, and a backup kept. `agent_scale` is the race's size in the game over its size in the package.
    """
    if not (math.isfinite(agent_scale) and agent_scale > 0):
        raise RacekitError(f"The scale {agent_scale} is not a size.", "Give a number above 0, such as 1.5.")
    path, target = Path(package), None if output is None else Path(output)
    if target:
        require_replaceable(target, force, inputs=[Path(name) for name in (package, body, donor) if name])
    with locked(path, target or path):
        require_sound(path)
        index = AssetIndex(read_table(path))
        item = read_item(choose_skeleton(index, skeleton, path))
        bones = read_skeleton(item)
        require_human_bones(bones, f"Skeleton {item.name}")
        require_upright(bones, f"Skeleton {item.name}")
        skinned = _own_body(path, index, bones) if body is None else _model_body(Path(body), bones)
        install = None if donor else find_game(None if game is None else Path(game))
        source = find_donor(Path(donor) if donor else None, install.folder if install else None)

        fitted, bare = fit_or_transfer(skinned, source, agent_scale)
        old = read_physics(item).bones[: len(bones)] if item.segment(kinds.SKELETON_PHYSICS) else ()
        before = measure_coverage(skinned, Physics(old, ()), agent_scale)
        saved = None
        if not dry_run:
            saved = save_package(
                path,
                read_package(path).with_items([with_physics(item, fitted.physics)]),
                refuse_while_running,
                target,
                force,
            )
    return PhysicsReport(
        skeleton=item.name,
        donor=source.source,
        meshes=tuple(dict.fromkeys(mesh.name for mesh in skinned.meshes)),
        before=before,
        after=fitted.coverage,
        bones=tuple(
            FittedBone(b.bone, b.body_part, b.hit.radius if b.hit else None, b.ragdoll.radius if b.ragdoll else None)
            for b in fitted.physics.bones
        ),
        joints=len(fitted.physics.joints),
        written=saved.path if saved else None,
        backup=saved.backup if saved else None,
        notes=_notes(bones, bare),
    )


def _model_body(path: Path, skeleton: Skeleton) -> Body:
    body = read_model(path).body
    meshes = tuple(mesh for mesh in body.meshes if mesh.weights.any())
    if not meshes:
        raise RacekitError(f"{path} has no weighted mesh.", "Export the body's meshes together with their armature.")
    body = on_skeleton(Body(body.skeleton, meshes), skeleton, str(path))
    if not lies_on_its_bones(body):
        raise RacekitError(
            f"{path}: its mesh does not fit its own bones.",
            "Apply the transforms of the meshes and the armature, and export it in its rest pose.",
        )
    return body


def _own_body(path: Path, index: AssetIndex, skeleton: Skeleton) -> Body:
    """The package's skinned meshes at full detail. They name no skeleton, so each is checked to lie on this one."""
    found = read_body(index, skeleton, (entry.name for entry in index.of_kind(kinds.METAMESH)))
    meshes = [mesh for mesh in found.meshes if mesh.weights.any()]
    body = Body(skeleton, tuple(meshes))
    if not lies_on_its_bones(body):
        lack = "meshes do not fit its skeleton" if meshes else "skeleton comes with no skinned mesh"
        raise RacekitError(f"{path}: its {lack}.", "Name the body's FBX or glTF with --body.")
    return body


def _notes(skeleton: Skeleton, bare: list[str]) -> tuple[str, ...]:
    notes = []
    if bare:
        notes.append(
            f"No vertices follow {', '.join(bare)}, so the donor's capsules are only scaled there."
            " To fit them, give --body a file with all of the body's parts."
        )
    if tuple(map(plain_bone_name, skeleton.names[: len(HUMAN)])) != HUMAN.names:
        notes.append(
            "Its first 28 bones are not the human's in the human's order, so human clips would move the wrong bones."
            " `racekit reframe` writes a rig that has them."
        )
    return tuple(notes)
