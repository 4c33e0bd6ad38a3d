"""A recipe's model, read and recognised."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from race_xml import BodyKind, find_path
from racekit.recipe import BodyRecipe, is_blobber
from racekit_common import RacekitError
from reframe import chosen_by_posing
from rig import Model
from rig.arrays import Floats
from rig.formats import BUILT_MORPH_POINTS, read_with_axes, reading
from rig.humanoid import Humanoid, recognise

if TYPE_CHECKING:
    from blobber import Assembly


@dataclass(frozen=True, eq=False)
class SourceModel:
    model: Model
    humanoid: Humanoid
    blobber: "Assembly | None" = None  # its sockets, slots and other heads, when it keeps the Blobber contract


def read_source(
    path: Path, bones: Mapping[str, str], keep_shape_keys: bool = True, recipe: BodyRecipe | None = None
) -> SourceModel:
    """A mesh with no rig is given one, with the help of the recipe."""
    if is_blobber(path) and (generated := read_generated(path, bones, "man")):
        return generated
    if is_packaged(path):
        from racekit.inputs.package_body import package_model

        return SourceModel(
            *package_model(path, recipe.race if recipe else None, recipe.skin if recipe else None, bones)
        )
    if recipe and (recipe.race or recipe.skin):
        raise RacekitError(f"`race` and `skin` are for a package or a module, and {path} is neither.", "Take them out.")
    model, to_engine = read_with_axes(path, keep_shape_keys=keep_shape_keys)
    with reading(path):
        BUILT_MORPH_POINTS.check(sum(len(mesh.morphs) * len(mesh.positions) for mesh in model.body.meshes))
    if is_bare(model, path):
        return _rigged(model, to_engine, path, bones, recipe or BodyRecipe(str(path)))
    if recipe and (recipe.up or recipe.forward or recipe.joints):
        raise RacekitError(
            f"`up`, `forward` and `joints` are for a mesh with no rig, and {path} has one.",
            "Take them out of the recipe. To change how its rig is read, use `bones`.",
        )
    return SourceModel(model, chosen_by_posing(model.body, recognise(model, path, bones)))


def is_packaged(path: Path) -> bool:
    """Whether it is a package, or a module's folder."""
    return path.suffix.lower() == ".tpac" or (path.is_dir() and find_path(path, "SubModule.xml") is not None)


def read_generated(path: Path, bones: Mapping[str, str], kind: BodyKind) -> SourceModel | None:
    """One of a Blobber body's people, if it has such a one."""
    from blobber import load_body

    assembly = load_body(path, kind)
    if assembly is None:
        return None
    limbless = not (assembly.has_arms and assembly.has_legs)
    return SourceModel(assembly.model, recognise(assembly.model, path, {**assembly.roles, **bones}, limbless), assembly)


def is_bare(model: Model, path: Path) -> bool:
    """Whether no bone moves its meshes. It must have some."""
    if not model.body.meshes:
        raise RacekitError(f"{path} contains no mesh.", "Export the body's mesh, with its armature if any.")
    return not any(mesh.weights.any() for mesh in model.body.meshes)


def _rigged(model: Model, to_engine: Floats, path: Path, bones: Mapping[str, str], recipe: BodyRecipe) -> SourceModel:
    from racekit.inputs.bare_mesh import RigSettings, rigged

    if bones:
        raise RacekitError(
            f"`bones` names bones, and no mesh of {path} is bound to any.",
            "Export the mesh with its weights, or take `bones` out and let racekit rig it.",
        )
    made = rigged(model, to_engine, path, RigSettings(recipe.up, recipe.forward, recipe.joints, recipe.triangles))
    unused = " Its own bones move no vertices, and were not used." if len(model.body.skeleton) else ""
    lines = "".join(f"\n  {line}" for line in made.found.recipe_lines)
    note = f"{path.name} had no rig, so racekit made one.{unused} To change it, copy a line under [body]:{lines}"
    return SourceModel(replace(made.model, notes=(*made.model.notes, note)), made.humanoid)
