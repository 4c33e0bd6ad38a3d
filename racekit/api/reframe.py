"""Put any humanoid rig on the human's bones, for the Modding Kit."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from racekit_common import backup_notes, file_errors, locked, replace_file, require_replaceable
from reframe import MappedBone, Posture, bone_map, chosen_by_posing, override_line, reframe
from rig.formats import encode_model, is_our_model, read_model
from rig.humanoid import recognise


@dataclass(frozen=True)
class ReframeResult:
    output: Path
    bones: tuple[MappedBone, ...]
    recipe_line: str
    notes: tuple[str, ...]


@file_errors()
def reframe_rig(
    rig: str | os.PathLike[str],
    output: str | os.PathLike[str] | None = None,
    *,
    posture: Posture = "keep",
    bones: Mapping[str, str] | None = None,
    force: bool = False,
) -> ReframeResult:
    """Write the rig with the human's 28 names, order and axes. Its mesh is only turned upright and forward.

    `bones` overrides the automatic map, from the human's name to the rig's.
    """
    path = Path(rig)
    target = path.parent / f"{path.stem}_reframed.fbx" if output is None else Path(output)
    with locked(target):
        model = read_model(path)
        require_replaceable(target, force, is_our_model, [path])
        humanoid = chosen_by_posing(model.body, recognise(model, path, bones or {}))
        reframed = reframe(model.body, humanoid, posture)
        backup = replace_file(target, encode_model(reframed.body, target.suffix))

    notes = [*model.notes, *reframed.notes, *backup_notes([backup])]
    if model.takes:
        notes.append(f"Its clips ({len(model.takes)}) are left out. To use them: racekit retarget RIG --to OUT")
    mapped = bone_map(reframed)
    return ReframeResult(target, mapped, override_line(mapped), tuple(notes))
