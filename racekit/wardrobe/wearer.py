"""The bodies that armour is refitted from and onto."""

from dataclasses import dataclass, replace
from functools import cached_property

from armour.clipping import Gauge
from armour.fitting import Fitting
from armour.poses import trial_poses
from racekit.human_body import human_body, native_body
from racekit.written_body import WrittenBody
from rig.body import Body
from rig.material import Material
from tpactool.index import AssetIndex
from tpactool.lods import simplified
from tpactool.versions import RecordVersions, versions_of

_MOST_TRIANGLES = 40_000  # about a centimetre a side on a man


@dataclass(frozen=True, eq=False)
class Wearer:
    """A race. A body that is None is the human's."""

    id: str
    module: str
    man: WrittenBody | None
    woman: WrittenBody | None
    index: AssetIndex | None  # the game's packages

    @cached_property
    def versions(self) -> RecordVersions:
        return versions_of(self.index) if self.index else RecordVersions()

    def form(self, female: bool) -> "Form":
        """A woman with no body of her own has the man's."""
        human = (female and native_body(self.index, female=True)) or human_body(self.index)
        written = (female and self.woman) or self.man
        fists = bool(written and written.layout == "whole")
        return Form(_bare(human), _bare(written.body if written else human), fists)


@dataclass(frozen=True, eq=False)
class Form:
    """One sex of a race, with the human of that sex."""

    human: Body
    body: Body
    fists: bool

    @cached_property
    def fitting(self) -> Fitting:
        return Fitting.of(self.human, self.body, self.fists)

    @cached_property
    def gauge(self) -> Gauge:
        return Gauge(self.body, trial_poses(self.body.skeleton))

    @cached_property
    def human_gauge(self) -> Gauge:
        return Gauge(self.human, trial_poses(self.human.skeleton))


def _bare(body: Body) -> Body:
    """Without the textures, shape keys and fine detail, which no fit needs and every worker would get a copy of."""
    meshes = [replace(mesh, material=Material(""), morphs=()) for mesh in body.meshes]
    if len(body.triangles) > _MOST_TRIANGLES:
        meshes = [mesh for mesh in simplified(meshes, _MOST_TRIANGLES) if len(mesh.triangles)]
    return Body(body.skeleton, tuple(meshes))
