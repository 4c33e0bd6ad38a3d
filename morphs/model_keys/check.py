"""Count the channels of heads and hands, in a model file or in a package."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from morphs.model_keys.find import ModelFile, ModelObject, find_hands, find_head, find_rig
from morphs.model_keys.order import CHANNELS, WORKING_COUNTS
from morphs.model_keys.reports import ChannelFault, CountedMesh, Role
from rig.names import names_hands, names_head
from tpactool import Item, kinds, read_edit_data, read_item, read_table
from tpactool.formats import MeshRecord, MetameshRecord

_PLACEHOLDER_POSITIONS = 8
_COARSER = ChannelFault("warning", "It is a lower level of detail, where channels only take memory.", "Delete them.")


def count_in_model(file: ModelFile) -> Iterator[CountedMesh]:
    humanoid = find_rig(file, {})
    head, hands = find_head(file, humanoid).objects, find_hands(file, humanoid).objects
    for one in file.objects:
        role = _role(one, one in head, one in hands) if one in file.shown else None
        faults = list(_count_faults(role, len(one.keys)))
        if one.keys and not one.is_finest:
            faults.append(_COARSER)
        if role and one.keys_on:
            message = f"{one.keys_on} of its keys are turned on, and the Kit may import them applied."
            faults.append(ChannelFault("warning", message, f"`racekit morphs {role}` sets them to 0."))
        if role or one.keys:
            yield CountedMesh(file.path, one.name, role, len(one.keys), sum(one.keys_move), tuple(faults))


def _role(one: ModelObject, is_head: bool, is_hands: bool) -> Role | None:
    """A whole body is taken for its head, unless it has the hands' channels."""
    has_poses = len(one.keys) in WORKING_COUNTS["hands"] or tuple(one.key_names[:26]) == CHANNELS["hands"]
    if is_hands and (has_poses or not is_head):
        return "hands"
    return "face" if is_head else _role_by_count(len(one.keys))


def _role_by_count(count: int) -> Role | None:
    return "face" if count >= WORKING_COUNTS["face"][0] else "hands" if count in WORKING_COUNTS["hands"] else None


def _count_faults(role: Role | None, count: int) -> Iterator[ChannelFault]:
    if role is None or count == (wanted := len(CHANNELS[role])):
        return
    found, add = f"It has {count or 'no'} channels", f"Run `racekit morphs {role}` on the model file, and import that."
    if role == "hands":
        if count < wanted:
            yield ChannelFault("warning", f"{found} of {wanted}, so its fingers will not close on a weapon.", add)
    elif count > wanted:
        fix = "Delete the others. A key that only copies the Basis counts too."
        yield ChannelFault("error", f"{found}, and a head holds {wanted}.", fix)
    elif count in WORKING_COUNTS["face"]:
        yield ChannelFault("warning", f"{found} of {wanted}. If the first moves, each plays one frame early.", add)
    else:
        yield ChannelFault("error", f"{found} of {wanted}, which crashes the game if its skin has deform keys.", add)


def count_in_package(path: Path) -> Iterator[CountedMesh]:
    for item in (read_item(entry) for entry in read_table(path) if entry.kind == kinds.METAMESH):
        records = MetameshRecord.of(item).meshes
        role = _package_role(item.name, [record for record in records if record.lod == 0])
        for record in records:
            if record.frame_count or (role and record.lod == 0):
                yield _counted_part(path, item, record, None if record.lod else role)


def _package_role(name: str, parts: list[MeshRecord]) -> Role | None:
    if by_count := _role_by_count(max((part.frame_count for part in parts), default=0)):
        return by_count
    if sum(part.position_count for part in parts) <= _PLACEHOLDER_POSITIONS:
        return None  # A whole-body race hides these in the slots that it does not use.
    skinned = any(part.skin_count for part in parts)
    if any(tag.startswith("face_") for part in parts for tag in part.tags) or (skinned and names_head(name)):
        return "face"
    return "hands" if skinned and names_hands(name) else None


def _counted_part(path: Path, item: Item, record: MeshRecord, role: Role | None) -> CountedMesh:
    data = read_edit_data(item, record)
    faults = [_COARSER] if record.lod else list(_count_faults(role, len(data.frames)))
    fix = "Import the mesh again with its shape keys."
    if len(data.frames) != record.frame_count:
        faults.append(ChannelFault("error", f"Its record says {record.frame_count} frames, which is wrong.", fix))
    if any(not frame.positions[:, :3].any() for frame in data.frames):
        faults.append(ChannelFault("error", "A frame is all zeros, which drags the mesh to the origin.", fix))
    moving = sum(not np.array_equal(frame.positions[:, :3], data.positions[:, :3]) for frame in data.frames)
    return CountedMesh(path, record.name, role, len(data.frames), moving, tuple(faults))
