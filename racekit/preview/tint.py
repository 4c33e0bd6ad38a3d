"""The colour that the game gives a skin."""

from dataclasses import replace

from racekit.delivered import DeliveredRace
from rig import Mesh


def tinted(race: DeliveredRace, colour: tuple[float, float, float]) -> DeliveredRace:
    """The game multiplies every mesh of a skin by the colour, and none of its armour."""

    def multiplied(mesh: Mesh) -> Mesh:
        red, green, blue, alpha = mesh.material.colour
        product = red * colour[0], green * colour[1], blue * colour[2], alpha
        return replace(mesh, material=replace(mesh.material, colour=product))

    return replace(race, body=replace(race.body, meshes=tuple(map(multiplied, race.body.meshes))))
