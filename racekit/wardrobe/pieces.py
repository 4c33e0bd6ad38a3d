"""A piece of armour as it was read, whatever it came from."""

import re
from dataclasses import dataclass
from pathlib import Path

from race_xml.wardrobe import ArmourItem
from racekit.wardrobe.settings import PieceRecipe
from rig.mesh import Mesh
from tpactool.items import Item

FEMALE_CUTS = ("_female", "_converted", "_converted_slim")
CUTS = ("", "_male", "_slim", *FEMALE_CUTS)
"""The suffixes under which the game looks for an item's mesh. The slim cut has sleeves for gloves."""

_OBJECT_NAME = re.compile(r"(?P<stem>.+?)(?P<tail>([._]lod(?P<lod>\d+))?(\.\d+)*)", re.IGNORECASE | re.DOTALL)

Cut = Item | tuple[Mesh, ...]
"""A package's metamesh, or a model's meshes weighted to the human's bones."""


@dataclass(frozen=True, eq=False)
class Piece:
    name: str
    cuts: dict[str, Cut]  # by suffix, the main one first
    file: Path | None = None  # None for the game's own
    items: tuple[ArmourItem, ...] = ()  # the game's items that show it
    recipe: PieceRecipe | None = None

    @property
    def source(self) -> str:
        return str(self.file) if self.file else self.items[0].id


@dataclass(frozen=True)
class MeshName:
    """A name in the Modding Kit's scheme, such as `mail_slim.lod2.1`."""

    piece: str
    cut: str
    lod: int
    tail: str  # the LOD and the part's number, as written

    @classmethod
    def of(cls, name: str) -> "MeshName":
        found = _OBJECT_NAME.fullmatch(name or "armour")
        assert found
        stem = found["stem"]
        cut = max((cut for cut in CUTS if stem[1:].lower().endswith(cut)), key=len)
        return cls(stem[: len(stem) - len(cut)], cut, int(found["lod"] or 0), found["tail"])


def in_order(cuts: dict[str, Cut]) -> dict[str, Cut]:
    return {suffix: cuts[suffix] for suffix in CUTS if suffix in cuts}
