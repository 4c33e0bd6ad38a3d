"""Add face or hand channels to a model file, and count those of a model or a package."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from morphs import CHANNELS, Role
from morphs.model_keys import (
    ChannelCheck,
    ChannelsAdded,
    CountedMesh,
    ModelFile,
    Region,
    Shapes,
    find_hands,
    find_head,
    find_rig,
    is_in_order,
    read_model_file,
    require_room,
    still_shapes,
    write_channels,
)
from racekit_common import RacekitError, file_errors, locked, quoted, require_replaceable

if TYPE_CHECKING:
    from tpactool import AssetIndex

PathLike = str | os.PathLike[str]


@file_errors()
def add_face_channels(
    model: PathLike,
    output: PathLike | None = None,
    *,
    meshes: str | Sequence[str] = (),
    unchanged: bool = False,
    replace_keys: bool = False,
    shape_keys: Mapping[str, str] | None = None,
    donor: PathLike | None = None,
    bones: Mapping[str, str] | None = None,
    game: PathLike | None = None,
    force: bool = False,
) -> ChannelsAdded:
    """Write a copy of an FBX or glTF whose head has the game's 101 channels as shape keys, all at 0.

    `unchanged` adds channels that move nothing. `shape_keys` maps a channel's name to one of the model's keys.
    The model's own keys are kept, unless `replace_keys` leaves only the channels that are made from them.
    """
    _refuse_sources(unchanged, donor or shape_keys)
    with locked(Path(output or model)):  # The output may be the model.
        file, target, head = _open("face", model, output, meshes, bones, replace_keys, force)
        shapes = still_shapes("face")
        if not unchanged and (replace_keys or _lacks_keys(head, "face")):
            shapes = _face_shapes(file, head, shape_keys or {}, _path(donor), game, replace_keys)
        return write_channels(file, head, "face", shapes, target, replace_keys=replace_keys, force=force)


@file_errors()
def add_hand_channels(
    model: PathLike,
    output: PathLike | None = None,
    *,
    meshes: str | Sequence[str] = (),
    unchanged: bool = False,
    replace_keys: bool = False,
    donor: PathLike | None = None,
    bones: Mapping[str, str] | None = None,
    game: PathLike | None = None,
    force: bool = False,
) -> ChannelsAdded:
    """Write a copy of an FBX or glTF whose hands have the game's 26 channels as their first shape keys, all at 0."""
    _refuse_sources(unchanged, donor)
    with locked(Path(output or model)):  # The output may be the model.
        file, target, hands = _open("hands", model, output, meshes, bones, replace_keys, force)
        shapes = still_shapes("hands")
        if not unchanged and (replace_keys or _lacks_keys(hands, "hands")):
            shapes = _hand_shapes(file, hands, _path(donor), game)
        return write_channels(file, hands, "hands", shapes, target, replace_keys=replace_keys, force=force)


@file_errors()
def check_channels(paths: PathLike | Iterable[PathLike]) -> ChannelCheck:
    """Count the channels of the heads and hands in model files, in packages, or in a folder's packages."""
    from morphs.model_keys import count_in_model, count_in_package
    from tpactool import find_packages

    meshes: list[CountedMesh] = []
    notes = []
    for path in map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths):
        if path.is_dir() or path.suffix.lower() in (".tpac", ".rdc"):
            found = [mesh for package in find_packages(path) for mesh in count_in_package(package)]
        else:
            found = list(count_in_model(read_model_file(path)))
        if not any(mesh.role for mesh in found):
            notes.append(f"{path} has no head and no hands that need channels.")
        meshes += found
    passed = all(fault.severity != "error" for mesh in meshes for fault in mesh.faults)
    return ChannelCheck(tuple(meshes), tuple(notes), passed)


def _open(
    role: Role,
    model: PathLike,
    output: PathLike | None,
    meshes: str | Sequence[str],
    bones: Mapping[str, str] | None,
    replace_keys: bool,
    force: bool,
) -> tuple[ModelFile, Path, Region]:
    path = Path(model)
    if path.suffix.lower() == ".tpac":
        raise RacekitError(f"{path} is a package.", "Name the FBX that it was imported from, and import the result.")
    file = read_model_file(path, [meshes] if isinstance(meshes, str) else meshes)
    target = path.with_stem(f"{path.stem}_{role}") if output is None else Path(output)
    if target.suffix.lower() != path.suffix.lower():
        raise RacekitError(
            f"{target} would not be of the same kind as {path.name}, and the file is edited, not converted.",
            f'End the name in "{path.suffix}". For an FBX of a whole rig, run `racekit reframe` first.',
        )
    require_replaceable(target, force, lambda _: True, [path])  # The rest is judged once its content is known.
    humanoid = find_rig(file, bones or {})
    region = (find_head if role == "face" else find_hands)(file, humanoid)
    if not region.objects:
        part = "head" if role == "face" else "hands"
        reason = (
            f"too little of the bare body follows the bones of the {part}"
            if humanoid
            else "it has no humanoid skeleton"
        )
        raise RacekitError(
            f"{path} has no {part}: {reason}, and no mesh is named so.",
            f"Name the mesh with --mesh NAME. It has {quoted([one.name for one in file.objects], 12)}.",
        )
    if not replace_keys:
        require_room(file, region, role)
    return file, target, region


def _refuse_sources(unchanged: bool, source: object) -> None:
    if unchanged and source:
        raise RacekitError("Unchanged channels take nothing from a donor or a key.", "Leave out --unchanged.")


def _lacks_keys(region: Region, role: Role) -> bool:
    return any(len(one.keys) < len(CHANNELS[role]) or not is_in_order(one, role) for one in region.objects)


def _face_shapes(
    file: ModelFile, head: Region, keys: Mapping[str, str], donor: Path | None, game: PathLike | None, replacing: bool
) -> Shapes:
    """The parts of a head must move together, so where one already has the game's frames, the others go by it."""
    from morphs.model_keys import face_shapes, following
    from racekit.native import head_donor

    parts = [one for one in file.shown if head.vertices[one.rows].any()]
    face = max(parts, key=lambda one: float(file.areas[one.rows] @ head.vertices[one.rows]))
    keyed = [one for one in parts if is_in_order(one, "face") and not (replacing and one in head.objects)]
    if keyed and face not in keyed:
        note = f'"{keyed[0].name}" has its channels and would not follow new shapes, so those added move nothing.'
        return replace(still_shapes("face"), notes=(note,))
    shapes = face_shapes(file, head, keys, head_donor(donor, None if donor else _game_assets(game)))
    if not keyed:
        return shapes
    return following(file, shapes, face, [one for one in parts if one is not face])


def _path(path: PathLike | None) -> Path | None:
    return None if path is None else Path(path)


def _game_assets(game: PathLike | None) -> "AssetIndex | None":
    from race_xml import game_modules
    from tpactool import AssetIndex

    modules = game_modules(game)
    return AssetIndex.of_modules(modules) if modules else None


def _hand_shapes(file: ModelFile, hands: Region, donor: Path | None, game: PathLike | None) -> Shapes:
    from morphs.model_keys import hand_shapes
    from racekit.native import hand_donor
    from reframe import reframe

    borrowed = hand_donor(donor, None if donor else _game_assets(game))
    if hands.humanoid is None:
        raise RacekitError(
            f"{file.path}: the hands follow no hand bones of a whole skeleton, so their wrists and grips are unknown.",
            "Export them skinned to the body's armature, or pass --unchanged for channels that move nothing.",
        )
    return hand_shapes(file, hands, hands.humanoid, reframe(file.body, hands.humanoid).hands, borrowed)
