"""The FBX files under AssetSources that a race's assets were imported from."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from audit.report import Doubt, Faults, Flaw
from audit.rule import MODDERS, TAOM, Scope, Topic
from racekit_common import counted, listed, quoted
from tpactool import kinds

if TYPE_CHECKING:
    from audit.decoded.sources import SourceFile

topic = Topic("assets", "FBX sources", lambda scope: (case for case in scope.assets.sources if isinstance(case, Doubt)))


def _sources(scope: Scope) -> Iterator["SourceFile"]:
    return (source for source in scope.assets.sources if not isinstance(source, Doubt))


@topic.rule(
    "warning",
    "The Kit gives every take the first one's motion, or the body floats or sinks.",
    "Export one take a file, with the rest pose as its first frame. `racekit retarget` writes them so.",
    MODDERS,
)
def fbx_takes_unfit(scope: Scope) -> Faults:
    """The FBX file of a race's animation has several takes, or its root is not in the rest pose on the first frame."""
    for source in _sources(scope):
        name, takes = source.origin.file.name, source.model.takes
        if source.makes(kinds.MASTER) and len(takes) > 1:
            effect = "The Kit is reported to give every take the first one's motion."
            yield Flaw(name, source.origin, f"{name} contains {len(takes)} takes.", effect=effect)
        elif source.makes(kinds.MASTER) and source.starts_off_rest():
            effect = "The Kit measures the root from there, so the body floats or sinks."
            yield Flaw(name, source.origin, f"The first frame of {name} is not the rest pose.", effect=effect)


@topic.rule(
    "warning",
    "The Kit's import shifts the bone order, drops weights, or makes a face that can't be tagged.",
    "Export with no leaf bones, four weights a vertex, each face part as its own object, and every shape key at 0.",
    TAOM,
)
def fbx_rig_unfit(scope: Scope) -> Faults:
    """The FBX file of a race's skeleton or mesh will not import correctly in the Modding Kit.

    It has one of these: leaf bones whose names do not end in `_notused`; more than four weights on a vertex; several
    parts of a face in one object; or a shape key that is not at 0.
    """
    faces = [look.meshes.get("face_meta_mesh", "") for look in scope.assets.reach.looks if look.has_deform_keys]
    for source in _sources(scope):
        leaves, heavy = source.leaf_bones(), source.overweighted()
        joined = [name for name in dict.fromkeys(faces) if source.materials_of(name) > 1]
        found = {
            f"the leaf bones {quoted(leaves)}": leaves,
            f"over four weights on {heavy:,} vertices": heavy,
            f"the parts of the face {quoted(joined)} in one object": joined,
            f"{counted(len(source.raised_keys), 'shape key')} not at 0": source.raised_keys,
        }
        if faults := [fault for fault, holds in found.items() if holds]:
            yield Flaw(source.origin.file.name, source.origin, f"{source.origin.file.name} has {listed(faults, 4)}.")
