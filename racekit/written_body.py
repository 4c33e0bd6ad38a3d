"""From a recipe's model to the body that goes into the package."""

from dataclasses import dataclass
from pathlib import Path

from racekit.recipe import BodyRecipe
from racekit.source import Source, read_source
from reframe.firm_face import with_firm_face
from reframe.fists import with_fists
from reframe.reframing import Reframed, reframe
from reframe.sizing import Size, size_for_game
from rig.arrays import Floats
from rig.body import Body
from rig.human import HUMAN_SCALE


@dataclass(frozen=True, eq=False)
class WrittenBody:
    source: Source
    reframed: Reframed  # at the written size, with open hands
    size: Size
    body: Body  # what is written

    @property
    def notes(self) -> tuple[str, ...]:
        return self.source.model.notes + self.reframed.notes

    @property
    def eye(self) -> Floats | None:
        """The point between the eyes, when the rig has bones for them."""
        eyes = list(self.reframed.humanoid.eyes)
        return self.reframed.source.skeleton.rest.positions[eyes].mean(axis=0) if eyes else None


def written_body(recipe: BodyRecipe, scale: float | None = None) -> WrittenBody:
    source = read_source(Path(recipe.model), recipe.bones)
    socket = source.blobber.weapon if source.blobber else None
    reframed = reframe(source.model.body, source.humanoid, recipe.posture, socket.origin if socket else None)
    reframed, size = size_for_game(reframed, recipe.height, recipe.size_in, scale and scale / HUMAN_SCALE)
    return WrittenBody(
        source, reframed, size, with_firm_face(with_fists(reframed) if recipe.layout == "whole" else reframed.body)
    )
