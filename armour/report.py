"""What a refit says of each piece. Every build's result holds these, so this loads no solver."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class PieceReport:
    """The figures are of the main cut's finest LOD."""

    source: str  # a file, or an item's id
    name: str  # of the new metamesh
    cuts: tuple[str, ...] = ()  # the suffixes of its variants
    vertices: int = 0
    clipped_at_rest: float = 0.0  # the share of vertices more than 5 mm inside the skin
    clipped_in_motion: float = 0.0  # the mean share over a walk, a run, a guard, a strike and a crouch
    stand_off: float | None = None  # how far it stands off the skin, at human size, over how far it did
    distortion: float | None = None  # of a rigid piece: its largest stretch over its smallest
    depths: dict[str, float] = field(default_factory=dict)  # of a rigid piece: metres inside the skin, in each clip
    notes: tuple[str, ...] = ()
    out_of_shape: float | None = None  # of a helmet: its plates' furthest point from a plain scaling, over their size
