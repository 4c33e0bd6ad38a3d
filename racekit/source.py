"""A recipe's model, read and recognised."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from racekit.model_kinds import is_blobber
from rig.errors import RacekitError
from rig.formats import read_model
from rig.humanoid.mapping import find_humanoid
from rig.humanoid.roles import Humanoid
from rig.model import Model

if TYPE_CHECKING:
    from blobber.assembly import Assembly


@dataclass(frozen=True, eq=False)
class Source:
    model: Model
    humanoid: Humanoid
    blobber: "Assembly | None" = None  # its sockets, slots and other heads, when it keeps the Blobber contract


def read_source(path: Path, bones: Mapping[str, str]) -> Source:
    if is_blobber(path):
        from racekit.api.bodies import load_body

        assembly = load_body(path)
        limbless = not (assembly.has_arms and assembly.has_legs)
        return Source(assembly.model, recognise(assembly.model, path, {**assembly.roles, **bones}, limbless), assembly)
    model = read_model(path, apply_shape_keys=True)
    if not any(mesh.weights.any() for mesh in model.body.meshes):
        lack = "no mesh is bound to a skeleton" if model.body.meshes else "it holds no mesh"
        raise RacekitError(
            f"{path} has no skin: {lack}.",
            "Rig the body, give its vertices weights, and export the mesh together with its armature.",
        )
    return Source(model, recognise(model, path, bones))


def recognise(model: Model, path: Path, bones: Mapping[str, str], allow_missing_limbs: bool = False) -> Humanoid:
    try:
        return find_humanoid(model.body, bones, model.declared_roles, allow_missing_limbs=allow_missing_limbs)
    except RacekitError as error:
        raise RacekitError(f"{path}: {error.cause}", error.remedy) from error
