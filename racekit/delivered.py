"""A built race, read back from its module's files."""

from dataclasses import dataclass

import numpy as np

from race_xml.spec import RaceSpec, WholeBody
from reframe.sizing import stance
from rig.body import Body
from rig.human import HUMAN, HUMAN_HEIGHT, HUMAN_SCALE
from rig.ragdoll import Physics
from tpactool import kinds
from tpactool.bodies import read_textured
from tpactool.index import AssetIndex
from tpactool.skeletons import read_physics, read_skeleton

_TEXTURE_PIXELS = 1024


@dataclass(frozen=True, eq=False)
class DeliveredRace:
    id: str
    body: Body  # at its written size; no meshes when the race has Native's
    physics: Physics | None  # None on the human's skeleton
    min_scale: float

    @property
    def agent_scale(self) -> float:
        """How much larger than written it stands beside a human."""
        return self.min_scale / HUMAN_SCALE

    @property
    def height(self) -> float:
        return self.agent_scale * (float(np.ptp(stance(self.body)[:, 2])) if self.body.meshes else HUMAN_HEIGHT)


def read_race(spec: RaceSpec, index: AssetIndex) -> DeliveredRace:
    own_skeleton = spec.skeleton and index.find(kinds.SKELETON, spec.skeleton)
    item = index.load(own_skeleton) if own_skeleton else None
    entries = [index.find(kinds.METAMESH, spec.body.mesh)] if isinstance(spec.body, WholeBody) else []
    meshes = [
        m for entry in entries if entry for m in read_textured(index.load(entry), index, max_size=_TEXTURE_PIXELS)
    ]
    body = Body(read_skeleton(item) if item else HUMAN, tuple(meshes))
    return DeliveredRace(spec.id, body, read_physics(item) if item else None, spec.scale or HUMAN_SCALE)
