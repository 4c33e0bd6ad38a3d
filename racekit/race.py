"""A race while it is being built, and what every step of the build shares."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from armour import PieceReport
from race_xml import BodyKind, Game, RaceSpec
from racekit.inputs.adopted import Adopted
from racekit.inputs.model import SourceModel
from racekit.results import ChannelReport, PhysicsFigures
from racekit_common import Progress
from reframe import Reframed, Size, bone_map, doubt_notes
from retarget import ClipReport
from rig import Body, Mesh, OwnBones
from rig.arrays import Floats
from rig.formats import TextureSource
from rig.humanoid import classify_meshes
from rig.names import style_kind
from tpactool import AssetIndex, Item

_ALL_HEAD = 0.99  # of a vertex's weight


@dataclass(frozen=True)
class BuildContext:
    """Where a race is built."""

    module: str
    game: Game | None
    progress: Progress
    game_key: str = ""  # changes with the game's own files
    adopted: Mapping[str, Adopted] = field(default_factory=dict)  # by the ids of the recipes that add to them

    @property
    def cache_key(self) -> tuple[str, str]:
        return self.module, self.game_key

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
    from_package: bool = False  # An adopted race's is.
    beards: tuple[Body, ...] = ()  # each style that it may wear

    @property
    def notes(self) -> tuple[str, ...]:
        return (*self.source.model.notes, *self.reframed.notes, *doubt_notes(bone_map(self.reframed)))

    @cached_property
    def worn_styles(self) -> list[Mesh]:
        """The hair, beard and brows that a body in parts wears as meshes of their own. Brows that act stay."""
        kinds = {mesh: style_kind(mesh.name, mesh.kind) for mesh in self.body.meshes if self.layout == "parts"}
        return [
            mesh
            for mesh, kind in kinds.items()
            if kind and not (kind == "eyebrow" and any(key.offsets.any() for key in mesh.morphs))
        ]

    @cached_property
    def bald(self) -> "WrittenBody":
        return self.without([mesh in self.worn_styles for mesh in self.body.meshes])

    def without(self, gone: Sequence[bool]) -> "WrittenBody":
        """Less some of its meshes."""
        if not any(gone):
            return self
        bodies = self.body, self.reframed.body, self.reframed.source
        body, open_handed, source = (
            Body(each.skeleton, tuple(mesh for mesh, goes in zip(each.meshes, gone, strict=True) if not goes))
            for each in bodies
        )
        return replace(self, body=body, reframed=replace(self.reframed, body=open_handed, source=source))

    @cached_property
    def _source_meshes(self) -> dict[tuple[str, str, int], Mesh]:
        """Cut as the written ones are: without their props, and with their hair apart."""
        meshes = (one.mesh for one in classify_meshes(self.source.model.body, self.source.humanoid))
        return {(mesh.name, mesh.material.name, len(mesh.positions)): mesh for mesh in meshes}

    def onto_head(self, meshes: Iterable[Mesh]) -> list[Mesh]:
        """Meshes of the model's space, turned, scaled and shifted as its head was."""
        head = self.body.skeleton.index("head")
        known = self._source_meshes
        pairs = (
            (old.positions[rows], new.positions[rows])
            for new in self.body.meshes
            if (old := known.get((new.name, new.material.name, len(new.positions))))
            and len(rows := np.flatnonzero(new.weight_on(np.array([head])) > _ALL_HEAD))
        )
        before, after = max(pairs, key=lambda pair: len(pair[0]), default=(np.empty((0, 3)),) * 2)
        linear, _, rank, _ = np.linalg.lstsq(np.column_stack([before, np.ones(len(before))]), after)
        turn, offset = (linear[:3].T, linear[3]) if rank == 4 else (self.source.humanoid.upright, np.zeros(3))
        return [mesh.transformed(turn, offset) for mesh in meshes]

    @property
    def other_heads(self) -> tuple[tuple[Mesh, ...], ...]:
        """A Blobber race's other heads, without their hair."""
        heads = self.source.blobber.other_heads if self.source.blobber else ()
        return tuple(tuple(self.onto_head(m for m in head if not style_kind(m.name, m.kind))) for head in heads)

    @property
    def eye(self) -> Floats | None:
        """The point between the eyes, when the rig has bones for them."""
        eyes = list(self.reframed.humanoid.eyes)
        return self.reframed.source.skeleton.rest.positions[eyes].mean(axis=0) if eyes else None


@dataclass(frozen=True, eq=False)
class ConvertedClips:
    """The human's clips on the race. They are most of a module and seldom change, so they have their own package."""

    digest: str  # of that package
    load: Callable[[], tuple[Item, ...]]  # needed only if it has to be written


@dataclass(frozen=True, eq=False)
class Race:
    spec: RaceSpec  # what its XML must say
    bodies: tuple[WrittenBody, ...] = ()  # all on one skeleton; none when it has Native's
    items: tuple[Item, ...] = ()  # what goes into its package
    notes: tuple[str, ...] = ()
    physics: PhysicsFigures | None = None
    channels: ChannelReport | None = None
    clips: tuple[ClipReport, ...] = ()
    converted: ConvertedClips | None = None
    kept_clips: dict[str, str] = field(default_factory=dict)
    armour: tuple[PieceReport, ...] = ()
    armour_materials: frozenset[str] = frozenset()  # those made from its armour's models, not taken from a mod
    depends: tuple[str, ...] = ()  # the mods whose assets it uses
    missing: tuple[str, ...] = ()  # a sentence on each thing that players would lack
    textures: tuple[TextureSource, ...] = ()
    adopted: Adopted | None = None  # the module and the race that it was read from
    own_bones: OwnBones | None = None  # its skeleton, when its bodies are on a stand-in

    @property
    def man(self) -> WrittenBody | None:
        """The body that the skeleton, the Monster and the clips are made for."""
        return next((body for body in self.bodies if body.kind == "man"), None)

    @property
    def lacks_body(self) -> bool:
        """Whether it is adopted, and its meshes or its skins are not at hand."""
        return bool(self.adopted and not self.bodies and (self.spec.bodies or not self.adopted.skins))

    def plus(
        self, items: Iterable[Item] = (), notes: Iterable[str | None] = (), spec: RaceSpec | None = None
    ) -> "Race":
        """The race with more items and notes, and with this spec."""
        told = tuple(dict.fromkeys([*self.notes, *filter(None, notes)]))
        return replace(self, spec=spec or self.spec, items=(*self.items, *items), notes=told)
