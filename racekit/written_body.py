"""From a recipe's model to the body that goes into the package."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np

from racekit.bone_map import bone_map, doubt_notes
from racekit.recipe import BodyRecipe
from racekit.source import Source, read_source
from reframe.firm_face import with_firm_face
from reframe.fists import with_fists
from reframe.reframing import Reframed, reframe
from reframe.sizing import Size, size_for_game, sole_and_crown
from rig.arrays import Floats
from rig.body import Body
from rig.human import HUMAN, HUMAN_SCALE
from rig.mesh import Mesh
from rig.skeleton import Skeleton


@dataclass(frozen=True, eq=False)
class WrittenBody:
    source: Source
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


def written_body(recipe: BodyRecipe, scale: float | None = None) -> WrittenBody:
    agent_scale = scale and scale / HUMAN_SCALE
    if recipe.skeleton == "human":
        return _on_skeleton(recipe, HUMAN, 0.0, agent_scale)
    source, reframed = _reframed(recipe)
    return _finished(recipe, source, *size_for_game(reframed, recipe.height, recipe.size_in, agent_scale))


def written_female(recipe: BodyRecipe, man: WrittenBody | None, scale: float) -> WrittenBody:
    """A race has one skeleton, so she is fitted onto the man's. With no height of her own she takes his `scale`."""
    skeleton, ground = (man.body.skeleton, sole_and_crown(man.body)[0]) if man else (HUMAN, 0.0)
    return _on_skeleton(recipe, skeleton, ground, None if recipe.height else scale / HUMAN_SCALE)


def _reframed(recipe: BodyRecipe) -> tuple[Source, Reframed]:
    source = read_source(Path(recipe.model), recipe.bones)
    socket = source.blobber.weapon if source.blobber else None
    return source, reframe(source.model.body, source.humanoid, recipe.posture, socket.origin if socket else None)


def _on_skeleton(recipe: BodyRecipe, skeleton: Skeleton, ground: float, agent_scale: float | None) -> WrittenBody:
    """The skeleton's size is given, so only the skin's scale can bring the body to its height."""
    from reframe.onto_skeleton import fitted_onto

    source, reframed = _reframed(recipe)
    sized, size = size_for_game(reframed, recipe.height)
    fitted = fitted_onto(replace(sized, notes=reframed.notes) if agent_scale else sized, skeleton, ground)
    sole, crown = sole_and_crown(fitted.body)
    agent_scale = agent_scale or size.height / (crown - sole)
    return _finished(recipe, source, fitted, Size(agent_scale * (crown - sole), agent_scale, agent_scale))


def _finished(recipe: BodyRecipe, source: Source, reframed: Reframed, size: Size) -> WrittenBody:
    body = with_fists(reframed) if recipe.layout == "whole" else reframed.body
    return WrittenBody(source, reframed, size, with_firm_face(body), recipe.layout)
