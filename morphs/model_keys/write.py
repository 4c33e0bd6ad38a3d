"""Write a role's channels into a model file, around the keys that it has."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from morphs.model_keys.find import ModelFile, ModelObject, Region
from morphs.model_keys.order import Frames, Shapes, is_in_order, own_frames
from morphs.model_keys.reports import Channel, ChannelsAdded, KeyedMesh
from morphs.names import CHANNELS, HAND_CHANNELS, WORKING_COUNTS, Role
from racekit_common import RacekitError, backup_notes, is_same_file, quoted, replace_file
from rig.arrays import length
from rig.formats import KeyList, require_edited_by_us, with_key_lists

_NOTICEABLE = 1e-6  # metres
_SPLIT = "In your modelling program, make the head and the hands separate objects, and run this on the new file."


def require_room(file: ModelFile, region: Region, role: Role) -> None:
    count = len(CHANNELS["face"])
    for one in region.objects:
        subject, keys = f'{file.path}: "{one.name}"', len(one.keys)
        if role == "face" and keys > count:
            raise RacekitError(
                f"{subject} has {keys} shape keys, and a head needs {count}, the Basis not counted.",
                "Delete those that the game does not need, or pass --replace-keys to make the channels from them.",
            )
        has_other = set(HAND_CHANNELS) <= set(one.key_names) if role == "face" else keys >= WORKING_COUNTS["face"][0]
        if has_other:
            other = "hand" if role == "face" else "face"
            raise RacekitError(
                f"{subject} has {keys} shape keys that are {other} channels, and one mesh can't have both kinds.",
                _SPLIT,
            )


def write_channels(
    file: ModelFile, region: Region, role: Role, shapes: Shapes, target: Path, *, replace_keys: bool, force: bool
) -> ChannelsAdded:
    objects = region.objects
    frames = {one: Frames() for one in objects} if replace_keys else own_frames(file, objects, role, shapes)
    holders = {one.shape.geometry: one for one in reversed(objects)}
    lists = {geometry: _key_list(file, one, role, shapes, frames[one]) for geometry, one in holders.items()}
    meshes = tuple(_keyed_mesh(one, lists[one.shape.geometry]) for one in objects)
    if any(mesh.left_out for mesh in meshes) and not replace_keys and is_same_file(target, file.path):
        raise RacekitError(
            f"{file.path} has more keys of its own than there are spare frames, and would lose some.",
            "Write to another file, or pass --replace-keys.",
        )
    content = with_key_lists(file.path, lists, target.parent)
    if not force:
        require_edited_by_us(target, content)
    backup = replace_file(target, content)
    channels = tuple(_moving(file, role, shapes, frames))
    notes = [*shapes.notes, *_object_notes(file, region, role), *_key_notes(role, shapes, frames, meshes, replace_keys)]
    if any(channel.key_range for channel in channels):
        notes.append(
            "Give the skin's deform keys the ranges above as key_min and key_max. Many of Native's are off centre, "
            "and with those the middle of a slider is not the face as modelled."
        )
    return ChannelsAdded(target, meshes, channels, (*notes, *backup_notes([backup])))


def _key_list(file: ModelFile, one: ModelObject, role: Role, shapes: Shapes, own: Frames) -> KeyList:
    new = file.stored_keys(one.shape.geometry, CHANNELS[role], shapes.rows, shapes.offsets)
    kept_after = [own[frame] for frame in sorted(own) if frame >= len(new)]
    return [*(own.get(frame, key) for frame, key in enumerate(new)), *kept_after]


def _keyed_mesh(one: ModelObject, keys: KeyList) -> KeyedMesh:
    left_out = tuple(name for number, name in enumerate(one.key_names) if number not in keys)
    return KeyedMesh(one.name, len(keys), len(keys) - len(one.keys) + len(left_out), left_out)


def _moving(file: ModelFile, role: Role, shapes: Shapes, frames: Mapping[ModelObject, Frames]) -> Iterator[Channel]:
    for frame, name in enumerate(CHANNELS[role]):
        kept = {one: own[frame] for one, own in frames.items() if frame in own}
        made = file.vertices_of(one for one in frames if one not in kept)[shapes.rows]
        reach = {
            f'shape key "{one.key_names[number]}"': float(length(file.key_offsets(one, number)).max())
            for one, number in kept.items()
            if one.keys_move[number]
        }
        most = float(length(shapes.offsets[frame]).max(initial=0, where=made))
        if reach or most > _NOTICEABLE:
            source = next(iter(reach), shapes.sources[frame] or "")
            yield Channel(
                frame, name, source, round(1000 * max([most, *reach.values()]), 2), shapes.key_ranges.get(name)
            )


def _object_notes(file: ModelFile, region: Region, role: Role) -> Iterator[str]:
    geometries = [one.shape.geometry for one in file.shown]
    for one in region.objects:
        if role == "face" and np.average(region.vertices[one.rows], weights=file.areas[one.rows] + 1e-12) < 0.5:
            yield f'"{one.name}" has more than the head, and only that moves. A skin needs it as a mesh of its own.'
        if geometries.count(one.shape.geometry) > 1:
            yield f'"{one.name}" shares its mesh data, so its keys suit it only in part. Give it its own copy.'
        if not one.is_finest:
            yield f'"{one.name}" is a lower level of detail, and the game needs channels only on the first.'


def _key_notes(
    role: Role, shapes: Shapes, frames: Mapping[ModelObject, Frames], meshes: Sequence[KeyedMesh], replaced: bool
) -> Iterator[str]:
    names = CHANNELS[role]
    for (one, own), mesh in zip(frames.items(), meshes, strict=True):
        subject = f'"{one.name}"'
        if own and is_in_order(one, role):
            none_move = "" if any(one.keys_move) else " None of them moves."
            yield (
                f"{subject} has {len(own)} keys that are taken to be the game's, in order, and kept.{none_move} "
                "To make them again, pass --replace-keys."
            )
        elif later := [one.key_names[number] for frame, number in own.items() if frame >= len(names)]:
            yield f"{subject} keeps {quoted(later, 12)} after its {len(names)} channels, where no clip plays them."
        elif own:
            places = (f'"{one.key_names[own[n]]}" {n} ({names[n]})' for n in sorted(own))
            yield (
                f"{subject} keeps its own keys, and the game plays each as the frame that it now is: "
                f"{', '.join(places)}. To keep only the channels made from them, pass --replace-keys."
            )
        if mesh.left_out:
            reason = "as asked" if replaced else "for want of spare frames"
            yield f"Left out of {subject} {reason}: {quoted(mesh.left_out, len(mesh.left_out))}."
        if own and one.keys_on:
            yield f"{subject} was saved with {one.keys_on} of its keys turned on. They are now at 0."
    if unused := [name for name in shapes.unused_keys if any(name in one.key_names for one in frames)]:
        yield f"No channel is made from {quoted(unused, 12)}. To use one: --key CHANNEL=KEY"
