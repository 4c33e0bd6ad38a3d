"""The bodies that armour is refitted from and onto."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from armour.bare_body import beard_of, without_hair
from armour.plain_body import plain_body
from armour.tails import without_tail
from armour.target import RefitTarget
from blobber import Assembly
from race_xml import BodyKind
from rig import Body, Material, OwnBones, Skeleton
from rig.arrays import Ints
from rig.geometry import simplified
from rig.human import HUMAN
from tpactool import AssetIndex, RecordVersions, versions_of

_MOST_TRIANGLES = 40_000  # about a centimetre a side on a man


@dataclass(frozen=True, eq=False)
class WornBody:
    body: Body  # as it is written
    fists: bool
    blobber: Assembly | None  # has the slots for rigid pieces
    source: Body  # on its own bones, at the written size
    owners: Ints  # for each of those, the written bone that it follows
    beards: tuple[Body, ...] = ()  # the styles that the game chooses among, if it has any

    @property
    def bare(self) -> Body:
        """Only a whole body has fists, and the game hides no part of one."""
        return without_hair(without_tail(plain_body(self.body)), shows_under_helmets=self.fists)


@dataclass(frozen=True, eq=False)
class Wearer:
    """A race. A kind that has no body has the man's or, failing that, the human's."""

    id: str
    module: str
    bodies: Mapping[BodyKind, WornBody]
    human: Callable[[BodyKind], Body]  # whom the armour was made for
    index: AssetIndex | None  # the game's packages
    taken: frozenset[str] = frozenset()  # the names of other mods' meshes, in lower case
    own_bones: OwnBones | None = None  # its skeleton, when its bodies are on a stand-in

    @cached_property
    def versions(self) -> RecordVersions:
        return versions_of(self.index) if self.index else RecordVersions()

    @property
    def skeleton(self) -> Skeleton:
        """The one that finished pieces are weighted to."""
        first = next((worn.body.skeleton for worn in self.bodies.values()), HUMAN)
        return self.own_bones.skeleton if self.own_bones else first

    @property
    def bone_count(self) -> int:
        return len(self.skeleton)

    def target(self, kind: BodyKind) -> RefitTarget:
        human, worn = self.human(kind), self.bodies.get(kind) or self.bodies.get("man")
        human = _light(without_hair(human))
        if not worn:
            return RefitTarget(human, human, False)
        beards = (_light(plain_body(beard)) for beard in worn.beards or [beard_of(worn.body)])
        return RefitTarget(human, _light(worn.bare), worn.fists, tuple(beards))


def _light(body: Body) -> Body:
    """Without the textures, shape keys and fine detail, which no fit needs and every worker would get a copy of."""
    meshes = [replace(mesh, material=Material(""), morphs=()) for mesh in body.meshes]
    if len(body.triangles) > _MOST_TRIANGLES:
        meshes = [mesh for mesh in simplified(meshes, _MOST_TRIANGLES) if len(mesh.triangles)]
    return Body(body.skeleton, tuple(meshes))
