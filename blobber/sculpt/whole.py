"""A creature in one piece, before it is scaled and its parts are taken off."""

from dataclasses import dataclass

from blobber.creature import Anchor
from blobber.sculpt.figure import Figure
from rig import Body, Mesh
from rig.arrays import Floats


@dataclass(frozen=True, eq=False)
class Whole:
    body: Body  # the jaw and then the tail's bones come last
    heads: tuple[tuple[Mesh, ...], ...]  # each head that is a part of its own; the first is not among the body's meshes
    tail: Mesh | None  # nor is this
    weapon: Anchor
    rump: Floats  # where a tail leaves
    neck: Floats  # (2,), half its width and half its depth
    figure: Figure | None
    styles: tuple[Mesh, ...] = ()  # the hair and beards that are not worn

    @property
    def worn(self) -> Body:
        """With the first head on, and without the tail."""
        return Body(self.body.skeleton, self.body.meshes + (self.heads[0] if self.heads else ()))
