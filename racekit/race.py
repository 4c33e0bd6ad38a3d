"""A race while it is being built, and what every step of the build shares."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from armour import PieceReport
from race_xml import BodyKind, Game, RaceSpec
from racekit.inputs.model import SourceModel
from racekit.results import ChannelReport, ClipReport, PhysicsFigures
from racekit_common import Progress
from reframe import Reframed, Size, bone_map, doubt_notes
from rig import Body, Mesh
from rig.arrays import Floats
from rig.formats import TextureSource
from tpactool import AssetIndex, Item


@dataclass(frozen=True)
class BuildContext:
    """Where a race is built."""

    module: str
    game: Game | None
    progress: Progress

    @cached_property
    def assets(self) -> AssetIndex | None:
        """The game's own packages, never a mod's."""
        return AssetIndex.of_modules([module.folder for module in self.game.official_modules]) if self.game else None


@dataclass(frozen=True, eq=False)
class WrittenBody:
    kind: BodyKind
    source: SourceModel
    reframed: Reframed  # at the written size, with open hands
    size: Size
    body: Body  # what is written
    layout: Literal["whole", "parts"]

    @property
    def notes(self) -> tuple[str, ...]:
        return (*self.source.model.notes, *self.reframed.notes, *doubt_notes(bone_map(self.reframed)))

    @property
    def other_heads(self) -> tuple[tuple[Mesh, ...], ...]:
        """A Blobber race's other heads, scaled and shifted as its first one was."""
        heads = self.source.blobber.other_heads if self.source.blobber else ()
        if not heads:
            return ()
        bodies = self.source.model.body, self.reframed.source
        before, after = (next(m.positions for m in body.meshes[::-1] if m.name == heads[0][0].name) for body in bodies)
        if len(before) != len(after):
            return ()
        linear = np.linalg.lstsq(np.column_stack([before, np.ones(len(before))]), after)[0].T
        return tuple(tuple(mesh.transformed(linear[:, :3], linear[:, 3]) for mesh in head) for head in heads)

    @property
    def eye(self) -> Floats | None:
        """The point between the eyes, when the rig has bones for them."""
        eyes = list(self.reframed.humanoid.eyes)
        return self.reframed.source.skeleton.rest.positions[eyes].mean(axis=0) if eyes else None


@dataclass(frozen=True, eq=False)
class Race:
    spec: RaceSpec  # what its XML must say
    bodies: tuple[WrittenBody, ...] = ()  # all on one skeleton; none when it has Native's
    items: tuple[Item, ...] = ()  # what goes into its package
    notes: tuple[str, ...] = ()
    physics: PhysicsFigures | None = None
    channels: ChannelReport | None = None
    clips: tuple[ClipReport, ...] = ()
    kept_clips: dict[str, str] = field(default_factory=dict)
    armour: tuple[PieceReport, ...] = ()
    armour_materials: frozenset[str] = frozenset()  # those made from its armour's models, not taken from a mod
    depends: tuple[str, ...] = ()  # the mods whose assets it uses
    missing: tuple[str, ...] = ()  # a sentence on each thing that players would lack
    textures: tuple[TextureSource, ...] = ()

    @property
    def man(self) -> WrittenBody | None:
        """The body that the skeleton, the Monster and the clips are made for."""
        return next((body for body in self.bodies if body.kind == "man"), None)

    def plus(
        self, items: Iterable[Item] = (), notes: Iterable[str | None] = (), spec: RaceSpec | None = None
    ) -> "Race":
        """The race with more items and notes, and with this spec."""
        told = tuple(dict.fromkeys([*self.notes, *filter(None, notes)]))
        return replace(self, spec=spec or self.spec, items=(*self.items, *items), notes=told)
