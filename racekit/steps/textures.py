"""Account for the textures that a race's models name."""

from collections.abc import Sequence
from dataclasses import replace

from racekit.race import Race
from rig.formats import TextureSource, texture_notes


def with_textures(race: Race, of_bodies: Sequence[TextureSource], of_armour: Sequence[TextureSource]) -> Race:
    """The race with the source of each map that it ships, and with each that it lacks. A dropped prop's don't count."""
    kept = {mesh.material.name for body in race.bodies for mesh in body.body.meshes}
    sources = tuple(dict.fromkeys([*(one for one in of_bodies if one.material in kept), *of_armour]))
    problems = {one.problem for one in sources}  # The model's reader has noted each by itself.
    others = [note for note in race.notes if note not in problems]
    return replace(race, notes=(*texture_notes(sources), *others), textures=sources)
