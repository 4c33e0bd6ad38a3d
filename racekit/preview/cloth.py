"""A delivered mesh's cloth, with the capsules that its record names."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from race_xml import Element, Module, read_cloth_bodies, read_cloth_body
from racekit_common import RacekitError
from rig import Cloth, ClothCapsule, Mesh, Pose, Skeleton
from rig.arrays import Floats
from tpactool import AssetIndex, Item, kinds, read_cloth
from tpactool.formats import MetameshRecord


class ShownCloth:
    def __init__(self, cloth: Cloth, capsules: tuple[ClothCapsule, ...]) -> None:
        self.cloth, self.capsules = cloth, capsules
        self._settled: dict[bytes, Floats] = {}

    def draped(self, mesh: Mesh, skeleton: Skeleton, pose: Pose, scale: float) -> Mesh:
        """Each pose is simulated once, however many people stand in it."""
        from physics import draped, settled_cloth

        key = pose.axes.tobytes() + pose.positions.tobytes()
        if key not in self._settled:
            self._settled[key] = settled_cloth(self.cloth, self.capsules, skeleton, pose)
        return draped(mesh, self.cloth, scale * self._settled[key])


class ClothReader:
    def __init__(self, modules: Sequence[Module], index: AssetIndex) -> None:
        self.modules, self.index = modules, index

    @cached_property
    def _bodies(self) -> dict[str, Element]:
        found: dict[str, Element] = {}
        for module in self.modules:
            with suppress(RacekitError):
                if file := read_cloth_bodies(module.folder):
                    found |= {body.get("name", ""): body for body in file.root.iterfind("body")}
        return found

    def read(self, item: Item) -> list[ShownCloth | None]:
        """For each mesh of LOD 0. Cloth that can't be read is drawn stiff, and the audit reports it."""
        record, capsules = MetameshRecord.of(item), tuple[ClothCapsule, ...]()
        with suppress(KeyError, ValueError):
            capsules = read_cloth_body(self._bodies[record.cloth_body]).capsules
        try:
            cloths = read_cloth(item, self.index.load_guid(kinds.METAMESH, record.cloth_mesh))
        except RacekitError:
            return []
        return [ShownCloth(cloth, capsules) if cloth else None for cloth in cloths]
