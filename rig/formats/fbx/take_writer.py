"""Write clips as FBX takes, with a linear key on every frame."""

from collections.abc import Sequence

import numpy as np

from rig import Clip, Skeleton
from rig.formats.euler import euler_keys
from rig.formats.fbx.binary_writer import (
    Encoded,
    Node,
    Objects,
    array,
    column,
    id_column,
    long,
    node,
    nodes,
    setting,
    settings,
)
from rig.formats.fbx.motion import AXES
from rig.formats.fbx.records import TICKS_PER_SECOND
from rig.formats.fbx.transforms import ROTATION, TRANSLATION
from rig.formats.objects import y_up_keys

_LINEAR_KEY = 0x6104
_DEFAULT_TANGENTS = np.array([0, 0, 0x0D050D05, 0], "<u4").view("<f4")


def last_tick(clip: Clip) -> int:
    return round(clip.seconds * TICKS_PER_SECOND)


def add_take(objects: Objects, clip: Clip, skeleton: Skeleton, bones: Sequence[Encoded], travelling: list[int]) -> Node:
    """Add a clip's curves. Returns its entry for the list of takes."""
    span = long(0), long(last_tick(clip))
    ends = (
        setting(f"{kind}{end}", "KTime", tick)
        for kind in ("Local", "Reference")
        for end, tick in zip(("Start", "Stop"), span, strict=True)
    )
    stack = objects.add("AnimationStack", clip.name, "AnimStack", "", [settings(*ends)])
    layer = objects.add("AnimationLayer", "BaseLayer", "AnimLayer", "")
    objects.connect(layer, stack)

    timing = nodes(KeyVer=4008, KeyTime=array("l", np.rint(np.arange(len(clip)) * (TICKS_PER_SECOND / clip.fps))))
    attributes = nodes(
        KeyAttrFlags=array("i", np.array([_LINEAR_KEY])),
        KeyAttrDataFloat=array("f", _DEFAULT_TANGENTS),
        KeyAttrRefCount=array("i", np.array([len(clip)])),
    )
    rotations, origins = y_up_keys(skeleton, clip.rotations, clip.origins)
    bone_ids = np.frombuffer(b"".join(bones), np.uint8).reshape(len(bones), -1)
    vectors = (
        ("T", TRANSLATION, origins, travelling),
        ("R", ROTATION, euler_keys(rotations), list(range(len(bones)))),
    )
    for label, slot, keys, keyed in vectors:
        tracks = keys[:, keyed].transpose(1, 2, 0).astype("<f4")  # (bones, 3, frames)
        firsts = tracks[..., 0].astype("<f8")
        defaults = (setting(axis, "Number", column(0.0, firsts[:, n]), flags="A") for n, axis in enumerate(AXES))
        groups = objects.add_many(len(tracks), "AnimationCurveNode", label, "AnimCurveNode", [settings(*defaults)])
        values = node("KeyValueFloat", column(array("f", tracks[0, 0]), tracks.reshape(-1, len(clip))))
        children = [node("Default", column(0.0, firsts.ravel())), *timing, values, *attributes]
        curves = objects.add_many(firsts.size, "AnimationCurve", "", "AnimCurve", children)
        objects.connect(id_column(groups), layer)
        objects.connect(id_column(groups), column(bones[0], bone_ids[keyed]), slot)
        axes = column(AXES[0], np.tile(np.array(AXES, bytes), len(groups)))
        objects.connect(id_column(curves), id_column(np.repeat(groups, 3)), axes)
    listing = [node("FileName", f"{clip.name}.tak"), node("LocalTime", *span), node("ReferenceTime", *span)]
    return node("Take", clip.name, children=listing)
