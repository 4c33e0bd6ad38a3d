"""Rig a bare mesh on the human's bones."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from racekit.inputs.bare_mesh import RigSettings, rigged
from racekit.inputs.model import is_bare
from racekit_common import RacekitError, backup_notes, file_errors, locked, replace_file, require_replaceable
from reframe import MeshChoice, reframe
from rig.formats import encode_model, is_our_model, read_with_axes

_FEWEST_TRIANGLES = 500


@dataclass(frozen=True)
class RigResult:
    output: Path
    up: str  # the file's axes, such as "+y"
    forward: str
    joints: dict[str, tuple[float, ...]]  # in the file's axes and units
    recipe_lines: tuple[str, ...]
    triangles: int
    notes: tuple[str, ...]


@file_errors()
def rig_mesh(
    mesh: str | os.PathLike[str],
    output: str | os.PathLike[str] | None = None,
    *,
    up: str | None = None,
    forward: str | None = None,
    joints: Mapping[str, Sequence[float]] | None = None,
    triangles: int | None = None,
    force: bool = False,
) -> RigResult:
    """Write the mesh upright, on the human's 28 bones. Where that is unsure, refuse, and draw what was found."""
    path = Path(mesh)
    target = path.parent / f"{path.stem}_rigged.fbx" if output is None else Path(output)
    if triangles is not None and triangles < _FEWEST_TRIANGLES:
        raise RacekitError(f"{triangles} triangles are too few for a body.", f"Ask for {_FEWEST_TRIANGLES} or more.")
    with locked(target):
        model, to_engine = read_with_axes(path)
        if not is_bare(model, path):
            raise RacekitError(f"{path} already has a rig.", "To put it on the human's bones, use `racekit reframe`.")
        require_replaceable(target, force, is_our_model, [path])
        made = rigged(model, to_engine, path, RigSettings(up, forward, joints or {}, triangles), target.parent)
        reframed = reframe(made.model.body, made.humanoid, choice=MeshChoice(keep=("*",)))
        backup = replace_file(target, encode_model(reframed.body, target.suffix))
    found, notes = made.found, (*made.model.notes, *reframed.notes, *backup_notes([backup]))
    return RigResult(
        target, found.up, found.forward, found.joints, found.recipe_lines, len(reframed.body.triangles), notes
    )
