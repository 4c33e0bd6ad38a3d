"""A recipe's model, read and recognised."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from race_xml import BodyKind
from racekit.recipe import is_blobber
from racekit_common import RacekitError
from reframe import chosen_by_posing
from rig import Model
from rig.formats import BUILT_MORPH_POINTS, read_model, reading
from rig.humanoid import Humanoid, recognise

if TYPE_CHECKING:
    from blobber import Assembly


@dataclass(frozen=True, eq=False)
class SourceModel:
    model: Model
    humanoid: Humanoid
    blobber: "Assembly | None" = None  # its sockets, slots and other heads, when it keeps the Blobber contract


def read_source(path: Path, bones: Mapping[str, str], keep_shape_keys: bool = True) -> SourceModel:
    if is_blobber(path) and (generated := read_generated(path, bones, "man")):
        return generated
    model = read_model(path, apply_shape_keys=True, keep_shape_keys=keep_shape_keys)
    with reading(path):
        BUILT_MORPH_POINTS.check(sum(len(mesh.morphs) * len(mesh.positions) for mesh in model.body.meshes))
    if not any(mesh.weights.any() for mesh in model.body.meshes):
        lack = "no mesh is bound to a skeleton" if model.body.meshes else "it holds no mesh"
        raise RacekitError(
            f"{path} has no skin: {lack}.",
            "Rig the body, give its vertices weights, and export the mesh together with its armature.",
        )
    return SourceModel(model, chosen_by_posing(model.body, recognise(model, path, bones)))


def read_generated(path: Path, bones: Mapping[str, str], kind: BodyKind) -> SourceModel | None:
    """One of a Blobber body's people, if it has such a one."""
    from blobber import load_body

    assembly = load_body(path, kind)
    if assembly is None:
        return None
    limbless = not (assembly.has_arms and assembly.has_legs)
    return SourceModel(assembly.model, recognise(assembly.model, path, {**assembly.roles, **bones}, limbless), assembly)
