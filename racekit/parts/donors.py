"""A head or a pair of hands whose channels another body may borrow: from a named file, else Native's."""

from pathlib import Path

import numpy as np

from morphs.donor_hand import DonorHands
from morphs.face.names import FACE_CHANNELS
from morphs.hand_names import HAND_CHANNELS
from reframe.reframing import reframe
from rig.body import Body
from rig.errors import RacekitError
from rig.formats import read_model
from rig.human import HUMAN
from rig.humanoid.mapping import find_humanoid
from rig.humanoid.roles import Humanoid
from rig.inputs import note_input
from rig.joining import joined
from rig.mesh import Mesh
from tpactool import kinds
from tpactool.index import AssetIndex
from tpactool.meshes import read_meshes
from tpactool.package import Entry
from tpactool.skeletons import read_skeleton

_FEWEST_HAND_VERTICES = 20
_THE_HUMAN = Humanoid({name: bone for bone, name in enumerate(HUMAN.names)}, HUMAN.names, np.eye(3))


def head_donor(path: Path | None, index: AssetIndex | None) -> tuple[Mesh, ...]:
    return _donor(path, index, "head_male_a", len(FACE_CHANNELS)).meshes


def hand_donor(path: Path | None, index: AssetIndex | None) -> DonorHands | None:
    body = _donor(path, index, "hands_male_a", len(HAND_CHANNELS))
    if not body.meshes:
        return None
    is_human = body.skeleton.names == HUMAN.names
    reframed = reframe(body, _THE_HUMAN if is_human else find_humanoid(Body(body.skeleton, ())))
    donor = DonorHands(joined(reframed.source.meshes), reframed.hands)
    if all(len(donor.vertices_of(hand)) >= _FEWEST_HAND_VERTICES for hand in donor.hands):
        return donor
    if path is None:
        return None
    raise RacekitError(
        f"{path} can't be the donor: its keyed mesh does not cover both hands of its skeleton.",
        "Name another hand_donor under [morphs].",
    )


def _donor(path: Path | None, index: AssetIndex | None, native_name: str, count: int) -> Body:
    """The meshes that have exactly this many channels. A package with no skeleton is on the human's."""
    if path is None:
        entry = index.find(kinds.METAMESH, native_name) if index else None
        try:
            return Body(HUMAN, _keyed_meshes(index, entry, count) if index and entry else ())
        except RacekitError:  # Nobody asked for Native's, so one that we can't read must not stop the work.
            return Body(HUMAN, ())
    if path.suffix.lower() == ".tpac":
        package = AssetIndex.of_packages([path])
        found = (_keyed_meshes(package, entry, count) for entry in package.of_kind(kinds.METAMESH))
        skeletons = (read_skeleton(package.load(entry)) for entry in package.of_kind(kinds.SKELETON))
        body = Body(next(skeletons, HUMAN), next(filter(None, found), ()))
    else:
        whole = read_model(path).body
        body = Body(whole.skeleton, tuple(mesh for mesh in whole.meshes if len(mesh.morphs) == count))
    if not body.meshes:
        raise RacekitError(
            f"{path} can't be the donor: it has no readable mesh with {count} shape keys.",
            "Name a file that has them in the game's order (`racekit morphs check` counts them), or name no donor.",
        )
    return body


def _keyed_meshes(index: AssetIndex, entry: Entry, count: int) -> tuple[Mesh, ...]:
    note_input(entry.path)
    parts = sorted(read_meshes(index.load(entry), 0), key=lambda part: "face_base_mesh" not in part.tags)
    return tuple(part.mesh for part in parts if len(part.mesh.morphs) == count)
