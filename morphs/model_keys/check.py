"""Count the channels of heads and hands, in a model file or in a package."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from morphs.model_keys.find import ModelFile, ModelObject, find_hands, find_head, find_rig
from morphs.model_keys.reports import ChannelFault, CountedMesh
from morphs.names import CHANNELS, WORKING_COUNTS, Role, shortfall
from morphs.parts import has_face_tags, is_placeholder, morph_fault
from rig.names import names_hands, names_head
from tpactool import Item, kinds, read_edit_data, read_item, read_table
from tpactool.formats import MeshRecord, MetameshRecord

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
    if severity := shortfall(role, count):
        risk = f"which {'may crash' if count else 'crashes'} the game if its skin has deform keys"
        effect = risk if role == "face" else "so its fingers will not close on a weapon"
        yield ChannelFault(severity, f"{found} of {wanted}, {effect}.", add)
    elif role == "face" and count > wanted:
        fix = "Delete the others. A key that only copies the Basis counts too."
        yield ChannelFault("error", f"{found}, and a head needs {wanted}.", fix)
    elif role == "face":
        yield ChannelFault("warning", f"{found} of {wanted}. If the first moves, each plays one frame early.", add)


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
    if is_placeholder(parts):
        return None
    skinned = any(part.skin_count for part in parts)
    if has_face_tags(parts) or (skinned and names_head(name)):
        return "face"
    return "hands" if skinned and names_hands(name) else None


def _counted_part(path: Path, item: Item, record: MeshRecord, role: Role | None) -> CountedMesh:
    data = read_edit_data(item, record)
    faults = [_COARSER] if record.lod else list(_count_faults(role, len(data.frames)))
    if fault := morph_fault(record, data):
        faults.append(ChannelFault("error", f"{fault.capitalize()}.", "Import the mesh again with its shape keys."))
    moving = sum(not np.array_equal(frame.positions[:, :3], data.positions[:, :3]) for frame in data.frames)
    return CountedMesh(path, record.name, role, len(data.frames), moving, tuple(faults))
