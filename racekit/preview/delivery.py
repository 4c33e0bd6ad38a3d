"""A module as the game would load it: its merged XML and its packages."""

from contextlib import suppress
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import Self

from audit import Scope, named_modules, scopes_together
from race_xml import Document, Element, Game, LoadStep
from racekit.inputs.outline import outlined_document
from racekit.preview.cloth import ClothReader, ShownCloth
from racekit_common import RacekitError
from rig import Material, Mesh, OwnBones
from tpactool import AssetIndex, Guid, has_cloth, kinds, read_material, read_textured

_TEXTURE_PIXELS = 1024


class Delivery:
    """Each document and mesh is read once, when it is first needed."""

    def __init__(self, scope: Scope) -> None:
        """The scope is that of the module's audit, whose reading is then not done twice."""
        self.scope, self.game, self.module = scope, scope.game, scope.audited[0]
        self.unreadable: dict[str, str] = {}  # a mesh or file, and why
        self.cloth: dict[Mesh, ShownCloth] = {}  # of the meshes that have been read
        self._own_bones: OwnBones | None = None
        self._documents: dict[tuple[str, str], Document] = {}
        self._meshes: dict[str, tuple[Mesh, ...] | None] = {}
        self._materials: dict[Guid, Material] = {}

    @classmethod
    def of(cls, folder: Path, game: Game | None) -> Self:
        return cls(scopes_together(game, named_modules([folder], game), (), ())[0])

    def on_stand_in(self, own_bones: OwnBones) -> Self:
        """The same, but with its weighted meshes on the stand-in for a hand-made skeleton."""
        other = copy(self)
        other._own_bones, other._meshes, other.cloth = own_bones, {}, {}
        return other

    @property
    def index(self) -> AssetIndex:
        return self.scope.assets.index

    @cached_property
    def own_index(self) -> AssetIndex:
        return AssetIndex.of_modules([self.module.folder])

    @cached_property
    def _cloth_reader(self) -> ClothReader:
        return ClothReader(self.scope.order, self.index)

    def steps(self, xml_id: str, game_type: str | None = None) -> list[LoadStep]:
        """The module's own part in a document."""
        own = (step for step in self.module.entries if step.id == xml_id)
        return [step for step in own if not (game_type and step.game_types) or game_type in step.game_types]

    def lacks_source(self, xml_id: str) -> bool:
        """Whether a stylesheet of the module had only an outline of the game's file to work on."""
        return self.game is None and any(step.stylesheet for step in self.steps(xml_id))

    def adds(self, row: Element, xml_id: str, game_type: str) -> bool:
        """Whether this row of a loaded document is the module's own, and not one that it only changes."""
        return self._documents[xml_id, game_type].modules(row)[0] == self.module.id

    def root(self, xml_id: str, game_type: str = "Campaign") -> Element:
        if (xml_id, game_type) not in self._documents:
            document = self._documents[xml_id, game_type] = outlined_document(self.scope, xml_id, game_type)
            for problem in document.problems:
                if problem.kind == "xml-malformed" or (self.game and problem.kind == "xslt-fails"):
                    self.unreadable[problem.origin.file.name] = problem.message
        return self._documents[xml_id, game_type].root

    def has_mesh(self, name: str) -> bool:
        return self.scope.assets.find(kinds.METAMESH, name) is not None

    def meshes(self, name: str) -> tuple[Mesh, ...] | None:
        """A metamesh at its finest, textured. None if no package has it, or it can't be read."""
        if name not in self._meshes:
            self._meshes[name] = None
            if entry := self.scope.assets.find(kinds.METAMESH, name):
                try:
                    item = self.index.load(entry)
                    meshes = self._meshes[name] = read_textured(item, self.index, material_of=self._material)
                    if own := self._own_bones:
                        fits = [mesh for mesh in meshes if mesh.bones.max(initial=0) < len(own.skeleton)]
                        self._meshes[name] = tuple(own.on_stand_in(m) if m.weights.any() else m for m in fits)
                    elif has_cloth(item):
                        self.cloth |= {m: c for m, c in zip(meshes, self._cloth_reader.read(item), strict=False) if c}
                except RacekitError as error:
                    self.unreadable[name] = error.cause
        return self._meshes[name]

    def stand_in(self, name: str, meshes: tuple[Mesh, ...]) -> None:
        self._meshes[name] = meshes

    def _material(self, guid: Guid) -> Material:
        if guid not in self._materials:
            self._materials[guid] = Material("unreadable")
            with suppress(RacekitError):  # The audit reports it, and the mesh is drawn grey.
                self._materials[guid] = read_material(guid, self.index, _TEXTURE_PIXELS)
        return self._materials[guid]
