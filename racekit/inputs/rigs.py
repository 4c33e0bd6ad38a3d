"""Clips and skeletons out of packages."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from racekit_common import RacekitError
from retarget import RetargetRig, game_rig, model_rig
from rig import Body, Clip, Mesh, Skeleton, Take
from rig.human import HUMAN, has_human_bones
from rig.humanoid import find_humanoid
from rig.rotations import degrees_between
from tpactool import (
    NO_GUID,
    AssetIndex,
    Entry,
    Guid,
    choose_skeleton,
    has_keys,
    kinds,
    read_body,
    read_clip,
    read_master,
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
        raise RacekitError(f"{path} contains no animations.", "See what it contains with: racekit tpac list")
    for owner, entries in owned.items():
        try:
            rig, fault = _owner_rig(index, owner), None
        except RacekitError as error:
            rig, fault = game_rig(), error
        yield rig, [Take(_short(e.name), partial(_load, index, e, rig.skeleton, fault)) for e in entries]


def package_rig(path: Path, name: str | None) -> tuple[RetargetRig, str]:
    """A package's skeleton, with its name."""
    index = AssetIndex(read_table(path))
    entry = choose_skeleton(index, name, path)
    try:
        return _skeleton_rig(index, entry), entry.name
    except RacekitError as error:
        raise RacekitError(f'{path}, skeleton "{entry.name}": {error.cause}', error.remedy) from error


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
    body = Body(skeleton, _skin(index, entry.name, skeleton) if has_human_bones(skeleton) else ())
    return replace(model_rig(body, find_humanoid(body)), stands_on_zero=True)


def _skin(index: AssetIndex, name: str, skeleton: Skeleton) -> tuple[Mesh, ...]:
    """The mesh that has the skeleton's feet, where names show which that is. It tells where the soles are."""
    race = name.removesuffix("skeleton")
    parts = (read_body(index, skeleton, [race + part]) for part in ("body", "feet") if race not in ("", name))
    return next((body.meshes for body in parts if body.weights[:, _FEET].sum(axis=1).max(initial=0) > 0.5), ())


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
        raise RacekitError(f"{item} has no keys.", "Name the package of the clips that use it: they have their own.")
    at_rest = np.median(degrees_between(clip.rotations[0], skeleton.rotations)) < _REST_FRAME_DEGREES
    if at_rest and len(clip) > 1 and np.allclose(clip.origins[0], skeleton.origins):
        return replace(clip, rotations=clip.rotations[1:], origins=clip.origins[1:])
    return clip
