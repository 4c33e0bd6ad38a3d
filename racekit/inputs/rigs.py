"""Clips and skeletons out of packages."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from racekit_common import RacekitError, did_you_mean
from retarget import RetargetRig, game_rig, model_rig
from rig import Body, Clip, Mesh, Skeleton, Take
from rig.human import HUMAN
from rig.humanoid import find_humanoid
from rig.rotations import degrees_between
from tpactool import (
    NO_GUID,
    AssetIndex,
    Entry,
    Guid,
    has_keys,
    kinds,
    read_clip,
    read_master,
    read_meshes,
    read_skeleton,
    read_table,
)
from tpactool.formats import ClipRecord, MasterRecord

_REST_FRAME_DEGREES = 5.0  # the median over the bones; the Kit's real rest frames are up to 3° off
_FEET = HUMAN.indices(["l_foot", "r_foot"])


def package_takes(path: Path) -> Iterator[tuple[RetargetRig, list[Take]]]:
    """Its masters, and its clips whose masters are elsewhere, by the rig that they are for."""
    index = AssetIndex(read_table(path))
    owned: dict[Guid, list[Entry]] = {}
    for entry in index.of_kind(kinds.MASTER):
        owner = MasterRecord.of(index.load(entry)).skeleton
        owned.setdefault(kinds.HUMAN_SKELETON if owner == NO_GUID else owner, []).append(entry)
    for entry in index.of_kind(kinds.CLIP):
        if _master_is_elsewhere(index, entry):
            owned.setdefault(kinds.HUMAN_SKELETON, []).append(entry)
    if not owned:
        raise RacekitError(f"{path} holds no animations.", "See what it holds with: racekit tpac list")
    for owner, entries in owned.items():
        try:
            rig, fault = _owner_rig(index, owner), None
        except RacekitError as error:
            rig, fault = game_rig(), error
        yield rig, [Take(_short(e.name), partial(_load, index, e, rig.skeleton, fault)) for e in entries]


def package_rig(path: Path, name: str | None) -> tuple[RetargetRig, str]:
    """A package's skeleton, with its name."""
    index = AssetIndex(read_table(path))
    skeletons = {entry.name: entry for entry in index.of_kind(kinds.SKELETON)}
    if not skeletons:
        raise RacekitError(f"{path} holds no skeleton.", "Name the package that has the race's skeleton.")
    used = [found for found in skeletons if not found.endswith("_notused")] or list(skeletons)
    if name is None and len(used) == 1:
        name = used[0]
    if name not in skeletons:
        raise RacekitError(
            f'{path} has no skeleton "{name}".' if name else f"{path} holds {len(used)} skeletons.",
            f"{did_you_mean(name or '', skeletons)}Choose one with --skeleton: {', '.join(used)}.",
        )
    try:
        return _skeleton_rig(index, skeletons[name]), name
    except RacekitError as error:
        raise RacekitError(f'{path}, skeleton "{name}": {error.cause}', error.remedy) from error


def _master_is_elsewhere(index: AssetIndex, clip: Entry) -> bool:
    try:
        return index.by_guid(ClipRecord.of(index.load(clip)).master) is None
    except RacekitError:
        return True  # and loading it says why


def _owner_rig(index: AssetIndex, owner: Guid) -> RetargetRig:
    if owner == kinds.HUMAN_SKELETON:
        return game_rig()
    if entry := index.by_guid(owner):
        try:
            return _skeleton_rig(index, entry)
        except RacekitError as error:
            raise RacekitError(f'the skeleton "{entry.name}", which is no humanoid.', "Leave it out.") from error
    raise RacekitError("a skeleton that is neither the human's nor in that package.", "Name its FBX in its place.")


def _skeleton_rig(index: AssetIndex, entry: Entry) -> RetargetRig:
    skeleton = read_skeleton(index.load(entry))
    body = Body(skeleton, _skin(index, entry.name) if skeleton.names == HUMAN.names else ())
    return replace(model_rig(body, find_humanoid(body)), stands_on_zero=True)


def _skin(index: AssetIndex, skeleton: str) -> tuple[Mesh, ...]:
    """The mesh that has the skeleton's feet, where names show which that is. It tells where the soles are."""
    race = skeleton.removesuffix("skeleton")
    for entry in index.of_kind(kinds.METAMESH) if race not in ("", skeleton) else ():
        if entry.name.removeprefix(race) in ("body", "feet") and entry.name.startswith(race):
            meshes = tuple(part.mesh for part in read_meshes(index.load(entry), lod=0))
            if any(mesh.weight_on(_FEET).max(initial=0) > 0.5 for mesh in meshes):
                return meshes
    return ()


def _short(name: str) -> str:
    """The Kit puts the armature's name before the take's."""
    return name.rpartition("|")[2] or name


def _load(index: AssetIndex, entry: Entry, skeleton: Skeleton, fault: RacekitError | None) -> Clip:
    item = index.load(entry)
    if fault:
        raise RacekitError(f"{item} is for {fault.cause}", fault.remedy)
    if entry.kind == kinds.CLIP:
        return replace(read_clip(item, skeleton), fps=Clip.fps)
    clip = read_master(item, skeleton)
    if not has_keys(clip, skeleton):
        raise RacekitError(f"{item} has no keys.", "Name the package of the clips that use it: they hold their own.")
    at_rest = np.median(degrees_between(clip.rotations[0], skeleton.rotations)) < _REST_FRAME_DEGREES
    if at_rest and len(clip) > 1 and np.allclose(clip.origins[0], skeleton.origins):
        return replace(clip, rotations=clip.rotations[1:], origins=clip.origins[1:])
    return clip
