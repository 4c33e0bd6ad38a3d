"""The meshes that a recipe's weapon is made of."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

import numpy as np

from armour import one_of_a_pair
from racekit.race import Race
from racekit.recipe import WeaponRecipe
from racekit_common import RacekitError, did_you_mean
from rig import Mesh
from rig.arrays import Floats
from rig.formats import read_model
from rig.names import are_finest, level_of_detail


@dataclass(frozen=True, eq=False)
class WeaponSource:
    meshes: tuple[Mesh, ...]
    hands: Floats  # (n, 3), where its model's hands hold things
    to_game: float  # its metres to the game's


def read_weapon(recipe: WeaponRecipe, race: Race) -> WeaponSource:
    if recipe.file:
        meshes = read_model(Path(recipe.file)).body.meshes
        if not meshes:
            raise RacekitError(f"{recipe.file} contains no mesh.", "Name the file that has the weapon's geometry.")
        chosen = _named(meshes, recipe.mesh, recipe.file) if recipe.mesh else meshes
        return WeaponSource(_single(chosen), np.empty((0, 3)), 1.0)
    if not race.bodies:
        raise RacekitError("It has no file, and the race has no model to take it from.", 'Write file = "club.glb".')
    owners = {
        mesh: body for body in race.bodies for mesh in (*body.reframed.left_out, *body.reframed.source.meshes)
    }  # The man's come first.
    props = list(dict.fromkeys(mesh.name for mesh in owners if mesh.kind == "prop"))
    if not recipe.mesh and len(props) != 1:
        remedy = f"Set mesh to one of: {', '.join(props)}." if props else "Set file to a model of the weapon."
        raise RacekitError(f"The model contains {len(props) or 'no'} props, such as held weapons.", remedy)
    chosen = _named(list(owners), recipe.mesh or props[0], "The model")
    body = owners[chosen[0]]
    hands = np.array([hand.grip for hand in body.reframed.hands])
    return WeaponSource(_single([mesh for mesh in chosen if owners[mesh] is body]), hands, body.size.agent_scale)


def _named(meshes: Sequence[Mesh], name: str, holder: str) -> Sequence[Mesh]:
    found = [mesh for mesh in meshes if name.casefold() in (mesh.name.casefold(), _plain(mesh))]
    if not found:
        names = list(dict.fromkeys(mesh.name for mesh in meshes))
        raise RacekitError(f'{holder} has no mesh "{name}".', f"{did_you_mean(name, names)}It has: {', '.join(names)}.")
    return found


def _plain(mesh: Mesh) -> str:
    return level_of_detail(mesh.name)[0].casefold()


def _single(meshes: Sequence[Mesh]) -> tuple[Mesh, ...]:
    return one_of_a_pair(list(compress(meshes, are_finest([mesh.name for mesh in meshes]))))
