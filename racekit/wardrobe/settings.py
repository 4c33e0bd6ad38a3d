"""The recipe's `[armour]`."""

from collections.abc import Callable
from typing import Annotated, Literal, Self

from msgspec import Meta, Struct
from msgspec.structs import replace

Metres = Annotated[float, Meta(gt=0, le=10)]
Points = Annotated[int, Meta(ge=0, le=1000)]


class PieceRecipe(Struct, frozen=True, kw_only=True):
    """One file as one item."""

    file: str
    mesh: str | None = None  # which, when the file holds several pieces
    id: str | None = None  # Default: RACE_MESH.
    name: str = ""
    slot: Literal["Head", "Body", "Leg", "Gloves", "Cape"] | None = None  # Default: by where it sits.
    covers: tuple[Literal["head", "body", "hands", "legs"], ...] = ()
    weight: Annotated[float, Meta(ge=0, le=1000)] = 1.0
    material: Literal["None", "Cloth", "Leather", "Chainmail", "Plate"] = "Leather"
    head_armor: Points | None = None
    body_armor: Points | None = None
    arm_armor: Points | None = None
    leg_armor: Points | None = None
    blobber_slot: str | None = None  # makes it a rigid piece
    drawn_for: tuple[Metres, Metres, Metres] | None = None  # the size of the slot that it was drawn around

    def armour_values(self) -> dict[str, int]:
        names = ("head_armor", "body_armor", "arm_armor", "leg_armor")
        return {name: value for name in names if (value := getattr(self, name)) is not None}


class ArmourRecipe(Struct, frozen=True, kw_only=True):
    worn: bool = True  # what the race's own troops wear
    items: tuple[str, ...] = ()
    cultures: tuple[str, ...] = ()
    troops: tuple[str, ...] = ()  # each with its upgrade tree
    files: tuple[str, ...] = ()
    pieces: tuple[PieceRecipe, ...] = ()

    def file_patterns(self) -> list[str]:
        return [*self.files, *(piece.file for piece in self.pieces)]

    def located(self, locate: Callable[[str], str]) -> Self:
        pieces = tuple(replace(piece, file=locate(piece.file)) for piece in self.pieces)
        return replace(self, files=tuple(map(locate, self.files)), pieces=pieces)
