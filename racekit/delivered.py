"""A built race, read back from its module's files."""

from dataclasses import dataclass
from functools import cached_property

from racekit.results import RaceAssets
from reframe import sole_and_crown
from rig import Body, Mesh, Physics
from rig.human import HUMAN, HUMAN_HEIGHT, HUMAN_SCALE
from tpactool import AssetIndex, kinds, read_body, read_physics, read_skeleton

_TEXTURE_PIXELS = 1024
_MOST_ARMOUR = 40


@dataclass(frozen=True, eq=False)
class DeliveredRace:
    id: str
    body: Body  # the man's, at its written size; no meshes when the race has Native's
    physics: Physics | None  # None on the human's skeleton
    min_scale: float
    armour: dict[str, tuple[Mesh, ...]]

    @property
    def agent_scale(self) -> float:
        """How much larger than written it stands beside a human."""
        return self.min_scale / HUMAN_SCALE

    @cached_property
    def height(self) -> float:
        sole, crown = sole_and_crown(self.body) if self.body.meshes else (0.0, HUMAN_HEIGHT)
        return self.agent_scale * (crown - sole)


def read_race(id: str, assets: RaceAssets, min_scale: float, index: AssetIndex) -> DeliveredRace:
    entry = index.find(kinds.SKELETON, assets.skeleton) if assets.skeleton else None
    item = index.load(entry) if entry else None
    body = read_body(index, read_skeleton(item) if item else HUMAN, assets.body, _TEXTURE_PIXELS)
    armour = {n: read_body(index, body.skeleton, [n], _TEXTURE_PIXELS).meshes for n in assets.armour[:_MOST_ARMOUR]}
    return DeliveredRace(id, body, read_physics(item) if item else None, min_scale, armour)
